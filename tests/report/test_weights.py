"""Weighted shares on the page, against pandas."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pages
import pandas as pd
import pytest
from playwright.sync_api import expect

from ceil.counting import Counts, Tally, given_weights


@pytest.fixture(scope="module")
def surveyed(rows):
    """Card fees weigh most, and some rows nothing."""
    weights = np.random.default_rng(0).lognormal(size=len(rows)) * (rows.index % 11 > 0)
    return rows.assign(raked=weights * np.where(rows["cluster"] == 3, 4, 1))


def weighted(rows):
    own = pages.counted(rows, editable=True)
    tally = Tally.assigned(own.model, own.corpus, own.found)
    weights = given_weights(rows["raked"], len(rows))
    return replace(own, counts=Counts.of(tally, own.counts.segments, own.counts.periods, weights))


def assert_weighted(saved, kept, by=None, matches=True):
    """A saved table's shares are those of the weights, and its counts those of the rows."""
    assert len(saved)
    for line in saved.to_dict("records"):
        base = kept[kept[by[0]] == line[by[1]]] if by else kept
        own = base[(base["cluster"] == int(line["number"])) & matches]
        assert int(line["count"]) == len(own)
        share = own["raked"].sum() / base["raked"].sum()
        assert float(line["share"]) == pytest.approx(share, abs=1e-5)


@pytest.mark.parametrize("most_rows", [100_000, 100])
def test_every_share_is_weighted_under_every_filter(show, surveyed, most_rows, monkeypatch):
    monkeypatch.setattr("ceil.report.page.MOST_ROWS", most_rows)
    placed = surveyed.query("cluster >= 0").replace({"channel": {"": "(blank)"}})
    placed["month"] = placed["created"].str[:7]
    page = show(weighted(surveyed))
    base = page.url
    for address, kept in [
        ("", placed),
        ("by.plan=paid&from=2025-03", placed.query("plan == 'paid' and month >= '2025-03'")),
    ]:
        page.goto(f"{base}{address}&level=cluster")
        assert_weighted(pages.read_download(page, "#shares-csv"), kept)
        fees = kept["raked"][kept["cluster"] == 3].sum() / kept["raked"].sum()
        expect(page.locator(".node").first.locator(".share")).to_have_text(f"{fees:.1%}")
        page.click("#tab-segments")
        assert_weighted(pages.read_download(page, "#segments-csv"), kept, ("channel", "value"))
        page.click("#tab-trends")
        assert_weighted(pages.read_download(page, "#trends-csv"), kept, ("month", "month"))


def test_a_search_the_findings_and_the_edits_are_weighted(show, surveyed):
    contents, placed = weighted(surveyed), surveyed.query("cluster >= 0")
    page = show(contents, "q=days&level=cluster")
    matches = placed["text"].str.startswith("Days")
    assert_weighted(pages.read_download(page, "#shares-csv"), placed, matches=matches)

    page = show(contents, "cluster=4")
    trend = contents.counts.trends.iloc[4]
    words = f"→ {trend.share_after:.1%} since"
    expect(page.locator("#found-trends")).to_contain_text(words)
    page.click("#edit")
    page.fill("#edit-name", "Signing in")
    page.click("#edit-save")
    saved = pages.read_download(page, "#edits-download")
    assert_weighted(saved.rename(columns={"cluster": "number", "size": "count"}), placed)

    refunds = placed["raked"] * (placed["cluster"] == 2)
    sums = pd.DataFrame({"own": refunds, "all": placed["raked"]})
    sums = sums.groupby(placed["channel"] == "phone").sum()
    elsewhere, phone = sums["own"] / sums["all"]
    card = show(contents, "cluster=2").locator("#found-segments")
    expect(card).to_contain_text(f"{phone:.1%} vs {elsewhere:.1%} elsewhere")


def test_the_page_names_the_weights_once_and_so_does_what_leaves_it(show, surveyed):
    page = show(weighted(surveyed))
    assert page.inner_text("body").count("raked") == 1
    chart = ElementTree.parse(pages.downloaded(page, "#shares-svg").path()).getroot()
    assert "weighted by “raked”" in "".join(chart.itertext())
    assert set(pages.read_download(page, "#shares-csv")["share_weighted_by"]) == {"raked"}


def test_a_value_whose_rows_weigh_nothing_has_counts_and_no_shares(show, surveyed):
    rows = surveyed.assign(raked=surveyed["raked"] * (surveyed["plan"] == "free"))
    page = show(weighted(rows), "by.plan=paid&level=cluster")
    expect(page.locator(".node .share")).to_have_text(["–"] * 5)
    for view, chart in ("overview", "shares"), ("segments", "segments"), ("trends", "trends"):
        page.click(f"#tab-{view}")
        assert "NaN" not in page.inner_html("main")
        assert "NaN" not in pages.downloaded(page, f"#{chart}-svg").path().read_text("utf-8")
