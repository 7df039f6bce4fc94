"""What `update_codebook` does with next week's rows."""

import numpy as np
import pytest
import tiny
from words import Words

from ceil import CEIL, CeilError
from ceil.settings import Settings
from ceil.text.corpus import Corpus
from ceil.updating import update_codebook


def updated(model, texts, revised=()):
    return update_codebook(model.codebook_, Corpus.of(texts), Settings(), None, revised)


@pytest.fixture
def model():
    return CEIL(3, model=Words()).fit(tiny.TEXTS)


def test_no_new_rows_change_nothing(model):
    codebook = updated(model, tiny.TEXTS)
    np.testing.assert_equal(codebook.fitted_rows(), model.codebook_.fitted_rows())
    assert (codebook.clusters, codebook.new) == (model.codebook_.clusters, [])


def test_a_revised_row_follows_its_text_and_is_no_longer_typical(model):
    billing, login = model.labels_[[0, 59]]
    moved, emptied, kept, *_ = model.typical_[billing]
    texts, expected = list(tiny.TEXTS), model.labels_.copy()
    texts[moved], texts[emptied] = "my password account is odd", None
    expected[[moved, emptied]] = login, -1
    codebook = updated(model, texts, [moved, emptied, kept])
    assert codebook.fitted_rows()["labels"].tolist() == expected.tolist()
    assert codebook.clusters[billing].typical == model.typical_[billing][2:]


def test_a_cluster_may_lose_all_its_rows_to_revisions(model):
    texts = [f"{text} again" for text in tiny.TEXTS[40:]] + tiny.TEXTS[20:]
    codebook = updated(model, texts, range(20))
    assert set(codebook.fitted_rows()["labels"][:20]) == {model.labels_[59]}
    assert codebook.clusters[model.labels_[0]].typical == []


def test_only_old_rows_that_are_named_may_differ(model):
    texts = ["my parcel is odd", "my invoice is odd", *tiny.TEXTS[2:]]
    with pytest.raises(CeilError, match="first 60 texts are not"):
        updated(model, texts, [0])
    with pytest.raises(CeilError, match="Row 60 cannot be revised"):
        updated(model, texts, [0, 1, 60])
