"""The review in a real browser."""

import csv
import os
import random

import pytest
from playwright.sync_api import expect
from reviewing import LATE, LOST, press, restart, saved, show, sync

from ceil.review.journal import UNDECIDED, Journal


def test_review_by_keyboard_reload_and_export(page, served):
    press(page, "x n")
    page.keyboard.type("  Slow   delivery\n")
    expect(page.locator(".choice").first).to_contain_text("Slow deliveryMerge with 3 texts")
    press(page, "Enter Enter u")
    expect(page.locator("#group h2")).to_have_text("Refund")
    saved(page, served)

    page.reload()
    expect(page.locator("#summary")).to_have_text("5 of 10 texts labelled · 1 label · 1 thrown out")
    expect(page.locator("#group h2")).to_have_text("Refund")
    press(page, "y u n")
    page.keyboard.type("=SUM(A1)\n")
    with page.expect_download() as download:
        press(page, "e Enter")
    with download.value.path().open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.reader(stream))
    assert rows[:2] == [
        ["id", "text", "reviewed_label", "reviewed_as"],
        ["000", "Nice weather", "", "stray"],
    ]
    assert rows[6] == ["005", "'=1+1", "'=SUM(A1)", ""]
    slow, formula = "Slow delivery", "'=SUM(A1)"
    assert [row[2] for row in rows[2:]] == [*[slow] * 4, formula, formula, "", "", slow, ""]


def test_review_by_mouse(page, served):
    page.locator("#texts li").nth(2).hover()
    page.locator("#texts li").nth(2).get_by_text("Throw out").click()
    page.locator(".choice", has_text="Late parcel").click()
    page.locator(".entry", has_text="Refund").click()
    page.get_by_role("button", name="N Name").click()
    page.locator("#names li", has_text="Late parcel").click()
    assert len(saved(page, served)) == 4
    page.get_by_role("button", name="Undo").click()
    assert saved(page, served).keys() == {"Nice weather", "My parcel is late"}
    press(page, "Enter")  # Accepts, and does not press Undo again.
    assert saved(page, served)["=1+1"] == "Refund"


def test_labels_are_renamed_and_merged_but_keep_a_text_named_alone(page, served):
    press(page, "t")
    page.keyboard.type("Chat\n")
    press(page, "n Enter 2 ArrowLeft r ArrowDown Enter")
    late = LATE | {"Nice weather": "Chat"}
    assert saved(page, served) == late | dict.fromkeys(LOST, "Late parcel")
    press(page, "r")
    page.keyboard.type("late PARCEL\n")
    assert set(saved(page, served).values()) == {"Chat", "late PARCEL"}
    press(page, "c")
    assert saved(page, served).keys() == LATE.keys()


def test_a_held_key_labels_one_group(page, served):
    for _ in range(3):
        page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    assert saved(page, served) == LATE


def test_a_double_click_decides_one_group(page, served):
    page.locator(".choice").first.dblclick()
    assert saved(page, served) == LATE
    page.get_by_role("button", name="Discard group").dblclick()
    expect(page.locator("#status")).to_have_text("2 of 4 groups done")


def test_a_text_is_put_back_under_its_own_label_or_its_groups(page, served):
    restart(page, served, {"Late": list(LATE), "Lost": LOST}, [[1], [0]], {LOST[0]: "Given"})
    weather, late, where = LATE
    press(page, "t")
    page.keyboard.type("Chat\n")
    press(page, "j x j x x")
    assert saved(page, served) == {weather: "Chat"}
    press(page, "2 x x x x h x x j x")
    assert saved(page, served) == {weather: "Chat", late: "Late", where: "Late", LOST[0]: "Given"}


def test_a_text_named_alone_lends_its_group_no_label_and_can_be_renamed(page, served):
    press(page, "t")
    page.keyboard.type("Straße\n")
    press(page, "r")
    page.keyboard.type("Große\n")
    press(page, "d t")
    page.keyboard.type("GROSSE\n")
    assert saved(page, served) == dict.fromkeys(["Nice weather", LOST[0]], "Große")
    press(page, "r")
    page.keyboard.type("Chat\n")
    page.reload()
    expect(page.locator(".entry.out .name")).to_have_text(["Late parcel"])
    assert page.evaluate("summaries.map(({ label }) => label)") == [None] * 4


def test_discarding_a_finished_group_throws_out_all_its_labels(page, served):
    restart(page, served, {"Lost": LOST}, [[]], dict(zip(LOST, "AB", strict=True)))
    press(page, "d")
    expect(page.locator("#summary")).to_contain_text("0 labels · 3 thrown out")


def test_renaming_reaches_texts_that_this_run_lacks(page, served):
    press(page, "Enter")
    saved(page, served)
    restart(page, served, {"Some": list(LATE)[1:]}, [[]])
    press(page, "r")
    page.keyboard.type("Slow\n")
    assert saved(page, served) == dict.fromkeys(LATE, "Slow")


def test_letter_keys_work_on_a_russian_layout(page):
    page.dispatch_event("#texts", "keydown", {"key": "\u0447", "code": "KeyX"})
    expect(page.locator("#summary")).to_contain_text("1 thrown out")


def test_the_list_follows_a_search_and_no_match_decides_nothing(page, served):
    groups = {"A": ["old"], "B": ["old new"], "C": ["new"], "D": ["new old"]}
    restart(page, served, groups, [[]] * 4)
    page.fill("#search", "old")
    page.fill("#search", "new")
    expect(page.locator(".entry .name")).to_have_text(["B", "C", "D"])
    page.keyboard.type("er\n\n")
    assert saved(page, served) == {}


def test_search_finds_groups_and_its_letters_decide_nothing(page, served):
    page.keyboard.type("/CAFE refund\n")
    expect(page.locator(".entry .name")).to_have_text(["Refund"])
    expect(page.locator("#texts [aria-selected]")).to_contain_text("café")
    assert not served.path.exists()
    press(page, "Escape")
    expect(page.locator(".entry")).to_have_count(4)


@pytest.mark.parametrize(
    ("query", "found"), [("ate", []), ("lat", ["Late parcel"]), ("“never came”", ["Lost parcel"])]
)
def test_search_goes_by_words_and_phrases(page, query, found):
    page.fill("#search", query)
    expect(page.locator(".entry .name")).to_have_text(found)


def test_texts_and_names_stay_text(page):
    press(page, "d d d Enter r")
    expect(page.locator("#texts .text").first).to_have_text('<img src=x onerror="window.ran=1">')
    expect(page.locator("#naming-title")).to_contain_text("<b>Markup</b>")
    expect(page.locator("h1")).to_have_text("<i>out<i>")
    expect(page.locator("img, b, i")).to_have_count(0)


def test_two_tabs_keep_and_see_each_others_decisions(page, served):
    other = show(page.context.new_page(), served)
    press(page, "Enter")
    press(other, "ArrowRight ArrowRight Enter")
    for tab in page, other:
        expect(tab.locator("#status")).to_have_text("2 of 4 groups done")
    assert set(saved(page, served).values()) == {"Late parcel", "Refund"}


@pytest.mark.parametrize("tab_closed", [False, True])
def test_a_decision_made_as_the_server_goes_is_saved_later(page, served, tab_closed):
    if tab_closed:
        page = show(page.context.new_page(), served)
    page.evaluate("keepInSync = () => {}; exchanging = new Promise((go) => (window.go = go)); 0")
    served.stop()
    press(page, "Enter")
    expect(page.locator("#saved")).to_have_text("Saving…")
    page.evaluate("go()")
    expect(page.locator("#saved")).to_have_text("1 decision not saved")
    expect(page.locator("#alert")).to_contain_text("does not answer")
    press(page, "Enter")
    if tab_closed:
        page.close()
    # Meanwhile a new run has put the texts in other groups and another order.
    served.start({"First": [*LOST, "Nice weather"], "Second": list(LATE)[1:]}, [[1], [0]])
    if tab_closed:
        page = show(page.context.new_page(), served)
    sync(page)
    assert saved(page, served) == LATE
    expect(page.locator(".entry .name")).to_have_text(["First", "Late parcel"])
    assert page.evaluate("localStorage.length") == 0


def test_a_file_that_cannot_be_written_is_said_and_tried_again(page, served, monkeypatch):
    def full(file):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        press(page, "Enter")
        expect(page.locator("#alert")).to_contain_text("No space left")
        expect(page.locator("#saved")).to_have_text("1 decision not saved")
    served.outdated = True
    sync(page)
    assert saved(page, served) == LATE
    expect(page.locator("#alert")).to_contain_text("has changed this folder")


def test_a_long_group_is_shown_in_parts_and_labelled_whole(page, served):
    orders = [f"Order {number}" for number in range(203)]
    restart(page, served, {"Orders": orders}, [[]])
    press(page, "End")
    expect(page.locator("#texts .text")).to_have_text(orders[200:])
    press(page, "x Enter")
    assert saved(page, served).keys() == set(orders[:-1])
    expect(page.locator("#last")).to_contain_text("Every group is done")


def test_the_page_shows_what_is_exported_after_any_keys(page, served):
    orders = [f"Order {number}" for number in range(4)]
    restart(
        page,
        served,
        {"Late": list(LATE), "Orders": orders, "Lost": LOST},
        [[1], [2], [0]],
        {LOST[0]: "Own"},
    )
    keys = ["Enter", "2", "3", "x", "x", "j", "End", "h", "l", "d", "c", "u", "u", "y", "g"]
    keys += ["t z Enter", "t y Enter", "n z Enter"]
    rng = random.Random(0)
    for _ in range(4):
        press(page, " ".join(rng.choices(keys, k=20)))
        saved(page, served)
        shown = page.evaluate("verdicts.map((verdict) => (isLabel(verdict) ? verdict : null))")
        verdicts = served.rows.verdicts(Journal(served.path).decisions)
        assert served.rows.labels(verdicts)[:-2] == shown
        marks = (
            "verdicts.map((own, text) => own === STRAY ? 'stray' : alone[text] ? 'alone' : null)"
        )
        assert [verdicts.get(text, UNDECIDED).mark for text in served.rows.texts[:-2]] == (
            page.evaluate(marks)
        )
    assert {d.do for d in Journal(served.path).decisions} == {"label", "stray", "clear", "undo"}
