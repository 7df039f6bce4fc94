"""Warns where an encoder cannot read the whole of the texts."""

import warnings
from collections.abc import Sequence

from ceil.encoding.store import Encodings
from ceil.encoding.tokens import Vocabulary
from ceil.errors import CeilWarning
from ceil.text.language import needs_multilingual

_PROBES = (" although", " themselves", " neighborhood", " throughout")


def warn_if_not_covered(texts: Sequence[str], encodings: Encodings, way_out: str) -> None:
    """One warning for texts that were cut, and one for texts in another language."""
    warn_if_cut(int(encodings.tokens.cut.sum()), len(texts), encodings.about["max_length"])
    warn_if_foreign(texts, encodings, way_out)


def warn_if_cut(n_cut: int, n_texts: int, max_length: int) -> None:
    if n_cut:
        warnings.warn(
            f"{n_cut:,} of {n_texts:,} distinct texts had to be cut to fit "
            f"{max_length} tokens, the setting encoder.max_length.",
            CeilWarning,
            stacklevel=2,
        )


def warn_if_foreign(texts: Sequence[str], encodings: Encodings, way_out: str) -> None:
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
