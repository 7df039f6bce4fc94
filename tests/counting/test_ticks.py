import json

import numpy as np
import pytest

from ceil.counting import Segments
from ceil.counting.ticks import ticks

OPTIONS = [
    *("Price", "Food, drink and snacks", "Yes, by phone", "Yes, by email", "Wifi"),
    *("Transport (bus, train)", "Staff", "Spa", "Location"),
]
FORMS = {
    "semicolons": lambda own: "".join(f"{option};" for option in own),
    "spaced semicolons": "; ".join,
    "SharePoint": ";#".join,
    "Wenjuanxing": "┋".join,
    "PostgreSQL": lambda own: "{" + ",".join(json.dumps(o) if " " in o else o for o in own) + "}",
    "commas": ", ".join,
    "tight commas": ",".join,
    "pipes": "|".join,
    "lines": "\n".join,
    "JSON": json.dumps,
    "Python": repr,
    "lists": list,
    "arrays": np.array,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("sizes", [(0, 1, 1, 2, 3, 5), (3,)])
@pytest.mark.parametrize("order", [sorted, list])
def test_nine_options_come_back_as_they_were_ticked(form, sizes, order):
    random = np.random.default_rng(0)
    chosen = [order(random.permutation(9)[: random.choice(sizes)]) for _ in range(400)]
    rows = [tuple(OPTIONS[option] for option in own) for own in chosen]
    assert ticks(FORMS[form](list(own)) for own in rows) == rows


@pytest.mark.parametrize(
    "cells",
    [
        ["Portland, OR", "Portland, ME", "Salem, OR"],
        ["Seattle, Washington", "Washington, DC", "New York, New York", "Albany, New York"],
        ["Paris, France", "France", "Berlin, Germany", "Germany"],
        ["Yes", "Yes, but late", "No", "No, never"],
        ["James, Thomas", "Thomas, Ann", "Lee, James"],
        ["1", "1,5", "2", "2,5", "5"],
        ["Under $10,000", "$10,000 to $20,000", "$20,000"],
        ["[0, 10]", "(10, 20]"],
        ["R&amp;D", "Other (say what; briefly)", "[deleted]", "Sales | EMEA", "Sales"],
    ],
)
def test_a_value_that_merely_holds_a_separator_stays_whole(cells):
    assert ticks(cells) == [(cell,) for cell in cells]


def test_numbered_options_are_told_from_decimals():
    assert ticks(["1,2,3", "2", "3", "1,3"]) == [("1", "2", "3"), ("2",), ("3",), ("1", "3")]


@pytest.mark.filterwarnings("ignore:Values of")
def test_a_row_counts_once_under_each_of_its_values():
    found = Segments.of(["b;a;A", "a", None, "[]", "a; b"], "by")
    places, values = found.pairs(np.arange(5))
    assert found.values == ["a", "b", "(blank)"]
    assert (places.tolist(), values.tolist()) == ([0, 0, 1, 2, 3, 4, 4], [0, 1, 0, 2, 2, 0, 1])
