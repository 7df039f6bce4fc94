"""A vector for each word: from word2vec on the texts themselves, or from the user's file.

Files are read here, keeping only the words that are asked for. gensim's reader holds every vector,
which is gigabytes for the public files, must be told the format, and stops at GloVe's words that
contain a space.
"""

import codecs
import gzip
import io
import re
import unicodedata
import zlib
from collections.abc import Collection, Iterator
from itertools import chain
from pathlib import Path

import numpy as np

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
_HEADER = re.compile(rb"\s*(\d+)[ \t]+([1-9]\d{0,4})[ \t]*\r?\n")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_SAMPLE = 1 << 16

#: A word, and its numbers as binary or as text.
Entry = tuple[str, bytes | list[str]]


class _Malformed(Exception):
    pass


def read_word_vectors(path: Path, wanted: Collection[str]) -> dict[str, np.ndarray]:
    """Vectors of the lower-case `wanted` words. One that the file has only with capitals
    takes the first such form."""
    found: dict[str, np.ndarray] = {}
    try:
        for word, numbers in _entries(path):
            word = unicodedata.normalize("NFC", word)
            lower = word.lower()
            if lower in wanted and (word == lower or lower not in found):
                found[lower] = _vector(word, numbers)
    except _Malformed as error:
        raise CeilError(f"{path}: {error}. {_WAY_OUT}") from None
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise CeilError(f"{path} cannot be read: {cause}. {_WAY_OUT}") from None
    if not found:
        raise CeilError(f"{path} has none of the words in the texts. {_WAY_OUT}")
    return found


def _entries(path: Path) -> Iterator[Entry]:
    with path.open("rb") as raw:
        file = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
        sample = file.read(_SAMPLE)
        file.seek(0)
        if sample.startswith(b"PK\x03\x04"):
            raise _Malformed("it is a zip archive, which must be unpacked first")
        wide = sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        if wide or not _CONTROL.search(sample):
            encoding = "utf-16" if wide else "utf-8-sig"
            with io.TextIOWrapper(file, encoding, errors="replace") as lines:
                yield from _text_entries(lines)
        elif header := _HEADER.match(sample):
            file.seek(header.end())
            yield from _binary_entries(file, int(header[1]), int(header[2]))
        else:
            raise _Malformed("it is neither text nor word2vec's binary format")


def _text_entries(lines: Iterator[str]) -> Iterator[Entry]:
    # Only spaces and tabs separate: words in the public files hold other kinds of white space.
    split = ([*filter(None, line.rstrip("\n").replace("\t", " ").split(" "))] for line in lines)
    rows: Iterator[tuple[int, list[str]]] = (row for row in enumerate(split, start=1) if row[1])
    first = next(rows, None)
    if first is None:
        raise _Malformed("it is empty")
    number, fields = first
    if len(fields) == 2 and all(map(str.isdecimal, fields)):
        promised, width = map(int, fields)
    else:
        promised, width, rows = 0, len(fields) - 1, chain([first], rows)
    if width < 2:
        raise _Malformed(f"line {number} is not a word and its numbers, separated by spaces")
    count = 0
    for number, (word, *numbers) in rows:
        rest, numbers = numbers[:-width], numbers[-width:]
        if len(numbers) < width or (rest and _is_fraction(rest[-1])):
            raise _Malformed(f"line {number} has {len(rest + numbers)} numbers, not {width}")
        if not count and not all(map(_is_number, numbers)):
            raise _Malformed(f"line {number} is not a word and its numbers, separated by spaces")
        count += 1
        yield " ".join([word, *rest]), numbers
    if count < promised:
        raise _Malformed(f"it ends after {count} of its {promised} words")


def _binary_entries(file: io.BufferedIOBase, promised: int, width: int) -> Iterator[Entry]:
    for count in range(promised):
        word = bytearray()
        while (byte := file.read(1)) not in b" ":
            word += byte
        numbers = file.read(4 * width)
        if len(numbers) < 4 * width:
            raise _Malformed(f"it ends after {count} of its {promised} words")
        yield word.lstrip(b"\n").decode(errors="replace"), numbers


def _vector(word: str, numbers: bytes | list[str]) -> np.ndarray:
    if isinstance(numbers, bytes):
        vector = np.frombuffer(numbers, "<f4")
    else:
        vector = np.array([float(field) if _is_number(field) else np.nan for field in numbers])
    if not (np.abs(vector) <= np.finfo(np.float32).max).all():
        raise _Malformed(f"the vector of {word!r} holds a value that is not a finite number")
    return vector.astype(np.float32)


def _is_number(field: str) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _is_fraction(field: str) -> bool:
    """Tells a surplus number from the end of a word such as "route 66"."""
    return "." in field and _is_number(field)
