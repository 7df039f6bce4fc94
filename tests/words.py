"""An encoder whose idea of meaning is known, so that tests can say what is right."""

import zlib

import numpy as np
import tiny

SUBJECT_OF = {
    word: name for name, (nouns, _) in tiny.SUBJECTS.items() for word in [*nouns.split(), name]
}


class Words:
    """A sum of random word vectors, in which a subject's nouns are alike. It notes what it gets."""

    def __init__(self):
        self.got = []

    def encode(self, texts):
        self.got += texts
        return [sum(map(self.vector, text.split())) for text in texts]

    def vector(self, word):
        own = np.random.default_rng(zlib.crc32(word.encode())).normal(size=256)
        return own + 2 * self.vector(f"<{SUBJECT_OF[word]}>") if word in SUBJECT_OF else own


def survey(seed, **sizes):
    """So many distinct texts of each subject, in random order: its nouns, and words of any."""
    random, texts = np.random.default_rng(seed), []
    for subject, size in sizes.items():
        for _ in range(size):
            nouns = random.choice(tiny.SUBJECTS[subject][0].split(), 2, replace=False)
            others = ["".join(random.choice(list("bdgk"), 3)) + "a" for _ in range(3)]
            texts.append(" ".join(random.permutation([*nouns, *others])))
    return random.permutation(texts).tolist()
