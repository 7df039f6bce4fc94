"""What kind of phrase a vector stands for. With no tagger, the encoder tells.

A multilingual encoder carries the differences between these English words over to its other
languages.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from ceil.base.neighbours import unit
from ceil.naming.language import Language
from ceil.naming.tokens import lower

#: From phrases to their unit vectors, in the space of the texts' own.
Encode = Callable[[list[str]], np.ndarray]
#: Two words say much the same if they have this cosine, seen from the mean of the examples.
_ALIKE = 0.7

_HEADINGS = (
    "politics sports education transport housing music software finance weather furniture "
    "agriculture employment security pricing complaints repairs documents vehicles clothing "
    "taxes energy equipment quality shipping animals drinks medicine contracts events research "
    "nurse manager customer teacher president son woman name flour hormone "
    "singer minister author refugee analyst monkey"
).split()
_OTHER_WORDS = (
    "want take goes told given showed making said tried remove arrived broken better nice "
    "possible several recent really again quickly yesterday three something because "
    "cannot hmm unable due wrong polite excellent explain send arrive sell annual digital"
).split()
_PEOPLE = (
    "Peter, Susan, Ahmed, Julie, Priya, Kowalski, Henderson, Mr Jones, Dr Patel, Sarah Whitfield, "
    "James O'Connor, Luis Ortega, Yuki Tanaka, Hans Becker, Fatima Hassan, Claire Dubois, "
    "Ivan Petrov, Kwame Mensah, Obama, Beckham, Rihanna, Schröder, Tom Hanks, Serena Williams"
).split(", ")
_BRANDS_AND_PLACES = (
    "Samsung, Toyota, PayPal, Nutella, Zendesk, Kubernetes, Ibuprofen, Adobe Acrobat, Coca Cola, "
    "London, Nairobi, Brazil, Hong Kong, San Francisco, Real Madrid, Star Wars, "
    "Canadian, Yankees, Bus Driver, Head Chef"
).split(", ")
#: What must be encoded along with the phrases.
EXAMPLES = [*_HEADINGS, *_OTHER_WORDS, *_PEOPLE, *_BRANDS_AND_PLACES]


class Meanings:
    """What the encoder makes of some phrases, from one call."""

    def __init__(
        self, nouns: Iterable[str], others: Iterable[str], encode: Encode, language: Language
    ) -> None:
        self._heads = {phrase: _head(phrase, language) for phrase in nouns}
        texts = {*others, *self._heads, *self._heads.values()}
        phrases = list(dict.fromkeys([*EXAMPLES, *sorted(texts)]))
        self.vectors = vectors = dict(zip(phrases, encode(phrases), strict=True))
        self._mean = np.mean([vectors[each] for each in EXAMPLES], axis=0)
        self._heading = _ridge(vectors, [*_HEADINGS, *_BRANDS_AND_PLACES], _OTHER_WORDS)
        #: About 1 for a person's name, and 0 for anything else.
        self.person = _ridge(vectors, _PEOPLE, [*_HEADINGS, *_OTHER_WORDS, *_BRANDS_AND_PLACES])

    def as_heading(self, phrase: str) -> float:
        """About 1 for a noun that could head a slide, and 0 for a verb or an adjective."""
        return min(self._heading[phrase], self._heading[self._heads[phrase]])

    def alike(self, one: str, other: str) -> bool:
        """Whether two phrases say much the same."""
        first, second = unit(np.array([self.vectors[one], self.vectors[other]]) - self._mean)
        return bool(first @ second >= _ALIKE)


def _head(phrase: str, language: Language) -> str:
    """The word that must be a noun, where we know which: in English, the last."""
    last = phrase.split()[-1]
    return last if language.code == "en" and not language.is_stop(lower(last)) else phrase


def _ridge(
    vectors: Mapping[str, np.ndarray], ones: Sequence[str], zeros: Sequence[str]
) -> dict[str, float]:
    known = np.array([vectors[phrase] for phrase in [*ones, *zeros]])
    target, mean = np.repeat([1.0, 0.0], [len(ones), len(zeros)]), known.mean(axis=0)
    known -= mean
    weights = np.linalg.solve(known @ known.T + 0.5 * np.eye(len(known)), target - target.mean())
    scores = (np.array([*vectors.values()]) - mean) @ (weights @ known) + target.mean()
    return dict(zip(vectors, scores.tolist(), strict=True))
