"""What is typed is never lost, and never runs as shortcuts."""

import pytest
from playwright.sync_api import expect
from reviewing import LATE, LOST, press, restart, saved, show, sync

from ceil.review.journal import Journal

WEATHER, SLOW, WHERE = LATE
# Its second half would name, undo, discard, learn and export.
NAME, START, REST = "Statement update", "State", "ment update"
#: After the first group is named, each key opens the dialog that gives this.
NAMINGS = {
    "n": LATE | dict.fromkeys(LOST, NAME),
    "t": LATE | {LOST[0]: NAME},
    "h r": dict.fromkeys(LATE, NAME),
}
each_dialog = pytest.mark.parametrize("keys", NAMINGS)


def finish(page, served, labels):
    page.keyboard.type(REST)
    expect(page.locator("#name")).to_have_value(NAME)
    press(page, "Enter")
    assert saved(page, served) == labels
    assert [each.do for each in Journal(served.path).decisions] == ["label", "label"]
    expect(page.locator("#naming")).to_be_hidden()


def end_round(page, served):
    served.learner.may_fit.set()
    served.learner.may_write.set()
    expect(page.locator("#last")).to_contain_text("Learnt")


@each_dialog
def test_a_name_outlasts_the_end_of_a_round(page, served, keys):
    press(page, f"Enter a {keys}")
    page.keyboard.type(f"{START}\n")
    expect(page.locator("#naming-status")).to_contain_text("while ceil is learning")
    end_round(page, served)
    expect(page.locator("#naming-status")).to_be_empty()
    finish(page, served, NAMINGS[keys])


def test_a_name_outlasts_a_round_that_another_tab_began(page, served):
    press(page, "Enter")
    page.click("#tab-labels")
    page.keyboard.type(f"n{START}")
    saved(page, served)
    press(show(page.context.new_page(), served), "a")
    end_round(page, served)
    finish(page, served, NAMINGS["n"])


@each_dialog
def test_a_name_is_for_the_texts_that_were_shown_though_the_groups_change(page, served, keys):
    press(page, f"Enter {keys}")
    page.keyboard.type(START)
    saved(page, served)
    restart(
        page, served, {"One": ["New", LOST[1], WHERE], "Two": [SLOW, WEATHER, LOST[0]]}, [[], []]
    )
    finish(page, served, NAMINGS[keys])


@each_dialog
def test_a_name_outlasts_a_reload(page, served, keys):
    press(page, f"Enter {keys}")
    page.keyboard.type(START)
    saved(page, served)
    page.reload()
    finish(page, served, NAMINGS[keys])
    page.reload()
    saved(page, served)
    expect(page.locator("#naming")).to_be_hidden()


def test_a_name_outlasts_a_lost_server(page, served):
    press(page, "Enter")
    saved(page, served)
    served.stop()
    sync(page)
    page.keyboard.type(f"n{START}\n")
    expect(page.locator("#naming-status")).to_contain_text("until saving works")
    served.start()
    sync(page)
    finish(page, served, NAMINGS["n"])


def test_a_name_that_is_begun_before_the_groups_come_reaches_its_dialog(page, served):
    press(page, "Enter")
    saved(page, served)
    held = []
    page.route("**/data", lambda route: held.append(route))
    with page.expect_request("**/data"):
        page.reload()
    page.keyboard.type(f"n{START}")
    held[0].continue_()
    expect(page.locator("#naming")).to_be_visible()
    page.unroute("**/data")
    finish(page, served, NAMINGS["n"])


@pytest.mark.parametrize("place", [(5, 700), (640, 85)], ids=["outside", "on the title"])
def test_a_name_outlasts_a_stray_click(page, served, place):
    page.keyboard.type(f"\nn{START}")
    page.mouse.click(*place)
    finish(page, served, NAMINGS["n"])


def test_a_rename_with_no_label_names_the_group(page, served):
    page.keyboard.type(f"\nr{START}")
    finish(page, served, NAMINGS["n"])


def test_a_rename_that_another_tab_has_forestalled_keeps_its_name(page, served):
    press(page, "Enter h r")
    page.keyboard.type(START)
    saved(page, served)
    other = show(page.context.new_page(), served)
    press(other, "u")
    saved(other, served)
    sync(page)
    page.keyboard.type(f"\n{REST}")
    expect(page.locator("#naming-status")).to_contain_text("Not renamed")
    expect(page.locator("#name")).to_have_value(NAME)
    assert saved(page, served) == {}


@pytest.mark.parametrize(
    ("key", "field", "value"), [("n", "name", "Late parcel"), ("/", "search", "")]
)
def test_a_held_key_does_not_type_itself_into_the_field_that_it_opens(page, key, field, value):
    for _ in range(3):
        page.keyboard.down(key)
    page.keyboard.up(key)
    expect(page.locator(f"#{field}")).to_be_focused()
    expect(page.locator(f"#{field}")).to_have_value(value)


def test_an_input_methods_enter_and_escape_leave_the_dialog_open(page, served):
    press(page, "n")
    browser = page.context.new_cdp_session(page)
    browser.send(
        "Input.imeSetComposition", {"text": "はい", "selectionStart": 2, "selectionEnd": 2}
    )
    for key, code in ("Enter", 13), ("Escape", 27):
        event = {"type": "rawKeyDown", "key": key, "windowsVirtualKeyCode": code}
        browser.send("Input.dispatchKeyEvent", event)
    browser.send("Input.insertText", {"text": "配送"})
    press(page, "Enter")
    assert saved(page, served) == dict.fromkeys(LATE, "配送")


def test_a_search_outlasts_a_round_and_a_reload(page, served):
    page.keyboard.type("\na/re")
    end_round(page, served)
    page.keyboard.type("f")
    page.reload()
    page.keyboard.type("und")
    expect(page.locator("#search")).to_have_value("refund")
    expect(page.locator("#group h2")).to_have_text("Refund")
    assert saved(page, served) == LATE


@pytest.mark.parametrize(("key", "dialog"), [("o", "#reading"), ("e", "#export")])
def test_the_other_dialogs_outlast_a_round_too(page, served, key, dialog):
    press(page, f"Enter a {key}")
    end_round(page, served)
    expect(page.locator(dialog)).to_be_visible()
