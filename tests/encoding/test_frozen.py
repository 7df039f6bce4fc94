import os
import subprocess
import sys

import numpy as np
import pytest
import tiny

from ceil.encoding import frozen
from ceil.encoding.spec import EncodingSpec
from ceil.errors import CeilError
from ceil.neighbours import unit
from ceil.settings import ComputeSettings, EncoderSettings
from ceil.validation import parse_settings


def test_threads_do_not_change_the_encodings(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setitem(frozen._BATCH_TOKENS, "cpu", 16)
    spec = EncodingSpec.of(EncoderSettings(model=tiny_model), prompted=True, english=True)
    one, three = (
        frozen.encode(tiny.TEXTS, spec, ComputeSettings("cpu", n), tmp_path / str(n))
        for n in (1, 3)
    )
    for name in ("mean", "token", "states"):
        np.testing.assert_array_equal(getattr(one, name), getattr(three, name))


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_int8_is_near_float32_and_tuning_starts_from_its_own_vectors(encoder_for, tmp_path, family):
    model = tiny.save_model(tmp_path, family)
    exact, rough = (encoder_for(model=model, int8=int8) for int8 in (False, True))
    centred = [unit(state.embed() - exact.embed().mean(axis=0)) for state in (exact, rough)]
    assert 0.98 < (centred[0] * centred[1]).sum(axis=1).min() < 0.99999
    np.testing.assert_allclose(rough.open().embed(), rough.embed(), atol=1e-5)


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_onnx_runtime_equals_transformers_own_layers(encoder_for, tmp_path, family, monkeypatch):
    model = tiny.save_model(tmp_path, family)
    built, layers = [], frozen.OnnxLayers
    monkeypatch.setattr(frozen, "OnnxLayers", lambda *given: built.append(1) or layers(*given))
    ours = encoder_for(model=model).encodings
    monkeypatch.setattr(frozen, "fits_graph", lambda model: False)
    theirs = encoder_for(model=model).encodings
    assert len(built) == 1
    np.testing.assert_allclose(ours.mean, theirs.mean, atol=1e-4)
    np.testing.assert_allclose(ours.states, theirs.states, atol=1e-2)


def test_onnx_runtimes_telemetry_is_off_before_it_is_imported():
    code = (
        "import os, sys, ceil.encoding; assert 'onnxruntime' not in sys.modules;"
        "assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'"
    )
    unset = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    assert subprocess.run([sys.executable, "-c", code], env=unset).returncode == 0


def test_int8_needs_frozen_layers():
    with pytest.raises(CeilError, match=r"encoder\.int8.*leaves none"):
        parse_settings({"encoder": {"int8": True, "depth": "all"}})


@pytest.mark.parametrize(
    ("budget", "message"), [("1e-6", r"past the budget.*CEIL_CACHE_GB"), ("lots", "a number")]
)
def test_states_past_the_disk_budget_are_refused(encoder_for, monkeypatch, budget, message):
    monkeypatch.setenv("CEIL_CACHE_GB", budget)
    with pytest.raises(CeilError, match=message):
        encoder_for()


@pytest.mark.parametrize("file", ["states.npy", "vectors.safetensors", "about.json"])
def test_a_cut_off_file_is_named_rather_than_read(encoder_for, file):
    encodings = encoder_for().encodings
    path = encodings.folder / file
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(CeilError, match=r"cut off.*Delete it"):
        _ = encodings.mean
