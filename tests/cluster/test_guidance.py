import itertools
import random
import re
import warnings

import numpy as np
import pandas as pd
import pytest

from ceil import CeilError, CeilWarning
from ceil.cluster.guidance import Guidance
from ceil.io.arguments import class_names, given_labels, given_pairs
from ceil.text.corpus import Corpus

TEXTS = ["ant", "bee", "cat", "dog", "ant", None, "ant"]


def settle(labels=None, must=None, cannot=None, texts=TEXTS):
    """What is known, the same in words, and the warnings."""
    corpus = Corpus.of(texts)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        given = given_pairs(must, "must_link", corpus) + given_pairs(cannot, "cannot_link", corpus)
        by_row = given_labels(labels, corpus, None)
        known = Guidance.of(corpus, list(map(by_row.get, range(len(texts)))), given)
    plain = known and (
        {corpus.texts[t]: known.names[own] for t, own in enumerate(known.classes) if own >= 0},
        *(
            {frozenset(texts[row] for row in pair) for pair in known.pairs if pair.must == kind}
            for kind in (True, False)
        ),
    )
    return known, plain, [str(each.message) for each in caught]


def pairs(*texts):
    return {frozenset(pair.split()) for pair in texts}


@pytest.mark.parametrize(
    ("given", "names"),
    [
        ([" a ", None, np.nan, pd.NA, " ", "007"], ["a", None, None, None, None, "007"]),
        (np.array([0, -1, 12, -2]), ["0", None, "12", "-2"]),
        (pd.Series([1, None, -1, 20]), ["1", None, None, "20"]),
        (["1", "-1", "01", "1.0"], ["1", None, "01", "1.0"]),
        ([1.5, -1.0, 2.0], ["1.5", "-1.0", "2.0"]),
        (["spam", -1], ["spam", None]),
        ([True, False, None], ["True", "False", None]),
    ],
)
def test_labels_keep_their_spelling_and_gaps_are_unknown(given, names):
    assert class_names(given) == names


def test_doubtful_labels_are_said_aloud():
    with pytest.warns(CeilWarning, match="'tax' and 'Tax' differ only in case"):
        assert class_names(["Tax", "tax", "tax"]) == ["tax"] * 3
    with pytest.warns(CeilWarning, match="'NA' counts as a class"):
        assert class_names(["NA", "EU"]) == ["NA", "EU"]


def test_positions_and_texts_name_the_same_pairs():
    labels = pd.Series(["x", None, None, "y", None, None, None], index=range(7, 0, -1))
    expected = ({"ant": "x", "bee": "x", "dog": "y"}, pairs("ant bee"), pairs("bee cat"))
    for must, cannot in [
        (np.array([[4, 1], [1, 0], [0, 4]]), pd.DataFrame({"a": [1], "b": [2]})),
        ([("ant", " BEE")], iter([{"cat", 1}])),
    ]:
        assert settle(labels, must, cannot)[1:] == (expected, [])


def test_nothing_known_gives_no_constraints():
    assert settle([None] * 7, [(0, 4)], [])[1:] == (None, [])


@pytest.mark.parametrize(
    ("labels", "must", "cannot", "left", "message"),
    [
        ("", [(0, 1)], [(1, 4)], None, r"both.*0 and 1 \(must_link\[0\]\); rows 1 and 4 \(cannot"),
        (
            "",
            [(0, 1), (1, 2)],
            [(2, 0)],
            ({}, pairs("ant bee", "bee cat"), set()),
            "chain.*2 and 0",
        ),
        ("xx", [], [(0, 1)], ({"ant": "x", "bee": "x"}, set(), set()), "one label.*rows 0 and 1"),
        ("xy", [(1, 4)], [], ({"ant": "x", "bee": "y"}, set(), set()), "two labels.*rows 1 and 4"),
        ("", [], [(0, 4)], None, "identical.*rows 0 and 4"),
        ("x   y", [], [], None, r"Identical.*row 0 \('x'\); row 4 \('y'\)"),
        ("x   y y", [], [], ({"ant": "y"}, set(), set()), "row 0.*row 4.*row 6"),
        ("     x", [], [], None, "no text.*row 5"),
        ("", [(5, 1)], [], None, "no text.*rows 5 and 1"),
        ("", [("ant", "eel")], [], None, r"not in the input.*'eel' \(must_link\[0\]\)"),
    ],
)
def test_a_contradiction_is_reported_by_row_and_resolved(labels, must, cannot, left, message):
    _, plain, (said,) = settle(list(labels.ljust(7)), must, cannot)
    assert plain == left
    assert re.search(message, said)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"labels": ["x"]}, "1 entries for 7 texts"),
        ({"labels": "abcdefg"}, "must be a list"),
        ({"labels": {9: "x"}}, "position from 0 to 6"),
        ({"labels": [["x", "y"]] * 7}, "one label"),
        ({"must": (0, 1)}, r"must_link\[0\] is 0, not a pair"),
        ({"must": ("ab", "cd")}, "not a pair"),
        ({"must": 3}, "list of pairs"),
        ({"cannot": [(0, 1), (0, 7)]}, r"cannot_link\[1\] holds 7.*from 0 to 6"),
        *(({"must": [(0, end)]}, "holds") for end in (-1, 1.5, True, None, np.nan)),
    ],
)
def test_malformed_labels_and_pairs_are_refused(arguments, message):
    with pytest.raises(CeilError, match=message):
        settle(**arguments)


def naive_groups(texts, label_of, must):
    group = {text: {text} for text in texts}
    same = [(a, b) for a in label_of for b in label_of if label_of[a] == label_of[b]]
    for a, b in [*same, *must]:
        joined = group[a] | group[b]
        group |= dict.fromkeys(joined, joined)
    return group


@pytest.mark.parametrize("seed", range(60))
def test_any_hints_end_consistent_in_any_order_and_lose_nothing_unsaid(seed):
    draw = random.Random(seed)
    texts = draw.choices([*"abcdefghijkl", None], k=16)
    labels = draw.choices(["x", "y", "z", None], [1, 1, 1, 6], k=16)
    must, cannot = (draw.sample(list(itertools.combinations(range(16), 2)), 6) for _ in "mc")
    known, (label_of, together, apart), said = settle(labels, must, cannot, texts)

    group = naive_groups(filter(None, texts), label_of, together)
    assert all(len({label_of[t] for t in g if t in label_of}) <= 1 for g in group.values())
    assert all(a not in group[b] for a, b in apart)
    assert known.n_groups == len(set(map(frozenset, group.values())))
    for name, given, kept in [("must_link", must, together), ("cannot_link", cannot, apart)]:
        for number, (a, b) in enumerate(given):
            trivial = given is must and texts[a] is not None and texts[a] == texts[b]
            stands = trivial or frozenset((texts[a], texts[b])) in kept
            assert stands != (f"{name}[{number}]" in str(said))
    for row, label in enumerate(labels):
        assert not label or label_of.get(texts[row]) == label or f"row {row} (" in str(said)

    order = draw.sample(range(16), 16)
    moved = [[(order.index(b), order.index(a)) for a, b in k[::-1]] for k in (must, cannot)]
    other = settle([labels[row] for row in order], *moved, [texts[row] for row in order])[0]
    np.testing.assert_equal([other.of_text, other.apart], [known.of_text, known.apart])
    assert other.names == known.names


def test_k_must_lie_between_the_classes_and_the_groups():
    known = settle(list("xy     "), [(2, 3)])[0]
    for k in (2, 3):
        known.check_count(k)
    with pytest.raises(CeilError, match=r"2 classes.*K is 1"):
        known.check_count(1)
    with pytest.raises(CeilError, match=r"at most 3 clusters.*K is 4"):
        known.check_count(4)


def test_cannot_links_that_the_clusters_break_are_reported_by_row():
    texts = list("abcde")
    known = settle(None, [], [(0, 4), (2, 4)], texts)[0]
    with pytest.warns(CeilWarning, match=r"them\): rows 2 and 4 \(cannot_link\[1\]\)\.$"):
        known.report_unmet(Corpus.of(texts), np.array([1, 1, 0, 1, 0]))


def test_a_sample_keeps_the_constraints_of_its_texts():
    known = Guidance.from_arrays(np.array([-1, 0, -1, -1, -1, -1, -1]), [(2, 6)], [(4, 6)])
    kept = np.array([1, 2, 3, 4, 6])
    expected = Guidance.from_arrays(np.array([0, -1, -1, -1, -1]), [(1, 4)], [(3, 4)])
    np.testing.assert_equal(vars(known.among(kept)), vars(expected))
