"""What kind of phrase a vector stands for. With no tagger, the encoder tells.

A multilingual encoder carries the differences between these English words over to its other
languages.
"""

from collections.abc import Mapping, Sequence

import numpy as np

_HEADINGS = (
    "politics sports education transport housing music software finance weather furniture "
    "agriculture employment security pricing complaints repairs documents vehicles clothing "
    "taxes energy equipment quality shipping animals drinks medicine contracts events research "
    "nurse manager customer teacher president son"
).split()
_OTHER_WORDS = (
    "want take goes told given showed making said tried remove arrived broken better nice "
    "possible several recent really again quickly yesterday Tuesday three something because "
    "cannot hmm unable due wrong polite excellent explain send"
).split()
_PEOPLE = (
    "Peter, Susan, Ahmed, Julie, Priya, Kowalski, Henderson, Mr Jones, Dr Patel, Sarah Whitfield, "
    "James O'Connor, Luis Ortega, Yuki Tanaka, Hans Becker, Fatima Hassan, Claire Dubois, "
    "Ivan Petrov, Kwame Mensah"
).split(", ")
_BRANDS_AND_PLACES = (
    "Samsung, Toyota, PayPal, Nutella, Zendesk, Kubernetes, Ibuprofen, Adobe Acrobat, Coca Cola, "
    "London, Nairobi, Brazil, Hong Kong, San Francisco, Real Madrid, Star Wars, "
    "Bus Driver, Head Chef"
).split(", ")
#: What must be encoded along with the phrases.
EXAMPLES = [*_HEADINGS, *_OTHER_WORDS, *_PEOPLE, *_BRANDS_AND_PLACES]


def as_heading(vectors: Mapping[str, np.ndarray]) -> dict[str, float]:
    """About 1 for a noun that could head a slide, and 0 for a verb, an adjective or an adverb."""
    return _ridge(vectors, [*_HEADINGS, *_BRANDS_AND_PLACES], _OTHER_WORDS)


def as_person(vectors: Mapping[str, np.ndarray]) -> dict[str, float]:
    """About 1 for a person's name, and 0 for anything else."""
    return _ridge(vectors, _PEOPLE, [*_HEADINGS, *_OTHER_WORDS, *_BRANDS_AND_PLACES])


def _ridge(
    vectors: Mapping[str, np.ndarray], ones: Sequence[str], zeros: Sequence[str]
) -> dict[str, float]:
    known = np.array([vectors[phrase] for phrase in [*ones, *zeros]])
    target, mean = np.repeat([1.0, 0.0], [len(ones), len(zeros)]), known.mean(axis=0)
    known -= mean
    weights = np.linalg.solve(known @ known.T + 0.5 * np.eye(len(known)), target - target.mean())
    scores = (np.array([*vectors.values()]) - mean) @ (weights @ known) + target.mean()
    return dict(zip(vectors, scores.tolist(), strict=True))
