import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from ceil.experiments.baselines.words import Words, filled, tf_idf


def test_the_commonest_words_come_first_and_texts_keep_their_order():
    words = Words.of(["The pear, the fig and a FIG", "", "apple fig"], drop_stop_words=True)
    assert words.vocabulary == ["fig", "apple", "pear"]
    assert [list(sequence) for sequence in words.sequences] == [[2, 0, 0], [], [1, 0]]
    assert words.counts.toarray().tolist() == [[2, 0, 1], [0, 0, 0], [1, 1, 0]]


def test_stop_words_are_those_of_the_language_and_can_be_kept():
    texts = ["leche de vaca", "pan con tomate", "zumo de la huerta"]
    kept, dropped = (set(Words.of(texts, drop).vocabulary) for drop in (False, True))
    assert kept - dropped == {"de", "con", "la"}


def test_tf_idf_is_that_of_scikit_learn():
    counts = sparse.csr_array(np.random.default_rng(0).poisson(0.2, (40, 12)).astype(np.float32))
    expected = TfidfTransformer().fit_transform(counts).toarray()
    np.testing.assert_allclose(tf_idf(counts).toarray(), expected, atol=1e-6)


def test_an_empty_cluster_takes_the_least_confident_text_that_is_not_alone():
    found = filled(np.array([0, 2, 2, 2]), np.array([0.1, 0.9, 0.3, 0.8]), 3)
    assert found.labels.tolist() == [0, 2, 1, 2]
    assert found.confidence[2] == 0
