import shutil
from dataclasses import replace

import numpy as np
import pytest
import tiny

from ceil.base.errors import CeilError
from ceil.base.neighbours import unit
from ceil.base.settings import ComputeSettings, EncoderSettings
from ceil.base.validation import parse_settings
from ceil.encoding import cache, embed, onnx_layers
from ceil.encoding.spec import EncodingSpec
from ceil.train.encoder import encode, encoded


def test_threads_do_not_change_the_encodings(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setitem(embed._BATCH_TOKENS, "cpu", 16)
    spec = EncodingSpec.of(EncoderSettings(model=tiny_model), prompted=True, english=True)
    one, three = (
        encode(tiny.TEXTS, spec, ComputeSettings("cpu", n), tmp_path / str(n)) for n in (1, 3)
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
    ours = encoder_for(model=model).encodings
    monkeypatch.setattr(onnx_layers, "ACTIVATIONS", {})
    theirs = encoder_for(model=model).encodings
    assert 0 < np.abs(ours.mean - theirs.mean).max() < 1e-4
    np.testing.assert_allclose(ours.states, theirs.states, atol=1e-2)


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


@pytest.fixture
def use(tiny_model, tmp_path, monkeypatch):
    """Asks the cache for some texts, and says whether the encoder had to run."""
    calls, layers = [], embed.run_layers
    monkeypatch.setattr(embed, "run_layers", lambda *a, **k: calls.append(a) or layers(*a, **k))

    def run(*texts, **settings):
        calls.clear()
        own = EncoderSettings(model=tiny_model, **settings)
        spec = EncodingSpec.of(own, prompted=True, english=True)
        with encoded(texts, spec, ComputeSettings(), tmp_path) as encodings:
            assert len(encodings.mean) == len(texts)
        return bool(calls)

    return run


def test_only_other_texts_or_settings_are_encoded_again(use):
    assert [use("a"), use("a"), use("b"), use("a", max_length=9)] == [True, False, True, True]


@pytest.mark.parametrize("damage", tiny.DAMAGES)
def test_an_entry_with_any_file_damaged_is_made_again(use, tmp_path, damage):
    use("a")
    files = list(tmp_path.glob("*/*"))
    assert "states.npy" in [file.name for file in files]
    for file in files:
        file.write_bytes(tiny.DAMAGES[damage](file.read_bytes()))
        assert [use("a"), use("a")] == [True, False], file.name


def test_past_the_budget_old_entries_go_and_other_folders_stay(use, tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    monkeypatch.setattr(cache, "disk_budget", lambda: 1)
    assert [use("a"), use("b"), use("b"), use("a")] == [True, True, False, True]
    assert (tmp_path / "mine").is_dir()


@pytest.mark.parametrize("cached_before", [False, True])
def test_an_entry_that_another_run_deletes_stays_readable(use, tiny_model, tmp_path, cached_before):
    spec = EncodingSpec.of(EncoderSettings(model=tiny_model), prompted=True, english=True)
    if cached_before:
        use("my parcel")
    with encoded(["my parcel"], spec, ComputeSettings(), tmp_path) as encodings:
        expected = np.load(next(tmp_path.glob("encoded-*/states.npy")))
        shutil.rmtree(next(tmp_path.glob("encoded-*")))
        use("my invoice")  # It sweeps up drafts, but not those in use.
        np.testing.assert_array_equal(encodings.states, expected)
    assert len(list(tmp_path.iterdir())) == 1


LAYOUTS = [("mean_tokens", []), ("cls_token", [(8, tiny.TANH)]), ("max_tokens", [])]


@pytest.mark.parametrize(("pooling", "dense"), LAYOUTS)
@pytest.mark.parametrize("depth", ["stream", "top", "all"])
def test_tuning_starts_from_the_very_vectors_of_other_methods(
    encoder_for, tiny_model, tmp_path, pooling, dense, depth
):
    whole = {"prompts": {"topic": "about: "}, "default_prompt_name": "topic"}
    model = tiny.add_modules(shutil.copytree(tiny_model, tmp_path / "m"), pooling, dense, {}, whole)
    state = encoder_for(model=model, depth=depth, prompted=depth == "top")
    expected = embed.embed_texts(state.texts, state.encodings.spec, state.compute)
    np.testing.assert_array_equal(state.encodings.mean, expected.vectors)
    assert state.encodings.embeddings.facts() == expected.facts()
    for vector, iteration in [("residual", 0), ("mask", 0), ("mask", 1)]:
        other = replace(state, vector=vector, iteration=iteration)
        np.testing.assert_allclose(other.open().embed(), other.embed(), atol=3e-3)


def test_an_encoder_that_cannot_be_tuned_still_gives_its_vectors(encoder_for, tiny_model, tmp_path):
    model = tiny.add_modules(shutil.copytree(tiny_model, tmp_path / "m"), "lasttoken")
    state = encoder_for(model=model, prompted=False)
    spec = state.encodings.spec
    expected = embed.embed_texts(state.texts, spec, state.compute).vectors
    np.testing.assert_array_equal(state.embed(), unit(expected))
    for attempt in (
        state.open,
        encoded(state.texts, spec, state.compute, None).__enter__,
        lambda: encoder_for(model=model, prompted=True),
    ):
        with pytest.raises(CeilError, match=r"cannot tune.*GRAPH"):
            attempt()
