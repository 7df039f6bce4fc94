"""The page loses no decision, text or place, and says nothing that is untrue."""

import re

import pandas as pd
import pytest
import tiny
from playwright.sync_api import expect
from reviewing import LATE, LOST, ceil, press, restart, saved, show, sync

from ceil.review.journal import Journal

WEATHER, SLOW, WHERE = LATE
TWO = {"Late": list(LATE), "Lost": LOST}, [[1], [0]]


def name(page, key, label):
    press(page, key)
    page.keyboard.type(f"{label}\n")


def stop_polling(page):
    page.evaluate(
        "keepInSync = window.onfocus = () => {}; exchanging.then(() => clearTimeout(nextPoll))"
    )


def leave_waiting(page, served, label):
    """In a tab that is then closed, name the first group just as the server goes."""
    other = show(page.context.new_page(), served)
    stop_polling(page)
    stop_polling(other)
    served.stop()
    name(other, "n", label)
    expect(other.locator("#saved")).to_have_text("1 decision not saved")
    other.close()
    served.start()


def test_a_decision_that_waited_in_a_closed_tab_gives_way_to_a_later_one(page, served):
    leave_waiting(page, served, "Older")
    press(page, "j")
    name(page, "t", "Newer")
    saved(page, served)
    page.reload()
    assert saved(page, served) == {WEATHER: "Older", SLOW: "Newer", WHERE: "Older"}


def test_a_decision_from_another_browser_is_told_that_it_came_too_late(page, served):
    other = show(page.context.browser.new_page(), served)
    stop_polling(other)
    other.route("**/sync", lambda route: route.abort())
    name(other, "n", "Older")
    name(page, "t", "Newer")
    saved(page, served)
    other.unroute("**/sync")
    sync(other)
    assert saved(other, served) == {WEATHER: "Newer", SLOW: "Older", WHERE: "Older"}
    expect(other.locator("#last")).to_contain_text("1 kept what was decided after it")
    expect(other.locator("#summary")).to_contain_text("2 labels")
    other.close()


def test_an_open_tab_saves_what_a_closed_one_left_waiting(page, served):
    leave_waiting(page, served, "Waited")
    sync(page)
    assert saved(page, served) == dict.fromkeys(LATE, "Waited")


def test_a_new_decision_wins_over_one_from_a_clock_that_is_ahead(page, served):
    served.path.write_text(
        '{"format": "ceil-review", "version": 1}\n'
        f'{{"id":"a","at":"2999-01-01T00:00:00Z","do":"stray","texts":["{WEATHER}"]}}\n'
    )
    sync(page)
    name(page, "t", "Chat")
    assert saved(page, served) == {WEATHER: "Chat"}


def test_strays_and_texts_named_alone_reach_the_review_of_the_export(
    page, served, out, cluster, start
):
    def review(folder):
        served.stop()
        served.serve(start(folder))
        page.reload()
        expect(page.locator("#saved")).to_have_text("Saved")

    review(out)
    press(page, "x j")
    stray, odd = page.locator("#texts .text").all_inner_texts()[:2]
    name(page, "t", "Odd")
    expect(page.locator("#saved")).to_have_text("Saved")
    ceil("review", out, "--export", "labelled.csv")
    cluster("labelled.csv", "next", "--labels", "reviewed_label")
    review("next")
    expect(page.locator("#summary")).to_contain_text("1 label · 1 thrown out")
    for text in odd, stray:
        page.evaluate("(text) => visit(groupOfText[indexOfText.get(text)])", text)
        assert text != odd or "Odd" not in page.locator("#choices .name").all_inner_texts()
        press(page, "Enter")
    expect(page.locator("#saved")).to_have_text("Saved")
    ceil("review", "next", "--export", "again.parquet")
    rows = pd.read_parquet("again.parquet").set_index("text")
    assert rows.index[rows["reviewed_as"] == "stray"].tolist() == [stray]
    assert rows.index[rows["reviewed_label"] == "Odd"].tolist() == [odd]


def test_an_odd_text_in_a_group_of_its_own_does_not_lead_its_neighbours(page, served):
    restart(page, served, {"Weather": [WEATHER], "Late": [SLOW, WHERE]}, [[1], [0]])
    press(page, "h")
    name(page, "t", "Chat")
    press(page, "g Enter")
    assert saved(page, served) == {WEATHER: "Chat", SLOW: "Late", WHERE: "Late"}


@pytest.mark.parametrize("given", [False, True])
def test_a_stray_is_put_back_under_its_labels_new_name(page, served, given):
    if given:
        restart(page, served, *TWO, dict.fromkeys([WEATHER, SLOW], "Old"))
    else:
        for _ in range(2):
            name(page, "t", "Old")
            press(page, "j")
    press(page, "Home x j")
    name(page, "r", "New")
    name(page, "r", "Newest")
    press(page, "k x")
    assert saved(page, served) == {WEATHER: "Newest", SLOW: "Newest"}


@pytest.mark.parametrize(
    ("keys", "label", "said"),
    [
        ("r z Enter", "Mine", "labelled “Mine”"),
        ("r ArrowDown Enter", "Lost parcel", "Not renamed: another tab has just merged"),
        ("c", None, "Not renamed: another tab has just taken"),
    ],
)
def test_a_rename_after_another_tabs_holds_or_says_why_not(page, served, keys, label, said):
    press(page, "Enter 2 h h r")
    saved(page, served)
    other = show(page.context.new_page(), served)
    press(other, f"h h {keys}")
    saved(other, served)
    sync(page)
    page.keyboard.type("Mine\n")
    assert saved(page, served).get(SLOW) == label
    expect(page.locator("#last")).to_contain_text(said)


def test_undo_says_that_a_label_from_the_input_stays(page, served):
    press(page, "Enter")
    saved(page, served)
    restart(page, served, *TWO, LATE)  # As after clustering the export into the same folder.
    press(page, "u")
    expect(page.locator("#last")).to_contain_text("Still 4 texts labelled “Late parcel”: that came")
    press(page, "u")
    expect(page.locator("#last")).to_contain_text("came with the input")
    press(page, "c")
    expect(page.locator("#summary")).to_contain_text("0 labels")


def test_page_and_export_agree_on_rows_that_came_with_different_labels(page, served):
    restart(page, served, *TWO, ["Chat", "One", None, None, None, "Other", "No text"])
    expect(page.locator("#texts li", has_text=SLOW)).to_contain_text("came as “One”, “Other”")
    name(page, "r", "Talk")
    expect(page.locator("#summary")).to_contain_text("1 of 6 texts labelled · 1 label")
    with page.expect_download() as download:
        press(page, "e Enter")
    assert pd.read_csv(download.value.path())["reviewed_label"].dropna().tolist() == ["Talk"]


def test_a_round_with_no_new_decisions_exports_its_rows(page, served, out, cluster, start):
    labels = pd.DataFrame({"text": tiny.TEXTS, "reviewed_label": ["Bills"] * 5 + [None] * 55})
    labels.to_csv("labelled.csv", index=False)
    cluster("labelled.csv", "next", "--labels", "reviewed_label")
    ceil("review", "next", "--export", "again.csv")
    served.stop()
    served.serve(start("next"))
    sync(page)
    with page.expect_download() as download:
        press(page, "e Enter")
    for path in "again.csv", download.value.path():
        assert pd.read_csv(path)["reviewed_label"].count() == 5


@pytest.mark.parametrize(
    ("width", "height", "least"), [(900, 500, 7), (700, 450, 4), (390, 700, 5)]
)
def test_a_small_window_shows_several_texts(page, served, width, height, least):
    groups = {f"G{n}": [f"Order {n}.{i}" for i in range(20)] for n in range(6)}
    restart(page, served, groups, [list(range(5))] * 6)
    press(page, "d u")  # The line that tells what was done is there too.
    for number in range(5):
        name(page, "n", f"Label {number}")
    page.set_viewport_size({"width": width, "height": height})
    in_view = """(items) => items.filter((item) => {
        const { left, bottom } = item.getBoundingClientRect();
        return item.contains(document.elementFromPoint(left + 20, bottom - 3));
    }).length"""
    assert page.locator("#texts li").evaluate_all(in_view) >= least
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_a_long_text_can_be_read_to_its_end_and_hides_no_other(page, served):
    long = "word " * 3000 + "\nThe end"
    restart(page, served, {"Long": [long, "Short"]}, [[]])
    expect(page.locator("#texts li", has_text="Short")).to_be_in_viewport(ratio=1)
    expect(page.locator("#texts .read:visible")).to_have_count(1)
    page.locator("#texts .read:visible").click()
    assert page.locator("#whole-text").text_content() == long
    press(page, "End")
    box = page.locator("#whole-text").element_handle()
    page.wait_for_function(
        "(box) => box.scrollTop + box.clientHeight + 1 >= box.scrollHeight", arg=box
    )
    press(page, "Escape j o")
    expect(page.locator("#whole-text")).to_have_text("Short")


@pytest.mark.parametrize("typed", ["refundzz", "refund", "zz"])
def test_a_search_that_is_given_up_leaves_the_place(page, typed):
    press(page, "l j /")
    page.keyboard.type(typed)
    if typed.endswith("zz"):
        expect(page.locator("#group h2")).to_have_text("Lost parcel")
    press(page, "Escape")
    expect(page.locator("#texts [aria-selected]")).to_contain_text(LOST[1])
    page.keyboard.type("/refund\n")
    press(page, "Escape")
    expect(page.locator("#group h2")).to_have_text("Refund")


def test_a_double_click_is_one_click_but_for_moving(page, served):
    def twice(words):
        page.locator("#keys button", has_text=re.compile(f" {words}$")).dblclick()

    page.locator("#texts li").first.get_by_text("Throw out").dblclick()
    expect(page.locator("#summary")).to_contain_text("1 thrown out")
    twice("Throw out")
    twice("Undo")
    twice("Name")
    page.locator("#names li").first.dblclick()
    twice("Export")
    expect(page.locator("#export")).to_be_visible()
    press(page, "Escape")
    twice("Group")
    expect(page.locator("#group h2")).to_have_text("<b>Markup</b>")
    saved(page, served)
    assert [d.do for d in Journal(served.path).decisions] == ["stray", "clear", "undo", "label"]
