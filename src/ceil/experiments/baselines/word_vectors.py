"""A vector for each word: from the user's file, or from word2vec on the texts themselves."""

from pathlib import Path

import numpy as np

from ceil.experiments.baselines.vector_file import read_word_vectors
from ceil.experiments.baselines.words import Words

_DIMENSIONS = 48
_WINDOW = 8
#: A small corpus needs more epochs, so training aims to read this many words in all.
_WORDS_READ = 1_200_000
_FEWEST_EPOCHS, _MOST_EPOCHS = 8, 200


def embed_words(words: Words, file: str | None, seed: int) -> tuple[Words, np.ndarray]:
    """The texts with only the words that have a vector, and a row for each column of their
    counts."""
    if file:
        vectors = read_word_vectors(Path(file), set(words.vocabulary))
    else:
        vectors = train_word_vectors(words, seed)
    known = words.keeping(np.array([word in vectors for word in words.vocabulary], dtype=bool))
    if not known.vocabulary:
        return known, np.zeros((1, _DIMENSIONS), np.float32)
    return known, np.stack([vectors[word] for word in known.vocabulary])


def train_word_vectors(words: Words, seed: int) -> dict[str, np.ndarray]:
    """Skip-gram vectors of the words that occur twice or more."""
    totals = words.counts.sum(axis=0)
    if totals.max() < 2:
        return {}
    from gensim.models import Word2Vec

    model = Word2Vec(
        [[words.vocabulary[i] for i in sequence] for sequence in words.sequences],
        vector_size=_DIMENSIONS,
        sg=1,
        window=_WINDOW,
        min_count=2,
        # The usual threshold alone would skip most words of a corpus of a few hundred.
        sample=float(np.clip(10 / totals.sum(), 1e-3, 0.5)),
        epochs=int(np.clip(_WORDS_READ // totals.sum(), _FEWEST_EPOCHS, _MOST_EPOCHS)),
        seed=seed,
        workers=1,  # more would race, and no two runs would agree
    )
    return dict(zip(model.wv.index_to_key, model.wv.vectors, strict=True))
