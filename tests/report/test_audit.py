"""Corrected shares on the page, against the audit's own tables. The labels are generated."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pages
import pandas as pd
import pytest
import tiny
from playwright.sync_api import expect
from words import Words

from ceil import CEIL, CeilWarning

OTHER = "<b>=Praise</b>"
OWN = "These figures are ceil's own count."


@pytest.fixture(scope="module")
def contents():
    """Billing is high by phone. The audit moves some rows, and has no row from the shop."""
    random = np.random.default_rng(0)
    picks = random.integers(len(tiny.TEXTS), size=900)
    model = CEIL(5, model=Words()).fit([tiny.TEXTS[pick] for pick in picks])
    form, guessed = model.audit(300), model.assignments_["cluster_name"].to_numpy(object)
    names, truth = model.codebook_.codebook.names, guessed.copy()
    truth[(guessed == names[0]) & (random.random(900) < 0.4)] = names[1]
    truth[random.random(900) < 0.05] = OTHER
    with pytest.warns(CeilWarning, match="name no cluster"):
        model.audit(answers={row: truth[row] for row in form.index})
    by = pd.DataFrame({"channel": random.choice(["app", "phone"], 900)})
    by["plan"] = random.choice(["free", "paid"], 900)
    by.loc[(guessed == names[2]) & (random.random(900) < 0.9), "channel"] = "phone"
    by.loc[by.index.difference(form.index)[:6], "channel"] = "shop"
    dates = np.datetime64("2025-01-01") + random.integers(300, size=900)
    return replace(model.report(by=by, dates=dates).contents, editable=True)


def words(line):
    share = "<1%" if 0 < line.share < 0.005 else f"{line.share:.0%}"
    return f"{share} ({100 * line.low:.0f}–{max(line.high, 0.01):.0%})"


def largest_first(table, value=""):
    return table[table["value"] == value].sort_values("share", ascending=False, kind="stable")


def chart_texts(page, button):
    return list(ElementTree.parse(pages.downloaded(page, button).path()).getroot().itertext())


@pytest.mark.parametrize("value", ["", "phone"])
def test_the_overview_leads_with_the_corrected_shares(show, contents, value):
    audit, address = contents.counts.audited, f"by.channel={value}" * bool(value)
    for level, table in ("theme", audit.theme_shares), ("cluster", audit.shares):
        page, table = show(contents, f"{address}&level={level}"), largest_first(table, value)
        lines, expected = page.locator(".nodes li:not(.part)"), [*map(words, table.itertuples())]
        expect(lines.locator(".name")).to_have_text(table["name"].tolist())
        expect(lines.locator(".estimate")).to_have_text(expected)
        expect(lines.locator(".whisker")).to_have_count(len(table))
        counted = [f"ceil's count {own:.1%}" for own in table["counted"][table[level] >= 0]]
        expect(lines.locator("a .own")).to_contain_text(counted)
        assert lines.last.bounding_box()["y"] < page.locator(".findings").bounding_box()["y"]

        assert set(expected) <= set(chart_texts(page, "#shares-svg"))
        saved = pages.read_download(page, "#shares-csv")
        figures = saved[["corrected_share", "low", "high"]].astype(float).to_numpy()
        assert figures == pytest.approx(table[["share", "low", "high"]].round(2).to_numpy())
        assert saved["audited_rows"].astype(int).tolist() == table["audited"].tolist()
    expect(page.locator("#basis .remark")).to_have_text(audit.remarks)
    expect(page.locator("b")).to_have_count(0)
    assert "unchecked" not in page.inner_text("body")


def test_each_segment_has_its_corrected_shares_unless_no_row_of_it_is_audited(show, contents):
    page, shares = show(contents, "view=segments"), contents.counts.audited.shares
    for cluster in range(5):
        own = shares[shares["cluster"] == cluster].set_index("value")
        expected = [*map(words, own.loc[["", "phone", "app"]].itertuples())]
        expect(page.locator(f"#cluster-{cluster} .estimate")).to_have_text(expected)
    expect(page.locator("thead th").last).to_contain_text("not audited: ceil's own count")
    assert set(expected) <= set(chart_texts(page, "#segments-svg"))
    saved = pages.read_download(page, "#segments-csv")
    assert ((saved["corrected_share"] == "") == (saved["value"] == "shop")).all()
    page.click("#cluster-4 th a")
    expect(page.locator(".node .estimate")).to_have_text(expected[1:])
    expect(page.locator("#value-2")).to_contain_text("not audited")


@pytest.mark.parametrize(
    "address",
    [
        "q=parcel",
        "from=2025-03",
        "by.channel=phone&by.plan=paid",
        "by.channel=shop",
        "view=segments&by.plan=paid",
        "view=trends",
    ],
)
def test_what_the_audit_does_not_correct_is_called_ceils_own_count(show, contents, address):
    page = show(contents, address)
    expect(page.locator("#basis")).to_contain_text(OWN)
    expect(page.locator(".estimate")).to_have_count(0)
    texts = chart_texts(page, ".saves [id$=-svg]")
    assert "By ceil's own count, not corrected by the audit." in texts


def test_a_rename_keeps_the_correction_a_move_that_of_clusters_and_a_merge_none(show, contents):
    page = show(contents, "level=cluster")
    page.click("#edit-cluster-0")
    page.fill("#edit-name", "Mine")
    page.click("#edit-save")
    expect(page.locator("#cluster-0 .estimate")).to_be_visible()
    themes = [own.theme for own in contents.model.clusters]
    other = next(theme for theme in themes if theme != themes[0])
    page.click("#edit-cluster-0")
    page.fill("#edit-theme", contents.model.theme_names[other])
    page.click("#edit-save")
    expect(page.locator("#cluster-0 .estimate")).to_be_visible()
    page.click("#level-theme")
    expect(page.locator("#basis")).to_contain_text(OWN)
    page.click("#edits-undo")
    page.click("#level-cluster")
    page.click("#edit-cluster-0")
    page.select_option("#edit-merge", "1")
    page.click("#edit-save")
    expect(page.locator("#basis")).to_contain_text(OWN)
    expect(page.locator(".estimate")).to_have_count(0)
    page.click("#cluster-0")
    expect(page.locator("#quality")).to_have_count(0)


def test_a_cluster_shows_its_corrected_share_and_how_right_it_is(show, contents):
    audit, page = contents.counts.audited, show(contents, "cluster=1")
    own = audit.quality.iloc[1]
    expect(page.locator("#corrected .estimate")).to_have_text(words(audit.shares.iloc[1]))
    expect(page.locator("#status")).to_contain_text("By ceil's own count")
    facts = [f"{own.precision:.0%}", f"{own.recall:.0%}", contents.model.clusters[0].name]
    expect(page.locator("#quality strong")).to_have_text(facts)
    expect(page.locator("#quality")).to_contain_text(f"From {own.audited} audited rows")


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("borne out", "✓ borne out by the audit"),
        ("not borne out", "✗ not borne out by the audit"),
        ("too few rows", "? too few audited rows to tell"),
    ],
)
def test_a_segments_verdict_says_whether_the_audit_bears_it_out(show, contents, said, shown):
    table = contents.counts.breakdown
    table = table.assign(audit=np.where(table["verdict"] == "usual", "", said))
    page = show(replace(contents, counts=replace(contents.counts, breakdown=table)), "cluster=2")
    expect(page.locator("#found-segments .audit-verdict")).to_have_text(shown)
    page.click("#tab-segments")
    expect(page.locator("#value-0 .audit-verdict")).to_have_text(shown)
    difference = re.compile(r"phone is \d+ points \(\d+–\d+\) above app")
    expect(page.locator("#differences li")).to_have_text([difference])
    page.get_by_role("link", name="All texts").click()
    expect(page.locator("#cluster-2 .audit-verdict").first).to_have_text(shown)
    expect(page.locator("#cluster-2 td.high")).to_have_count(int(said == "borne out"))
    assert any(text.startswith(f"▲{shown[0]} ") for text in chart_texts(page, "#segments-svg"))
    assert said in set(pages.read_download(page, "#segments-csv")["audit"])


def test_corrected_shares_fit_a_phone(show, contents):
    page = show(contents)
    page.set_viewport_size({"width": 390, "height": 700})
    base = page.url
    for address in "", "cluster=1", "view=segments", "view=segments&cluster=2":
        page.goto(f"{base}{address}")
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 390, address


def test_without_an_audit_the_page_says_so_once_with_the_way_to_one(show, rows):
    for contents, command in [
        (pages.counted(rows, editable=True), ["ceil audit DIR -n 200"]),
        (pages.counted(rows), ["model.audit(200)"]),
        (pages.counted(rows, editable=True, fitted=False), []),
        (replace(pages.grouped(2)[1], editable=True), []),
    ]:
        page = show(contents)
        assert page.inner_text("body").count("ceil's own count, and unchecked") == 1
        assert page.inner_text("body").count("own count") == 1
        expect(page.locator("#basis code")).to_have_text(command)
