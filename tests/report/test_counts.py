"""What the page counts, against pandas."""

from dataclasses import replace

import pages
import pandas as pd
import pytest
from playwright.sync_api import expect

from ceil.cli.outputs import print_summary

FILTERS = {
    "": "cluster >= 0",
    "by.channel=phone": "channel == 'phone'",
    "by.channel=(blank)&by.plan=paid": "channel == '(blank)' and plan == 'paid'",
    "from=2025-03&to=2025-08&by.plan=free": "'2025-03' <= month <= '2025-08' and plan == 'free'",
    "to=2025-02": "'' < month <= '2025-02'",
}


def placed(rows):
    return rows[rows["cluster"] >= 0].assign(
        theme=lambda own: pages.THEME_OF[own["cluster"]],
        month=lambda own: own["created"].fillna("").str[:7],
        channel=lambda own: own["channel"].replace("", "(blank)"),
    )


def visit(page, address):
    page.goto(f"{page.url.partition('#')[0]}#{address}")


def lines(page, selector, cells):
    """By each line's number, the texts of its cells."""
    script = """([selector, cells]) => [...document.querySelectorAll(selector)].map((line) =>
        [line.id, [...line.querySelectorAll(cells)].map((cell) => cell.textContent)])"""
    return {int(id.split("-")[1]): own for id, own in page.evaluate(script, [selector, cells])}


def is_share(shown, share):
    return abs(float(shown.strip("▲▼ %")) - 100 * share) <= 0.0501


@pytest.mark.parametrize("most_rows", [100_000, 100])
def test_counts_equal_a_crosstab_under_every_filter(show, rows, most_rows, monkeypatch):
    monkeypatch.setattr("ceil.report.page.MOST_ROWS", most_rows)
    page = show(pages.counted(rows))
    assert page.evaluate("() => nHeld") == min(most_rows, len(rows) - 2)
    for address, query in FILTERS.items():
        kept = placed(rows).query(query)
        for level in "theme", "cluster":
            visit(page, f"{address}&level={level}")
            shown = lines(page, f".node[id^={level}]", ".count, .share")
            sizes = kept[level].value_counts()
            assert shown.keys() == set(sizes.index)
            for number, count in sizes.items():
                assert shown[number][0] == str(count)
                assert is_share(shown[number][1], count / len(kept))
        expect(page.locator("#status strong")).to_have_text(f"{len(kept)} texts")

        visit(page, f"{address}&view=segments")
        values = page.locator("thead bdi").all_text_contents()[1:]
        table = pd.crosstab(kept["cluster"], kept["channel"])
        assert sorted(values) == sorted(table)
        counts, shares = (lines(page, "tbody tr", f"td a {own}") for own in (".count", ".share"))
        for number, own in table[values].iterrows():
            assert counts[number] == list(map(str, own))
            assert all(map(is_share, shares[number], own / table[values].sum()))

        visit(page, f"{address}&view=trends")
        saved = pages.read_download(page, "#trends-csv").astype({"number": int, "count": int})
        dated = kept[kept["month"] != ""]
        table = pd.crosstab(dated["cluster"], dated["month"])
        found = saved.pivot(index="number", columns="month", values="count")
        assert found.to_numpy().sum() == len(dated)
        assert (
            found.loc[table.index, table.columns].to_numpy().tolist() == table.to_numpy().tolist()
        )


def test_the_head_counts_as_the_terminal_does(show, rows, capsys):
    rows = rows.copy()
    rows.loc[10:12, ["text", "cluster", "subcluster", "outlier"]] = ["n/a", -1, -1, True]
    contents = pages.contents(rows)
    found = contents.found.assign(theme=pages.THEME_OF[contents.found["cluster"]])
    print_summary(contents.model, found)
    head, rest = (
        "895 texts in 5 clusters, under 3 themes",
        "2 rows with no text, 3 rows with no answer",
    )
    printed = capsys.readouterr().out
    assert printed.startswith(head)
    assert rest in printed
    expect(show(contents).locator("#summary")).to_have_text(f"{head}. Not counted: {rest}")


def test_a_search_counts_its_matches_as_shares_of_the_filtered_rows(page, rows):
    visit(page, "q=parcel&by.plan=paid&level=cluster")
    paid = placed(rows).query("plan == 'paid'")
    count = paid["text"].str.contains("parcel").sum()
    shown = lines(page, ".node", ".count, .share")
    assert list(shown) == [1]
    assert shown[1][0] == str(count)
    assert is_share(shown[1][1], count / len(paid))


def test_the_page_opens_on_what_rises_what_differs_and_the_outliers(page, rows):
    own = placed(rows)
    trend = pages.counted(rows).counts.trends.iloc[4]
    rising = page.locator("#found-trends li").first
    expect(rising).to_contain_text("Password▲ rising")
    expect(rising).to_contain_text(f"{trend.share_before:.1%} → {trend.share_after:.1%}")
    shares = (own["cluster"] == 2).groupby(own["channel"] == "phone").mean()
    expect(page.locator("#found-segments li").first).to_have_text(
        f"Refund▲ channel: phone {shares[True]:.1%} vs {shares[False]:.1%} elsewhere"
    )
    page.get_by_role("link", name=f"{rows['outlier'].sum()} outliers", exact=True).click()
    assert pages.read_download(page, "#rows-csv")["ticket"].tolist() == (
        rows["ticket"][rows["outlier"]].tolist()
    )


def test_a_filter_recounts_the_findings_and_says_what_was_tested(page, rows):
    page.select_option("#filter-by\\.plan", label="paid")
    since = pages.counted(rows).counts.trends["since"][4]
    own = placed(rows).query("plan == 'paid' and month != ''")
    before, after = (own["cluster"] == 4).groupby(own["created"] >= since).mean()
    expect(page.locator("#found-trends li").first).to_contain_text(f"{before:.1%} → {after:.1%}")
    expect(page.locator(".tested")).to_contain_text("test of all rows")
    page.select_option("#filter-to", label="Jan 2025")
    expect(page.locator("#found-trends li")).to_have_count(0)


def test_the_marked_cells_are_the_breakdowns_verdicts(page, rows):
    visit(page, "view=segments")
    saved = pages.read_download(page, "#segments-csv").query("verdict != ''")
    table = pages.counted(rows).counts.breakdown.query("column == 'channel' and verdict != 'usual'")
    keys = ["value", "name", "verdict"]
    assert sorted(saved[keys].to_numpy().tolist()) == sorted(table[keys].to_numpy().tolist())
    expect(page.locator("td.high, td.low")).to_have_count(len(table))


def test_a_sample_is_called_one_wherever_it_shows(show, rows, monkeypatch):
    monkeypatch.setattr("ceil.report.contents.MOST_CHARACTERS", 5000)
    page = show(pages.counted(rows), "view=texts")
    expect(page.locator("#status strong")).to_have_text("898 texts")
    expect(page.locator("#panel")).to_contain_text("holds a sample")
    assert "sample" in pages.downloaded(page, "#rows-csv").suggested_filename
    page.fill("#search", "refund")
    expect(page.locator("#status")).to_contain_text("in the sample")


def test_an_updates_clusters_are_new_but_not_in_a_prediction(show, rows):
    contents = pages.contents(rows, pages.codebook(new=[3]))
    expect(show(contents).locator("#found-trends li")).to_contain_text(["Card feesnew"])
    expect(show(replace(contents, fitted=False)).locator(".badge")).to_have_count(0)


def test_one_group_of_150_shows_at_a_time_with_its_own_shares(show):
    rows, contents = pages.grouped(150)
    page = show(contents, "level=cluster")
    expect(page.locator("#filter-group option")).to_have_count(150)
    sizes = rows["shop"].value_counts()
    assert sizes[page.inner_text("#title")] == sizes.max()
    for shop in "shop 77", "":
        page.select_option("#filter-group", f"={shop}")
        page.click("#level-cluster")
        page.reload()
        shares = rows["cluster"][rows["shop"] == shop].value_counts(normalize=True)
        shown = lines(page, ".node", ".share")
        assert shown.keys() == set(shares.index)
        assert all(is_share(shown[number][0], share) for number, share in shares.items())
        assert page.evaluate("() => map.rows.length") == (rows["shop"] == shop).sum()
    visit(page, f"cluster={rows['cluster'][rows['shop'] == 'shop 9'].iloc[0]}")
    expect(page.locator("#filter-group")).to_have_value("=shop 9")
    expect(page.locator(".edit")).to_have_count(0)
