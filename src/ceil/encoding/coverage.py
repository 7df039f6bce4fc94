"""Warns where an encoder cannot read the whole of the texts."""

import warnings
from collections.abc import Sequence

from ceil.data.language import needs_multilingual
from ceil.encoding.store import Encodings
from ceil.encoding.tokens import Vocabulary
from ceil.errors import CeilWarning

_PROBES = (" although", " themselves", " neighborhood", " throughout")


def warn_if_not_covered(texts: Sequence[str], encodings: Encodings, way_out: str) -> None:
    """One warning for texts that were cut, and one for texts in another language."""
    if cut := int(encodings.tokens.cut.sum()):
        warnings.warn(
            f"{cut:,} of {len(texts):,} distinct texts had to be cut to fit "
            f"{encodings.about['max_length']} tokens, the setting encoder.max_length.",
            CeilWarning,
            stacklevel=2,
        )
    if _english_only(encodings.vocabulary) and needs_multilingual(texts):
        warnings.warn(
            f"The texts do not look English, but {encodings.spec.model} seems to know only "
            f"English. {way_out}",
            CeilWarning,
            stacklevel=2,
        )


def _english_only(vocabulary: Vocabulary) -> bool:
    """A small vocabulary in which long, common English words are single tokens."""
    whole = all(len(ids) == 1 for ids in vocabulary.ids(_PROBES))
    return whole and vocabulary.tokenizer.get_vocab_size() < 100_000
