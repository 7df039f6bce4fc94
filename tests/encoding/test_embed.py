import errno
import os
import subprocess
import sys
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
import tiny

from ceil.base import errors, runtime
from ceil.base.errors import CeilError
from ceil.base.settings import ComputeSettings, EncoderSettings
from ceil.encoding import embed
from ceil.encoding.embed import embed_texts
from ceil.encoding.spec import EncodingSpec

CPU = ComputeSettings("cpu")


@pytest.fixture
def spec(tiny_model):
    return EncodingSpec.of(EncoderSettings(model=tiny_model), prompted=False, english=True)


@pytest.fixture
def use(spec, tmp_path, monkeypatch):
    """Asks the cache for some texts, and says whether the encoder had to run."""
    calls, run = [], embed.run_encoder
    monkeypatch.setattr(embed, "run_encoder", lambda *given: calls.append(1) or run(*given))

    def ask(*texts, compute=CPU, **changes):
        calls.clear()
        found = embed_texts(texts, replace(spec, **changes), compute, tmp_path / "cache")
        expected = run(texts, replace(spec, **changes), CPU)
        np.testing.assert_array_equal(found.vectors, expected.vectors)
        assert found.facts() == expected.facts()
        return bool(calls)

    return ask


def test_only_what_changes_the_vectors_is_encoded_again(use):
    assert [use("a", "b"), use("a", "b"), use("ab"), use("b", "a")] == [True, False, True, True]
    for same in ({"depth": "top"}, {"layers": 2}, {"compute": ComputeSettings("cpu", 2)}):
        assert not use("ab", **same)
    for other in ({"max_length": 9}, {"int8": True}, {"template": "[MASK] [X]"}):
        assert use("ab", **other)


def test_a_folder_whose_pooling_changed_is_encoded_again(use, tmp_path):
    model = tiny.add_modules(tiny.save_model(tmp_path / "model"))
    use("my parcel", model=model)
    tiny.write_json(tmp_path / "model/1_Pooling/config.json", {"pooling_mode": "cls"})
    assert [use("my parcel", model=model), use("my parcel", model=model)] == [True, False]


@pytest.mark.parametrize("damage", tiny.DAMAGES)
def test_the_cache_holds_vectors_alone_and_a_damaged_entry_is_made_again(use, tmp_path, damage):
    use(*tiny.TEXTS)
    (file,) = tmp_path.rglob("*.safetensors")
    assert file.stat().st_size < len(tiny.TEXTS) * 32 * 4 + 1000
    file.write_bytes(tiny.DAMAGES[damage](file.read_bytes()))
    assert [use(*tiny.TEXTS), use(*tiny.TEXTS)] == [True, False]


def test_past_the_budget_the_vectors_used_longest_ago_go(use, monkeypatch):
    monkeypatch.setenv("CEIL_CACHE_GB", "1e-9")
    assert [use("a"), use("b"), use("b"), use("a")] == [True, True, False, True]


@pytest.mark.parametrize(
    "error",
    [
        MemoryError(),
        OSError(errno.ENOMEM, os.strerror(errno.ENOMEM)),
        RuntimeError("Exception during initialization: std::bad_alloc"),
        RuntimeError("DefaultCPUAllocator: can't allocate memory"),
    ],
)
def test_too_little_memory_is_not_blamed_on_the_name_or_the_network(spec, monkeypatch, error):
    embed._checkpoint.cache_clear()
    monkeypatch.setattr(embed, "read_checkpoint", Mock(side_effect=error))
    with pytest.raises(CeilError, match="too little memory to load the model"):
        embed_texts(["a"], spec, CPU)


def test_cut_and_indistinguishable_texts_are_counted(spec):
    found = embed_texts(["My parcel", "my PARCEL", "is " * 50, "is " * 60, ""], spec, CPU)
    assert (found.n_cut, found.max_length, found.n_distinct, found.english_only) == (2, 34, 3, True)


def test_no_texts_give_no_rows(spec):
    assert embed_texts([], spec, CPU).vectors.shape == (0, 32)


def test_a_model_is_loaded_once_for_many_shards(spec, monkeypatch):
    embed_texts(["a"], spec, CPU)
    monkeypatch.delattr(embed, "read_checkpoint")
    monkeypatch.delattr("ceil.encoding.onnx_layers.OnnxLayers")
    assert len(embed_texts(["b", "c"], replace(spec, depth="all", layers=0), CPU).vectors) == 2


def test_encoding_imports_no_torch_and_turns_off_onnx_runtimes_telemetry(tiny_model, tmp_path):
    code = f"""
import os, sys, ceil.encoding
assert 'onnxruntime' not in sys.modules and os.environ['ORT_DISABLE_TELEMETRY'] == '1'
from pathlib import Path
from ceil.base.settings import ComputeSettings, EncoderSettings
from ceil.train import aggregate, encoder, filter, verbalize
spec = encoder.EncodingSpec.of(EncoderSettings({tiny_model!r}), prompted=True, english=True)
encoder.embed.embed_texts(['my parcel'], spec, ComputeSettings(), Path({str(tmp_path)!r}))
encoder.encode(['my parcel'], spec, ComputeSettings(), Path({str(tmp_path)!r}, 'encoded'))
assert not {{'torch', 'transformers', 'onnx', 'huggingface_hub.file_download'}} & set(sys.modules)
"""
    unset = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    subprocess.run([sys.executable, "-c", code], env=unset, check=True)


@pytest.mark.parametrize(
    ("device", "nvidia", "characters", "asks"),
    [
        ("auto", True, 10**6, True),
        ("auto", True, 9, False),
        ("auto", False, 10**6, False),
        ("cpu", True, 10**6, False),
        ("cuda", False, 9, True),
    ],
)
def test_a_gpu_is_asked_for_by_name_or_for_many_texts(
    spec, monkeypatch, device, nvidia, characters, asks
):
    asked = []
    monkeypatch.setattr(runtime, "has_nvidia", lambda: nvidia)
    monkeypatch.setattr(
        "ceil.encoding.devices.pick_device", lambda _: asked.append(1) or tiny.torch.device("cpu")
    )
    embed_texts(["a" * characters], spec, ComputeSettings(device))
    assert bool(asked) == asks


def test_a_light_install_says_what_a_gpu_needs(spec, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda name: None)
    with pytest.raises(CeilError, match="device cuda needs the package torch"):
        embed_texts(["a"], spec, ComputeSettings("cuda"))
