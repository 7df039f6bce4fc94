from dataclasses import replace

import numpy as np
import pytest
import tiny

from ceil import CEIL
from ceil.base.errors import CeilWarning
from ceil.encoding.bridge import apply_map, fit_map
from ceil.encoding.spec import EncodingSpec

ENGLISH = [*tiny.TEXTS, *(f"why is it that {text}" for text in tiny.TEXTS)]
SPANISH = [
    f"El envío de mi {thing} no ha llegado"
    for thing in "pedido paquete factura tarjeta regalo libro".split()
]


def test_the_map_learns_a_rotation():
    random = np.random.default_rng(0)
    rotation = np.linalg.qr(random.normal(size=(8, 8)))[0]
    source = random.normal(size=(2000, 8))
    source /= np.linalg.norm(source, axis=1, keepdims=True)
    arrays = fit_map(source[:-5], source[:-5] @ rotation + 3)
    assert apply_map(arrays, source[-5:]) == pytest.approx(source[-5:] @ rotation + 3, abs=0.03)


@pytest.mark.filterwarnings("ignore::ceil.base.errors.CeilWarning")
def test_only_the_other_language_takes_the_second_encoder_and_a_saved_model_keeps_it(
    tiny_model, tmp_path, monkeypatch
):
    folders = {"model": tiny_model, "multilingual_model": tiny.save_model(tmp_path / "2", seed=1)}
    spec_of = EncodingSpec.of
    monkeypatch.setattr(
        EncodingSpec, "of", lambda settings, **how: spec_of(replace(settings, **folders), **how)
    )
    texts = [ENGLISH[0], "Mi cuenta está bloqueada y no puedo entrar"]
    alone = CEIL(3, method="KMEANS").fit(ENGLISH)
    with pytest.warns(CeilWarning, match="the others are encoded by"):
        mixed = CEIL(3, method="KMEANS").fit(ENGLISH + SPANISH)
    mixed.save(tmp_path / "model")

    vectors = mixed.transform(texts)
    assert np.array_equal(CEIL.load(tmp_path / "model").transform(texts), vectors)
    same = np.isclose(vectors, alone.transform(texts), atol=1e-5).all(axis=1)
    assert same.tolist() == [True, False]
