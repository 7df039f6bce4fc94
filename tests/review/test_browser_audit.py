"""The audit's page, by keyboard."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect
from reviewing import INPUT, ceil, press, show, sync

from ceil.review.audit_file import AuditFile

MARKUP = '<img src=x onerror="window.ran=1">'
NAMES = ["Parcels", "Bills", "Covid 19"]


@pytest.fixture
def tab(browser):
    tab, errors = browser.new_page(), []
    tab.on("pageerror", lambda error: errors.append(error))
    yield tab
    tab.close()
    assert errors == []


@pytest.fixture
def named(cluster, tmp_path, monkeypatch):
    """Weighted results, with markup in each text and definition."""
    monkeypatch.chdir(tmp_path)
    rows = INPUT[:60].assign(text=INPUT["text"] + " <b>a</b>", w=[1, 2, 3] * 20)
    rows.to_csv("in.csv", index=False)
    cluster("in.csv", "out", "--text", "text", "--weight", "w")
    table = pd.read_csv("out/clusters.csv").assign(name=NAMES, definition=MARKUP)
    table.to_csv("out/clusters.csv", index=False)
    ceil("apply", "out")
    return Path("out")


def type_each(tab, *answers):
    for keys in answers:
        tab.keyboard.type(keys)
        expect(tab.locator("#saved")).to_have_text("Saved")


def labels(served):
    return {own.row: own.label for own in AuditFile(served.path).answers}


def test_the_page_and_a_file_give_the_same_shares(named, auditing, tab):
    by_file = shutil.copytree(named, "by_file")
    with auditing(named) as served:
        type_each(show(tab, served), "1", "2", "par\n", "-", "0", "covid 19\n")
        type_each(tab, "Apps\n\n", "ls2", "ap\n", "3")
        expect(tab.locator(".share")).to_have_count(0)
        press(tab, "ArrowLeft ArrowLeft")
        expect(tab.locator("#place")).to_have_text("Random row 9 is labelled Apps")
        type_each(tab, "1", f" {MARKUP}x\n\n")
        expect(tab.locator("#status")).to_contain_text("weighted by w")
        expect(tab.locator(".share")).to_have_count(5)
        expect(tab.locator("#text")).to_contain_text("<b>a</b>")
        assert tab.locator("img, #text b").count() == 0
        given = labels(served)
        assert list(given.values()) == [
            *("Bills", "Covid 19", "Parcels", "", "No answer", "Covid 19"),
            *("Apps", "Parcels", "Bills", "Parcels", f"{MARKUP}x"),
        ]
        press(tab, "Control+Enter")
        expect(tab.locator("#saved")).to_have_text("Finished")

    labelled = {"row": list(given), "label": [label or "-" for label in given.values()]}
    pd.DataFrame(labelled).to_csv("labelled.csv", index=False)
    ceil("audit", by_file, "--answers", "labelled.csv")
    assert (named / "shares.csv").read_text() == Path(by_file, "shares.csv").read_text()


def test_a_slip_gives_no_label(named, auditing, tab):
    with auditing(named) as served:
        press(show(tab, served), "Enter ArrowRight q q Enter Escape 9 Escape")
        tab.keyboard.down("1")
        tab.keyboard.down("1")
        tab.keyboard.up("1")
        type_each(tab, "")
        tab.locator("#codes li").nth(1).dblclick()
        type_each(tab, "")
        assert list(labels(served).values()) == ["Bills", "Covid 19"]


def test_labels_wait_for_a_server_that_has_stopped(named, auditing, tab):
    with auditing(named) as served:
        type_each(show(tab, served), "1")
    press(tab, "2 3")
    expect(tab.locator("#saved")).to_have_text("Not saved: 2 labels")
    expect(tab.locator("#alert")).to_contain_text("ceil review --audit")
    press(tab, "b i")
    text = tab.locator("#text").text_content()
    with auditing(named, served.address) as served:
        sync(tab)
        expect(tab.locator("#text")).to_have_text(text)
        type_each(tab, "\n")
    assert list(labels(served).values()) == ["Bills", "Covid 19", "Parcels", "Bills"]
