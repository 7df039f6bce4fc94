"""`encoder.prefix`, against the prompts of sentence-transformers."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import tiny
from sentence_transformers import SentenceTransformer

from ceil import CEIL
from ceil.base.errors import CeilError
from ceil.base.neighbours import unit
from ceil.base.settings import ComputeSettings, EncoderSettings
from ceil.encoding.embed import embed_texts
from ceil.encoding.spec import EncodingSpec
from ceil.train.tunable import Noise

PREFIX = "although about: "
PREFIXED = [PREFIX + text for text in tiny.TEXTS]
TEXTS = [*tiny.TEXTS[::12], "", "my refund " * 40]


def embedded(model, prefix, cache=None, **settings):
    settings = EncoderSettings(model=str(model), prefix=prefix, **settings)
    spec = EncodingSpec.of(settings, prompted=False, english=True)
    return unit(embed_texts(TEXTS, spec, ComputeSettings("cpu"), cache).vectors)


@pytest.fixture(params=["no modules", "a default prompt", "left out of the mean"])
def model(request, tiny_model, tmp_path):
    """Only sentence-transformers runs the last."""
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    if request.param != "no modules":
        tiny.add_modules(folder, whole={"prompts": {"own": "late: "}, "default_prompt_name": "own"})
    if request.param == "left out of the mean":
        tiny.write_json(folder / "1_Pooling/config.json", {"include_prompt": False})
    return folder


def test_each_prefix_gives_the_vectors_of_that_prompt_through_one_cache(model, tmp_path):
    theirs = SentenceTransformer(str(model), device="cpu")
    theirs.max_seq_length = 16
    for prefix in (None, PREFIX, "", "ship"):
        found = embedded(model, prefix, tmp_path / "cache", max_length=16)
        np.testing.assert_allclose(found, unit(theirs.encode(TEXTS, prompt=prefix)), atol=1e-5)


def test_a_prefix_that_leaves_no_token_of_the_text_is_refused(model):
    assert len(np.unique(embedded(model, PREFIX, max_length=6).round(4), axis=0)) == 2
    with pytest.raises(CeilError, match=r"Shorten encoder\.prefix"):
        embedded(model, PREFIX, max_length=5)


def test_a_mask_in_the_prefix_is_text(model):
    np.testing.assert_allclose(embedded(model, "[MASK] "), embedded(model, "[ mask ] "), atol=1e-6)


@pytest.mark.parametrize("depth", ["stream", "top", "all"])
@pytest.mark.parametrize("prompted", [False, True])
def test_tuning_reads_the_prefix_as_part_of_each_text(encoder_for, depth, prompted):
    options = {"depth": depth, "prompted": prompted}
    ours, by_hand = encoder_for(prefix=PREFIX, **options), encoder_for(PREFIXED, **options)
    weights = {name: value * 1.1 for name, value in ours.open().weights().items()}
    np.testing.assert_allclose(
        *(replace(state, weights=weights).embed() for state in (ours, by_hand)), atol=1e-6
    )


def test_a_rewritten_view_keeps_the_prefix(encoder_for):
    encoder, seen = encoder_for(prefix=PREFIX, depth="all").open(), []
    encoder.body.embeddings.register_forward_pre_hook(
        lambda _, __, given: seen.append(given["input_ids"][0].tolist()), with_kwargs=True
    )
    encoder(np.array([0]), Noise(0, np.random.default_rng(0), lambda rows: ["lost"]))
    tokens = map(encoder.encodings.vocabulary.tokenizer.id_to_token, seen[0])
    assert " ".join(tokens) == "[CLS] [MASK] although about : lost [SEP]"


@pytest.mark.parametrize("method", ["KMEANS", "GMM_CEIL"])
def test_a_saved_model_prefixes_new_texts_and_no_name_shows_it(tiny_model, tmp_path, method):
    settings = {"encoder": {"prefix": PREFIX}}
    fitted = CEIL(3, method=method, model=tiny_model, settings=settings).fit(tiny.TEXTS)
    plain = CEIL(3, method=method, model=tiny_model).fit(tiny.TEXTS)
    fitted.save(tmp_path / "saved")
    vectors = CEIL.load(tmp_path / "saved").transform(tiny.TEXTS)
    np.testing.assert_allclose(vectors, fitted.transform(tiny.TEXTS), atol=1e-5)
    assert np.abs(vectors - plain.transform(tiny.TEXTS)).max() > 0.01
    assert "although" not in str([fitted.names_, fitted.keywords_])
