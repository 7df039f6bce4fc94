"""Texts as rows of word counts, over a vocabulary that is a plain array of hashes."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ceil.text.corpus import text_hashes
from ceil.text.words import split_words

_MOST_WORDS = 30_000


def learn_words(texts: Sequence[str]) -> tuple[np.ndarray, sparse.csr_array]:
    """The sorted hashes of words that two texts or more share, and their counts in each text."""
    hashes, counts = _count_all(texts)
    n_texts = np.bincount(counts.indices, minlength=len(hashes))
    commonest = np.argsort(-n_texts, kind="stable")[:_MOST_WORDS]
    kept = commonest[n_texts[commonest] >= 2]
    kept = kept[np.argsort(hashes[kept])]
    return hashes[kept], counts[:, kept].sorted_indices()


def count_words(texts: Sequence[str], vocabulary: np.ndarray) -> sparse.csr_array:
    """Counts (texts × vocabulary). Unknown words are left out."""
    hashes, counts = _count_all(texts)
    known = np.flatnonzero(np.isin(hashes, vocabulary))
    found = counts[:, known].tocoo()
    columns = np.searchsorted(vocabulary, hashes[known])[found.col]
    return sparse.csr_array((found.data, (found.row, columns)), (len(texts), len(vocabulary)))


def _count_all(texts: Sequence[str]) -> tuple[np.ndarray, sparse.csr_array]:
    index: dict[str, int] = {}
    columns: list[int] = []
    ends = [0]
    for text in texts:
        columns += [index.setdefault(word, len(index)) for word in split_words(text)]
        ends.append(len(columns))
    counts = sparse.csr_array(
        (np.ones(len(columns), np.float32), np.array(columns, np.int32), np.array(ends, np.int32)),
        shape=(len(texts), len(index)),
    )
    counts.sum_duplicates()
    # Read as little-endian and signed: saved vocabularies and the columns' order depend on it.
    return text_hashes(list(index)).astype(">u8").view("<i8").astype(np.int64), counts
