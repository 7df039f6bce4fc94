from math import log

import numpy as np
import pytest

from ceil.base.settings import VerbalizeSettings
from ceil.train.verbalize import verbalize

TEXTS = ["my shipment", "my shipment lost", "my invoice lost", "my login", "refund"]
CLASSES = np.array([0, 0, 1, 2, -1])


def test_label_words_have_hand_worked_weights(vocabulary):
    words = verbalize(TEXTS, CLASSES, vocabulary, VerbalizeSettings(n_words=2))
    assert [(word.cluster, word.rank, word.word, word.weight) for word in words] == [
        (0, 0, "shipment", pytest.approx(2 / 5 * log(3))),
        (0, 1, "lost", pytest.approx(1 / 5 * log(3 / 2))),
        (1, 0, "invoice", pytest.approx(1 / 3 * log(3))),
        (1, 1, "lost", pytest.approx(1 / 3 * log(3 / 2))),
        (2, 0, "login", pytest.approx(1 / 2 * log(3))),
        (2, 1, "my", 0),
    ]
    assert list(map(vocabulary.tokenizer.id_to_token, words[0].token_ids)) == ["ship", "##ment"]


def test_the_papers_label_words_are_single_tokens(vocabulary):
    words = verbalize(TEXTS, CLASSES, vocabulary, VerbalizeSettings(n_words=2, unit="tokens"))
    assert [word.word for word in words[:2]] == ["##ment", "ship"]
    assert {len(word.token_ids) for word in words} == {1}


@pytest.mark.parametrize("unit", ["words", "tokens"])
def test_a_class_with_no_words_still_gets_a_token(vocabulary, unit):
    words = verbalize(["🙂", "\u200b"], np.arange(2), vocabulary, VerbalizeSettings(unit=unit))
    assert [(word.cluster, len(word.token_ids)) for word in words] == [(0, 1), (1, 1)]
