"""Which rows of a later export are old ones. Each row here knows who it is, under `truth`."""

import random

import numpy as np
import pyarrow as pa
import pytest

from ceil.base.errors import CeilError
from ceil.io.cells import to_column
from ceil.io.overlap import Exports
from ceil.io.stacking import stacked


def tickets(numbers, **cells):
    """A cell is a value, or a function of the ticket's number."""
    cells = {"text": lambda n: f"message {n}", "status": "open"} | cells
    return [
        {"truth": n} | {name: own(n) if callable(own) else own for name, own in cells.items()}
        for n in numbers
    ]


def counted(rows, name="id"):
    return [row | {name: number} for number, row in enumerate(rows, 1)]


def shuffled(rows):
    return random.Random(0).sample(rows, len(rows))


def exports(old, new):
    tables = [
        pa.table({name: to_column([row[name] for row in rows]) for name in rows[0]})
        for rows in (old, new)
    ]
    wordings, texts = np.unique_inverse(["", *(row["text"] for row in old + new)])
    shared = [name for name in new[0] if name in old[0] and name not in ("truth", "text")]
    return Exports(stacked(*tables), len(old), "new.csv", texts[1:], wordings, ["text"], shared)


def truth(old, new):
    places = {row["truth"]: place for place, row in enumerate(old)}
    return [places.get(row["truth"], -1) for row in new]


def assert_told(old, new, id_column=None):
    overlap = exports(old, new).overlap()
    assert (overlap.pairing.tolist(), overlap.id) == (truth(old, new), id_column)


def often_none(n):
    return "n/a" if n % 3 else f"message {n}"


def day(n):
    return str(np.datetime64("2024-03-01") + n // 5)


@pytest.mark.parametrize("name", ["id", "Ticket ID", "ResponseId", "Case No.", "Vorgang", "row"])
def test_a_cumulative_export_is_told_by_its_id_whatever_has_changed(name):
    old = tickets(range(90), **{name: lambda n: f"T{n}"})
    new = tickets(range(125), status="closed", **{name: lambda n: f"T{n}"})
    for row in new[5:90:7]:
        row["text"] += " (edited)"
    new[3]["text"] = ""
    assert_told(old, shuffled(new), name)


@pytest.mark.parametrize(
    "spelled", [lambda n: f"{n:03}", float, lambda n: f"{n}.0", lambda n: f" {n} ", "'{}".format]
)
def test_an_id_is_the_same_in_any_type(spelled):
    old, new = tickets(range(90), id=int), tickets(range(60, 125), id=spelled, status="closed")
    assert_told(old, new, "id")


def test_long_ids_that_differ_in_their_last_digit_or_their_case_are_not_the_same():
    assert_told(*(tickets(own, id=lambda n: 10**18 + n) for own in (range(9), range(5, 20))), "id")
    old = tickets(range(20), id=lambda n: f"a{n}")
    assert_told(old, tickets(range(20, 40), id=lambda n: f"A{n - 20}"), "id")


@pytest.mark.parametrize("n_new", [3, 35, 200])
@pytest.mark.parametrize("name", ["id", "#", "Ticket"])
@pytest.mark.parametrize(
    "text", ["message {}".format, often_none, lambda n: f"m{n}" * (n % 9 == 0)]
)
def test_a_counter_that_restarts_overwrites_nobody(n_new, name, text):
    old = tickets(range(90), text=text, day=day)
    new = tickets(range(90, 90 + n_new), text=text, day=day)
    assert_told(counted(old, name), counted(new, name))


def test_a_counter_does_not_hide_an_overlap():
    assert_told(counted(tickets(range(90))), counted(tickets(range(70, 125))))
    without_one = [n for n in range(125) if n != 80]
    assert_told(counted(tickets(range(90))), counted(tickets(without_one)))


def test_a_customer_who_comes_again_has_another_row():
    for customer in (lambda n: n % 7, lambda n: n % 100, lambda n: n % 90):
        old, new = (tickets(own, customer_id=customer) for own in (range(90), range(90, 125)))
        assert_told(old, new)
    # Most customers whom both files have are there through the overlap, but five are not.
    old, new = (tickets(own, customer_id=lambda n: n % 120) for own in (range(90), range(60, 125)))
    assert_told(old, new)


def test_rows_with_ids_of_their_own_are_new_whatever_they_say():
    old = tickets(range(90), id=int, text=lambda n: f"message {n}")
    assert_told(old, tickets(range(90, 180), id=int, text=lambda n: f"message {n - 90}"), "id")
    assert_told(old, tickets(range(90, 190), id=int, text="message 1"), "id")


def test_the_odd_blank_or_doubled_id_is_counted_as_in_one_file():
    def ticket(n):
        return None if n in (4, 100) else n + 1

    old, new = tickets([*range(90), 7], id=ticket), tickets([*range(125), 7], id=ticket)
    pairing = exports(old, new).overlap().pairing
    assert pairing.tolist() == [*range(90), *[-1] * 35, 90]


def test_a_few_ids_with_other_texts_are_asked_about():
    old = tickets(range(90), id=int)
    new = tickets([40, 41, *range(90, 100)], id=int, text="other {}".format)
    both = exports(old, new)
    for ask in (both.overlap, lambda: both.by_id("id", trusted=False)):
        with pytest.raises(CeilError, match=r"of 2 earlier rows.*--id 'id'.*--id ''"):
            ask()
    assert both.by_id("id", trusted=True).pairing.tolist() == truth(old, new)


def test_a_named_id_that_repeats_is_refused():
    old, new = (tickets(own, shop=lambda n: n % 7) for own in (range(90), range(90, 125)))
    with pytest.raises(CeilError, match="'shop' is no id"):
        exports(old, new).by_id("shop", trusted=True)


def test_a_cumulative_export_with_no_id_takes_the_later_status():
    new = tickets(range(125), status=lambda n: "open" if n % 4 else "closed")
    assert_told(tickets(range(90)), shuffled(new))


@pytest.mark.parametrize("order", [list, lambda rows: rows[::-1]])
@pytest.mark.parametrize("first", [0, 50, 82])
def test_texts_alone_overlap_where_one_file_goes_on_as_the_other_ends(order, first):
    old, new = (order(tickets(own, text=often_none)) for own in (range(90), range(first, 125)))
    pairing = exports(old, new).overlap().pairing
    added = [row["text"] for row, place in zip(new, pairing, strict=True) if place < 0]
    assert sorted(added) == sorted(map(often_none, range(90, 125)))


def test_dated_rows_overlap_by_a_single_one_and_repeat_on_other_days():
    def text(n):
        return f"message {n % 80}"

    old, new = (tickets(own, text=text, day=day) for own in (range(90), range(89, 100)))
    assert_told(old, shuffled(new))


def minute(n):
    return str(np.datetime64("2024-03-01T08:00") + 37 * n).replace("T", " ")


def wordy(n):
    return f"{n * 7919} is what went wrong with it"


@pytest.mark.parametrize("first", [0, 60, 89])
@pytest.mark.parametrize("change", ["{} Update: solved.".format, "Re: {}".format, lambda t: t[:20]])
def test_an_id_holds_though_every_text_has_grown_or_been_cut(first, change):
    old = tickets(range(90), id=int, text=wordy)
    assert_told(old, tickets(range(first, 125), id=int, text=lambda n: change(wordy(n))), "id")


def test_an_id_holds_where_every_text_is_rewritten_at_its_old_time():
    old = tickets(range(90), id=int, created=minute)
    assert_told(old, tickets(range(125), id=int, created=minute, text="Text {}".format), "id")
    assert_told(counted(old), counted(tickets(range(90, 180), created=minute)))


@pytest.mark.parametrize(
    ("first", "cells", "order", "change"),
    [
        (0, {}, list, "[removed]"),
        (0, {}, lambda rows: rows[::-1], "[removed]"),
        (0, {}, shuffled, "{} Still waiting."),
        (60, {"day": day}, list, "[removed]"),
        (60, {"day": day}, shuffled, "{} Still waiting."),
        (60, {"created": minute}, shuffled, "[removed]"),
    ],
)
def test_with_no_id_a_changed_text_is_still_its_row(first, cells, order, change):
    old, new = (tickets(own, text=wordy, **cells) for own in (range(90), range(first, 125)))
    for row in new[7:9]:
        row["text"] = change.format(row["text"])
    assert_told(old, order(new))


def test_a_deleted_row_is_not_taken_for_a_new_one_but_listed():
    old = tickets(range(90), text=wordy)
    new = tickets([n for n in range(125) if n not in (40, 89)], text=wordy)
    assert_told(old, new)
    assert exports(old, new).skipped(np.array(truth(old, new))).tolist() == [40, 89]


def test_in_a_sorted_list_a_new_row_does_not_replace_a_deleted_one():
    later = sorted({*range(0, 180, 2), 11, 41, 101} - {40})
    assert_told(tickets(range(0, 180, 2), text=wordy), tickets(later, text=wordy))


@pytest.mark.parametrize("when", [day, minute])
@pytest.mark.parametrize("first", [0, 60])
def test_dates_tell_the_rows_where_every_status_has_changed(first, when):
    new = tickets(range(first, 125), when=when, status="closed")
    assert_told(tickets(range(90), when=when), shuffled(new))


def test_a_tickets_messages_are_told_by_the_ticket_and_their_text():
    old = tickets(range(90), ticket_id=lambda n: n // 3)
    assert_told(old, tickets(range(60, 125), ticket_id=lambda n: n // 3, status="closed"))


def test_an_overlap_that_nothing_proves_is_asked_about():
    old, new = tickets(range(90)), shuffled(tickets(range(60, 125), status="closed"))
    with pytest.raises(CeilError, match=r"30 rows of new.csv.*--id 'text'.*--id ''"):
        exports(old, new).overlap()
    assert exports(old, new).by_id("text", trusted=True).pairing.tolist() == truth(old, new)


@pytest.mark.parametrize("seed", range(30))
def test_two_halves_of_one_survey_share_no_row(seed):
    draws = np.random.default_rng(seed)
    said = draws.zipf(draws.uniform(1.05, 1.6), 600)
    rows = tickets(range(600), text=lambda n: f"message {said[n]}")
    cut = draws.integers(100, 500)
    assert_told(rows[:cut], rows[cut:])
