"""The report as a file, with odd text and odd shapes. The texts are model-written."""

from dataclasses import replace
from xml.etree import ElementTree

import pages
import pandas as pd
import pytest
from playwright.sync_api import expect

from ceil.report import Report
from ceil.text.cleaning import Cleaner

HOSTILE = [
    "</script><script>window.ran = true</script>",
    "<!-- <script>",
    '<img src="missing.png" onerror="window.ran = true">',
    "{braces} ${data} $script =1+1 &amp; \\u0041 #a=b&c %",
    "__proto__ \x08",
]
TITLE = "</title><b>$data</b>"


def test_the_same_input_gives_the_same_file(report, rows, tmp_path):
    Report(pages.counted(rows, editable=True)).save(tmp_path / "again.html")
    assert (tmp_path / "again.html").read_bytes() == report.read_bytes()


def test_the_page_forbids_every_request_and_foreign_script(report):
    source = report.read_text(encoding="utf-8")
    assert "default-src 'none'; script-src 'sha256-" in source
    assert source.count("</script>") == 2
    assert "<!--" not in source


def test_hostile_text_is_shown_as_text_in_every_view_and_chart(show, rows):
    rows = rows[rows["cluster"] >= 0].reset_index(drop=True)
    rows["text"] = [HOSTILE[own % 4] for own in rows["cluster"]]
    rows[HOSTILE[3]] = rows["channel"].map(
        dict(zip(["app", "email", "phone", ""], HOSTILE[:4], strict=True))
    )
    book = pages.codebook(HOSTILE, ["half \ud800 a pair", *HOSTILE[:3]], HOSTILE[:3])
    options = {"by": [HOSTILE[3]], "date": "created", "columns": [HOSTILE[3]], "editable": True}
    contents = pages.contents(rows, pages.codebook(HOSTILE), title=TITLE, **options)
    page = show(replace(contents, model=book))
    assert page.title() == TITLE
    for view, chart in [("overview", "shares"), ("segments", "segments"), ("trends", "trends")]:
        page.click(f"#tab-{view}")
        page.click("#level-cluster")
        picture = ElementTree.parse(pages.downloaded(page, f"#{chart}-svg").path())
        assert HOSTILE[1] in picture.getroot().itertext() or view == "trends"
        assert any(text.startswith("__proto__") for text in picture.getroot().itertext())
        expect(page.locator("img, b, i")).to_have_count(0)
    page.locator("#filters select").first.select_option(label=HOSTILE[3])
    page.click("#tab-overview")
    page.reload()
    expect(page.locator("#status strong")).to_have_text(f"{(rows['channel'] == '').sum()} texts")
    page.click("#level-cluster")
    page.click("#cluster-2")
    page.locator(".keywords a").last.click()
    expect(page.locator(".rows .text")).to_have_text([HOSTILE[2]])
    page.click("#edit")
    expect(page.locator("#edit-name")).to_have_value(HOSTILE[2])
    expect(page.locator("img, b, i")).to_have_count(0)
    assert page.evaluate("() => window.ran") is None


@pytest.mark.parametrize("subclusters", [[], [5], [0, 1], [2, 3]])
def test_few_texts_or_none_make_a_working_page(show, subclusters):
    rows = pd.DataFrame(
        {"text": [None, *"ab"[: len(subclusters)]], "subcluster": [-1, *subclusters]}
    )
    rows = rows.assign(cluster=[-1, *pages.CLUSTER_OF[subclusters]], kind="x", day="2025-03-04")
    page = show(pages.contents(rows, by=["kind"], date="day", fitted=False))
    for view in "segments", "trends", "overview", "texts":
        page.click(f"#tab-{view}")
    expect(page.locator(".rows .text")).to_have_count(len(subclusters))
    expect(page.locator("#summary")).to_contain_text("1 row with no text")


def test_the_footer_says_where_its_cleaning_counts_are_of_the_first_fit(show):
    texts = ["<p>My parcel is lost</p>", "<p>Where is it?</p>"]
    book = pages.codebook(cleaner=Cleaner.learn([*texts, "zzz"]))
    updated = show(pages.of_texts([*texts, "A new one"], book))
    expect(updated.locator("#facts")).to_contain_text("first fitOf 3 ")
