"""Which texts later steps encode again, and when 8-bit integers do it."""

import numpy as np
import pytest
import tiny

from ceil import CEIL
from ceil.codebook import ask, encoder
from ceil.encoding import embed

OLD, NEW = tiny.TEXTS[::2], tiny.TEXTS[1::2]


@pytest.fixture
def encoded(monkeypatch):
    """The corpus's texts that have gone through the encoder."""
    texts, run_encoder = [], embed.run_encoder

    def counted(given, *more):
        texts.extend(given if len(set(given) & set(tiny.TEXTS)) > 10 else ())
        return run_encoder(given, *more)

    monkeypatch.setattr(embed, "run_encoder", counted)
    return texts


def teach(model, *texts):
    rows = model.suggest(*texts, n=4).index
    model.learn(*texts, known_labels={int(row): f"Class {row % 2}" for row in rows})


def test_an_estimator_without_a_cache_encodes_its_texts_once(tiny_model, encoded):
    model = CEIL(3, model=tiny_model).fit(OLD)
    teach(model)
    model.update(OLD + NEW)
    assert sorted(encoded) == sorted(tiny.TEXTS)


def test_after_an_update_the_cache_still_has_every_wave(tiny_model, encoded, tmp_path):
    model = CEIL(3, model=tiny_model, cache_dir=tmp_path / "cache").fit(OLD)
    model.update(OLD + NEW).save(tmp_path / "model")
    teach(CEIL.load(tmp_path / "model").set_params(cache_dir=tmp_path / "cache"), OLD + NEW)
    assert sorted(encoded) == sorted(tiny.TEXTS)


def test_kept_vectors_are_not_stored(tiny_model, encoded, tmp_path):
    model = CEIL(3, model=tiny_model).fit(OLD)
    model.save(tmp_path)
    np.testing.assert_array_equal(CEIL.load(tmp_path).transform(OLD), model.transform(OLD))
    assert len(encoded) == 2 * len(OLD)


@pytest.mark.parametrize(
    ("many", "is_tried", "options", "expected"),
    [
        (59, True, {}, True),
        (60, True, {}, False),
        (59, False, {}, False),
        (59, True, {"settings": {"encoder": {"int8": False}}}, False),
        (59, True, {"method": "GMM_CEIL", "n_iterations": 1}, False),
    ],
)
def test_int8_is_the_default_for_a_large_file_on_a_tried_encoder_that_is_not_tuned(
    tiny_model, monkeypatch, tmp_path, many, is_tried, options, expected
):
    monkeypatch.setattr(encoder, "_MANY_TEXTS", many)
    monkeypatch.setattr(encoder, "_TRIED_IN_INT8", [str(tiny_model)] * is_tried)
    CEIL(3, model=tiny_model, **options).fit(tiny.TEXTS).save(tmp_path)
    assert CEIL.load(tmp_path).codebook_.encoder.spec.int8 is expected


def test_in_int8_a_texts_vector_does_not_depend_on_its_batch(tiny_model):
    model = CEIL(3, model=tiny_model, settings={"encoder": {"int8": True}}).fit(OLD)
    alone = np.vstack([model.transform([text]) for text in NEW])
    np.testing.assert_allclose(model.transform(NEW), alone, atol=1e-6)


def test_questions_about_a_large_file_come_from_a_sample_that_moves_on(tiny_model, monkeypatch):
    monkeypatch.setattr(ask, "GRAPH_TEXTS", 20)
    model = CEIL(3, model=tiny_model).fit(tiny.TEXTS)
    first = model.suggest(n=50).index
    model.learn(known_labels={int(row): f"Class {tiny.LABELS[row]}" for row in first})
    assert len(first) == len(set(model.suggest(n=50).index) - set(first)) == 20
