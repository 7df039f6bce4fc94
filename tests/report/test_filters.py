"""What the page says stays true under filters, searches and groups."""

import numpy as np
import pages
import pytest
from playwright.sync_api import expect


def test_the_outliers_toggle_goes_off_when_it_leaves_the_screen(page, rows):
    page.goto(f"{page.url}#cluster=2")
    page.click("#show-outliers")
    page.get_by_role("link", name="All texts").click()
    page.fill("#search", "fees")
    matches = (rows["cluster"] == 3).sum()
    expect(page.locator("#rows-csv")).to_have_text(f"Download {matches} rows")


def test_a_list_that_the_toggle_empties_says_so_and_leads_to_the_matches(page, rows):
    page.goto(f"{page.url}#view=texts&show=outliers")
    page.fill("#search", "17")
    matches = rows["text"].str.endswith(" 17").sum()
    expect(page.locator("#panel")).to_contain_text("No matching text is an outlier.")
    page.get_by_role("link", name=f"Show all {matches}").click()
    expect(page.locator("#rows-csv")).to_have_text(f"Download {matches} rows")


@pytest.fixture
def reversed_in_paid(rows):
    """Among the paid rows, passwords fall and no refund comes by phone."""
    early, phone = rows["created"] < "2025-02", rows["channel"] == "phone"
    paid = np.select(
        [rows["cluster"] == 4, rows["cluster"] == 2], [early, ~phone], rows.index % 3 == 0
    )
    return pages.counted(rows.assign(plan=np.where(paid, "paid", "free")))


def test_a_trend_has_no_badge_where_the_filtered_figures_go_the_other_way(show, reversed_in_paid):
    for plan, badges in ("free", ["▲ rising"]), ("paid", []):
        for view in "overview", "trends":
            page = show(reversed_in_paid, f"by.plan={plan}&level=cluster&view={view}")
            expect(page.locator("#cluster-4 .badge")).to_have_text(badges)


def test_a_segment_has_no_mark_where_the_filtered_figures_do_not_show_it(show, reversed_in_paid):
    page = show(reversed_in_paid, "by.plan=paid&cluster=2")
    expect(page.locator("#found-segments")).not_to_contain_text("▲ channel: phone")
    for address, marks in ("by.plan=free", 1), ("by.plan=paid", 0), ("by.channel=phone", 0):
        page = show(reversed_in_paid, f"{address}&view=segments")
        expect(page.locator("#cluster-2 td.high")).to_have_count(marks)


@pytest.mark.parametrize("most_rows", [100_000, 50])
def test_weeks_can_be_filtered_by_whole_months(show, rows, most_rows, monkeypatch):
    monkeypatch.setattr("ceil.report.page.MOST_ROWS", most_rows)
    rows = rows.query("cluster >= 0 and '2025-02-10' <= created < '2025-06-20'").reset_index()
    page = show(pages.contents(rows, date="created"), "view=trends")
    page.select_option("#filter-from", label="Mar 2025")
    page.select_option("#filter-to", label="Apr 2025")
    page.reload()
    kept = rows.query("'2025-03' <= created < '2025-05'")
    expect(page.locator("#status strong")).to_have_text(f"{len(kept)} texts")
    assert pages.read_download(page, "#trends-csv")["count"].astype(int).sum() == len(kept)
    expect(page.locator("#panel")).to_contain_text("cuts the first and the last week short")
    page.select_option("#filter-from", label="14 Apr 2025")
    kept = kept.query("created >= '2025-04-14'")
    expect(page.locator("#status strong")).to_have_text(f"{len(kept)} texts")


def test_a_search_leads_to_the_matches_in_other_groups(show):
    rows, contents = pages.grouped(3)
    matches = rows["shop"][rows["text"].str.contains("Refund")].value_counts()
    page = show(contents, "group=shop 1&q=refund&view=texts")
    others = page.locator("#other-groups")
    expect(others).to_contain_text(f"{matches.drop('shop 1').sum()} more in other groups")
    others.get_by_role("link", name="shop 2").click()
    expect(page.locator("#status strong")).to_have_text(f"{matches['shop 2']} matching texts")


@pytest.mark.parametrize("level", ["theme", "cluster", "subcluster"])
def test_a_link_without_the_group_opens_that_group_and_stays_in_it(show, level):
    rows, contents = pages.grouped(3)
    shop = rows["shop"].value_counts().index[-1]
    row = rows[(rows["shop"] == shop) & (rows["cluster"] % 5 == 0)].iloc[0]
    number = contents.model.clusters[row["cluster"]].theme if level == "theme" else row[level]
    page = show(contents, f"{level}={number}")
    expect(page.locator(".notice")).to_have_count(0)
    page.locator(".crumbs a").first.click()
    expect(page.locator("#filter-group")).to_have_value(f"={shop}")
