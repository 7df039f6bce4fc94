"""The paper's Table 1: what each dataset holds."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ceil.text.words import split_words


def dataset_statistics(texts: Sequence[str], labels: Sequence[str | None]) -> dict[str, Any]:
    """The paper's |V|, N, L, C and P. The last two are empty without labels."""
    words = [split_words(text) for text in texts]
    sizes = Counter(label for label in labels if label is not None).values()
    return {
        "vocabulary": len({word for text in words for word in text}),
        "texts": len(texts),
        "mean_words": round(sum(map(len, words)) / len(texts), 2),
        "classes": len(sizes) or None,
        "imbalance": round(max(sizes) / min(sizes), 2) if sizes else None,
    }
