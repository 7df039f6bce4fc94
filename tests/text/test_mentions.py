import pytest

from ceil.text.mentions import first_mentioned, split_terms
from ceil.text.words import is_catch_all


@pytest.mark.parametrize(
    ("term", "mentions", "lacks"),
    [
        ("egg", ["EGG!", "an egg-free cake", "(Egg)"], ["eggs", "legged", "egg2"]),
        ("refund*", ["Refunded", "refund"], ["nonrefundable"]),
        ("E. coli", ["e.coli", "E coli O157", "ecoli"], ["the colic", "free coli"]),
        ("C++", ["in c++."], ["in c", "abc++"]),
        ("Straße", ["STRASSE"], ["Straßen"]),
        ("手机", ["我的iphone手机坏了"], ["手表"]),
        ("(a|b)", ["(a b)"], ["a", "b"]),
    ],
)
def test_a_term_is_a_whole_word_or_phrase_in_any_case(term, mentions, lacks):
    found = first_mentioned(mentions + lacks, {7: [term]})
    assert found.tolist() == [7] * len(mentions) + [-1] * len(lacks)


def test_the_first_mention_decides_and_then_the_longer():
    terms = {0: ["milk"], 1: split_terms(" milk  powder;; *; nut")}
    texts = ["nut and milk", "milk and nut", "milk powder"]
    assert first_mentioned(texts, terms).tolist() == [1, 0, 1]


def test_a_catch_all_is_known_by_its_whole_name():
    catching = ["Other", "not_stated", "Other / not stated", "99. Other (specify)", "Sonstiges"]
    others = ["Other drivers", "Brother", "Unknown charge", "Billing and other", "99"]
    assert list(filter(is_catch_all, catching + others)) == catching
