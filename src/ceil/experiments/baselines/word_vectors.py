"""A vector for each word: from word2vec on the texts themselves, or from the user's file."""

import io
import re
import unicodedata
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from ceil.base.errors import CeilError, require
from ceil.base.runtime import Arrays
from ceil.base.settings import BaselineSettings
from ceil.cluster import Task
from ceil.experiments.baselines.words import Words

_DIMENSIONS = 48
_WINDOW = 8
#: A small corpus needs more epochs, so training aims to read this many words in all.
_WORDS_READ = 1_200_000
_FEWEST_EPOCHS, _MOST_EPOCHS = 8, 200


def word_vectors(task: Task, settings: BaselineSettings) -> Arrays:
    """The vectors of the task's words, by word. Four rows read the same ones."""
    words = Words.of(task.texts, settings.drop_stop_words)
    if settings.word_vectors:
        return read_word_vectors(Path(settings.word_vectors), set(words.vocabulary))
    return train_word_vectors(words, task.seed)


def embed_words(words: Words, vectors: Arrays) -> tuple[Words, np.ndarray]:
    """The texts with only the words that have a vector, and a row for each column of their
    counts."""
    known = words.keeping(np.array([word in vectors for word in words.vocabulary], dtype=bool))
    if not known.vocabulary:
        return known, np.zeros((1, _DIMENSIONS), np.float32)
    return known, np.stack([vectors[word] for word in known.vocabulary])


def train_word_vectors(words: Words, seed: int) -> dict[str, np.ndarray]:
    """Skip-gram vectors of the words that occur twice or more."""
    totals = words.counts.sum(axis=0)
    if totals.max() < 2:
        return {}
    require("gensim", "Training word vectors for STCC, Self-Train or HAC_SD")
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


_WAY_OUT = (
    "Set baselines.word_vectors to a word2vec or GloVe file, or leave it empty to train word "
    "vectors on the dataset."
)
#: word2vec's first line: how many words follow, and their width. GloVe's files have none.
_HEADER = re.compile(rb"(\d+) +(\d{1,5}) *\r?\n")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")


def read_word_vectors(path: Path, wanted: Collection[str]) -> Arrays:
    """Vectors of the lower-case `wanted` words. One that the file has only with capitals
    takes the first such form."""
    try:
        with pa.input_stream(path) as stream:  # It unpacks by the suffix.
            vectors = _read(io.BufferedReader(stream, 1 << 16), wanted)
    except (OSError, ValueError) as error:
        raise CeilError(f"{path} cannot be read: {str(error).rstrip('.')}. {_WAY_OUT}") from None
    if not vectors:
        raise CeilError(f"{path} has none of the words in the texts. {_WAY_OUT}")
    return vectors


# The entries are walked here so that only the wanted words' numbers are parsed and kept. For 2,000
# of 40,000 words × 300 as text that takes 0.1 s, against 0.4 s for pandas and 6.7 s for gensim.
# Of the libraries only gensim reads the binary form, and Python 3.14 has none.
def _read(file: io.BufferedReader, wanted: Collection[str]) -> Arrays:
    sample = file.peek()
    if header := _HEADER.match(sample):
        n_promised, width = map(int, file.readline().split())
    else:
        n_promised, width = 0, len(sample.lstrip().partition(b"\n")[0].split()[1:])
    binary = header and _CONTROL.search(sample)
    vectors: Arrays = {}
    n_read = 0
    for spelling, numbers in _binary_entries(file, width) if binary else _text_entries(file):
        n_read += 1
        word = unicodedata.normalize("NFC", spelling.decode(errors="replace")).lstrip("\ufeff")
        if (lower := word.lower()) not in wanted or (lower != word and lower in vectors):
            continue
        values = np.frombuffer(numbers, "<f4") if binary else numbers.split()
        if len(values) > width:  # It only starts one of GloVe's words that hold a space.
            continue
        vectors[lower] = np.array(values, np.float32)
        if len(values) < width or not np.isfinite(vectors[lower]).all():
            raise ValueError(f"the vector of {word!r} is not {width} finite numbers")
    if n_read < n_promised:
        raise ValueError(f"it ends after {n_read} of its {n_promised} words")
    return vectors


def _text_entries(file: BinaryIO) -> Iterator[tuple[bytes, bytes]]:
    for line in file:
        if len(fields := line.split(maxsplit=1)) == 2:
            yield fields[0], fields[1]


def _binary_entries(file: BinaryIO, width: int) -> Iterator[tuple[bytes, bytes]]:
    """A word, a space, and `width` float32s."""
    while True:
        word = bytearray()
        while (byte := file.read(1)) not in b" ":
            word += byte
        if len(numbers := file.read(4 * width)) < 4 * width or not word:
            return
        yield bytes(word.lstrip()), numbers
