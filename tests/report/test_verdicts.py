"""Cells with several values, and verdicts that copies made, on the page."""

import numpy as np
import pages
import pandas as pd
from playwright.sync_api import expect

from ceil.cli.findings import print_findings


def test_a_row_counts_under_each_of_its_values_and_passes_each_ones_filter(show, rows, monkeypatch):
    monkeypatch.setattr("ceil.report.page.MOST_ROWS", 100)
    rows = rows.query("cluster >= 0").reset_index()
    has = pd.DataFrame(np.random.default_rng(0).random((len(rows), 3)) < 0.5, columns=[*"abc"])
    has["a"] |= (rows["cluster"] == 2) | ~has.any(axis=1)
    rows["tags"] = [", ".join(has.columns[own]) for own in has.to_numpy()]
    contents = pages.contents(rows, by=["tags"])
    refund = rows["cluster"] == 2
    expect(show(contents).locator("#found-segments li").first).to_have_text(
        f"Refund▲ a {refund[has['a']].mean():.1%} vs 0.0% elsewhere"
    )
    saved = pages.read_download(show(contents, "view=segments"), "#segments-csv")
    found = saved.astype({"number": int, "count": int}).set_index(["number", "value"])["count"]
    assert found.to_dict() == has.groupby(rows["cluster"]).sum().stack().to_dict()
    page = show(contents, "view=texts&by.tags=b")
    expect(page.locator("#status strong")).to_have_text(f"{has['b'].sum()} texts")
    saved = pages.read_download(page, "#rows-csv")
    expected = rows["tags"][saved["row"].astype(int) - 1]
    assert saved["tags"].str.split("; ").map(sorted).tolist() == expected.str.split(", ").tolist()


def test_the_page_and_the_terminal_say_what_rose_through_copies(show, capsys):
    rows = pd.DataFrame({"text": [f"case {min(row, 120)}" for row in range(200)]})
    rows["subcluster"] = np.append(2 + np.arange(120) % 4, [3] * 80)
    rows["created"] = np.datetime64("2025-01-01") + np.append(np.arange(120) // 4, [28] * 80)
    rows["channel"] = [*np.repeat(["web", "app"], 60), *["web"] * 80]
    contents = pages.contents(rows, by=["channel"], date="created")
    print_findings(contents.counts)
    printed = capsys.readouterr().out
    assert "Refund: 25.0% before" in printed.split("Rose through copies")[1].splitlines()[1]
    assert "Refund: high through copies in web, 67.9%" in printed
    page = show(contents)
    expect(page.locator("#found-trends li").first).to_contain_text("Refund△ rose through copies")
    expect(page.locator("#found-segments li").first).to_contain_text("elsewhere, through copies")
    page.click("#tab-trends")
    expect(page.locator("#cluster-2 .verdict")).to_contain_text("rose through copies")
    expect(page.locator("#panel")).not_to_contain_text("steady")
