import shutil

import numpy as np
import pytest

from ceil.encoding import cache, frozen
from ceil.encoding.spec import EncodingSpec
from ceil.settings import ComputeSettings, EncoderSettings


@pytest.fixture
def use(tiny_model, tmp_path, monkeypatch):
    """Asks the cache for some texts, and says whether the encoder had to run."""
    calls, encode = [], frozen.encode
    monkeypatch.setattr(frozen, "encode", lambda *a, **k: calls.append(a) or encode(*a, **k))

    def run(*texts, **settings):
        calls.clear()
        own = EncoderSettings(model=tiny_model, **settings)
        spec = EncodingSpec.of(own, prompted=True, english=True)
        with cache.encoded(texts, spec, ComputeSettings(), tmp_path) as encodings:
            assert len(encodings.mean) == len(texts)
        return bool(calls)

    return run


def test_only_other_texts_or_settings_are_encoded_again(use):
    assert [use("a"), use("a"), use("b"), use("a", max_length=9)] == [True, False, True, True]


def test_a_cut_off_entry_is_made_again(use, tmp_path):
    use("a")
    next(tmp_path.glob("*/states.npy")).write_bytes(b"cut")
    assert [use("a"), use("a")] == [True, False]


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
    with cache.encoded(["my parcel"], spec, ComputeSettings(), tmp_path) as encodings:
        expected = np.load(next(tmp_path.glob("encoded-*/states.npy")))
        shutil.rmtree(next(tmp_path.glob("encoded-*")))
        use("my invoice")  # It sweeps up drafts, but not those in use.
        np.testing.assert_array_equal(encodings.states, expected)
    assert len(list(tmp_path.iterdir())) == 1
