import numpy as np
import pytest
from scipy import sparse

from ceil.base.neighbours import unit
from ceil.cluster.second import learn_second, second_clusters, word_changes
from ceil.cluster.views import learn_words, word_sequences


def naive_change(table, words, first, other):
    def chance(word, cluster):
        own = (table[word, cluster] + 0.1) / (table[:, cluster].sum() + 0.1 * len(table))
        return own + (table[word].sum() + 0.1) / table.sum()

    odds = [np.log(chance(word, other) / chance(word, first)) for word in words]
    sides = [(sum(odds[:cut]), sum(odds[cut:])) for cut in range(1, len(words))]
    weaker = [min(for_it, -against) for pair in sides for for_it, against in (pair, pair[::-1])]
    return max(weaker) / len(words) ** 0.5 if sides else 0


@pytest.mark.parametrize("seed", range(3))
def test_word_changes_equal_a_naive_search_of_every_cut(seed):
    random = np.random.default_rng(seed)
    table = random.poisson(1.5, (12, 4)).astype(np.float32)
    words = [random.integers(12, size=size) for size in (3, 0, 7, 1, 3, 2)]
    first = random.integers(4, size=len(words))
    expected = [
        [naive_change(table, own, cluster, other) for other in range(4)]
        for own, cluster in zip(words, first, strict=True)
    ]
    found = word_changes(sparse.csr_array(table), words, first, counted=False)
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_word_sequences_keep_order_and_repeats_and_count_unknown_words():
    vocabulary = learn_words(["red fox", "red hen", "hen fox"])[0]
    words, lengths = word_sequences(["fox", "red", "", "fox saw red fox", "owl"], vocabulary)
    fox, red = words[0].item(), words[1].item()
    assert [own.tolist() for own in words[2:]] == [[], [fox, red, fox], []]
    assert lengths.tolist() == [1, 1, 0, 4, 1]


def test_words_name_the_second_cluster_where_the_vector_is_torn():
    random, labels = np.random.default_rng(0), np.arange(150) % 3
    texts = [" ".join(f"{'abc'[own]}{n}" for n in random.integers(8, size=5)) for own in labels]
    vectors = unit(np.eye(16)[labels] + random.normal(0, 0.1, (150, 16))).astype(np.float32)
    arrays, own = learn_second(texts, vectors, labels)
    assert (own == -1).all()
    torn = unit(np.tile(np.eye(16)[0] + 0.5 * np.eye(16)[1:3].sum(axis=0), (3, 1)))
    joined = [f"{texts[0]} {texts[1]}", f"{texts[2]} {texts[0]}", texts[3]]
    assert second_clusters(arrays, joined, torn, np.zeros(3, int)).tolist() == [1, 2, -1]
