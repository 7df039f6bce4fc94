"""What leaves the page: rows, charts, and edits for `ceil apply`."""

import csv
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pages
import pandas as pd
import pyarrow as pa
import pytest
import tiny
from command import ceil
from matplotlib.image import imread
from playwright.sync_api import expect
from words import Words

from ceil import CEIL, CeilError
from ceil.io.writers import write_csv


def cells(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream))


def test_a_views_rows_download_with_their_columns(page, rows):
    page.goto(f"{page.url}#theme=0&view=texts&by.plan=paid&from=2025-04&q=late&order=file")
    saved = pages.read_download(page, "#rows-csv")
    kept = rows.query("cluster == 0 and plan == 'paid' and created >= '2025-04'")
    assert saved["row"].tolist() == [str(row + 1) for row in kept.index]
    for name in "text", "ticket", "channel", "plan", "created", "cluster", "subcluster", "outlier":
        assert saved[name].tolist() == kept[name].astype(str).tolist()
    assert set(saved["theme_name"] + "/" + saved["cluster_name"]) == {"Delivery/Late parcel"}
    page.click("#tab-trends")
    assert pages.read_download(page, "#trends-rows").equals(saved)


def test_a_download_is_as_safe_in_a_spreadsheet_as_the_assignments(show, tmp_path):
    odd = [
        "=1+1",
        "+a",
        "-5",
        "-2+3",
        "@SUM(A1)",
        "＝1",
        " =x",
        "\t=1",
        'a;=1,"b"\nc',
        "-1.5e3",
        "é",
    ]
    rows = pd.DataFrame({"text": [f"={i}" for i in range(len(odd))], "subcluster": 2})
    rows = rows.assign(**{"=name": odd, "row": "mine", "row_input": "too"})
    page = show(pages.contents(rows, columns=["=name", "row", "row_input"]), "view=texts")
    path = pages.downloaded(page, "#rows-csv").path()
    assert path.read_bytes().startswith("\ufeff".encode())
    write_csv(
        pa.table({name: rows[name].tolist() for name in ("text", "=name")}), tmp_path / "a.csv"
    )
    assert [line[1:3] for line in cells(path)] == cells(tmp_path / "a.csv")
    assert [line[2] for line in cells(path)[:4]] == ["'=name", "'=1+1", "'+a", "-5"]
    assert len(set(cells(path)[0])) == len(cells(path)[0])


@pytest.mark.slow
def test_charts_save_on_white_with_their_figures_and_filters(page, rows):
    page.emulate_media(color_scheme="dark")
    page.select_option("#filter-by\\.plan", label="paid")
    paid = rows.query("plan == 'paid' and cluster >= 0")
    own = paid["cluster"] < 2
    for view, chart, words in [
        ("overview", "shares", f"{own.mean():.1%} ({own.sum()})"),
        ("segments", "segments", "phone"),
        ("trends", "trends", "Password"),
    ]:
        page.click(f"#tab-{view}")
        picture = ElementTree.parse(pages.downloaded(page, f"#{chart}-svg").path()).getroot()
        *texts, last = picture.itertext()
        assert words in texts
        assert last == f"tickets.csv · plan: paid · {len(paid)} texts"
        pixels = imread(pages.downloaded(page, f"#{chart}-png").path(), "png")
        assert pixels.shape[:2] == (2 * int(picture.get("height")), 1920)
        assert (pixels[0, 0] == 1).all()
        assert pixels.min() < 0.3
    page.click("#tab-overview")
    pages.on_map(page, "Money")
    pixels = imread(pages.downloaded(page, "#map-png").path(), "png")
    assert (pixels[0, 0] == 1).all()
    assert pixels.min() < 0.3


def test_a_chart_of_a_search_tells_the_matches_from_what_their_shares_are_of(page, rows):
    base, paid = page.url, rows.query("plan == 'paid' and cluster >= 0")
    late = paid["text"].str.contains("late")
    for address, chart, drawn in [
        ("q=late", "shares", f"{late.sum()} matching texts"),
        ("q=late&view=segments", "segments", f"{late.sum()} matching texts"),
        ("q=case&theme=0", "shares", f"{(paid['cluster'] < 2).sum()} matching texts in this theme"),
        (
            "cluster=2&view=trends",
            "trends",
            f"{(paid['cluster'] == 2).sum()} texts in this cluster",
        ),
    ]:
        page.goto(f"{base}#by.plan=paid&{address}")
        *_, last = ElementTree.parse(pages.downloaded(page, f"#{chart}-svg").path()).getroot()
        assert last.text == f"{drawn}, out of {len(paid)} texts"
    page.goto(f"{base}#by.plan=paid&q=late&view=trends")
    undated = paid["created"][late].isna().sum()
    expect(page.locator("#panel")).to_contain_text(f"Not shown: {undated} matching text")
    page.click("#tab-segments")
    assert set(pages.read_download(page, "#segments-csv")["name"]) == {"Matching texts"}
    page.click("#level-cluster")
    expect(page.locator("thead .count").first).to_have_text(f"of {len(paid)}")


def edit(page, line, name=None, merge=None, theme=None):
    page.click(f"#edit-{line}")
    if name:
        page.fill("#edit-name", name)
    if merge is not None:
        page.select_option("#edit-merge", str(merge))
    if theme:
        page.fill("#edit-theme", theme)
    page.click("#edit-save")


@pytest.mark.slow
def test_edits_outlive_a_reload_and_can_be_undone(page, rows):
    edit(page, "theme-1", "Payments")
    page.click("#level-cluster")
    edit(page, "cluster-4", " REFUND ")
    page.reload()
    merged = rows["cluster"].isin([2, 4]).sum()
    expect(page.locator("#cluster-2 .count")).to_have_text(str(merged))
    # The tests were of other clusters.
    expect(page.locator(".finding li", has_text="refund")).to_have_count(0)
    page.goto(f"{page.url.partition('#')[0]}#cluster=4")
    expect(page.locator(".crumbs a")).to_have_text(["All texts", "Payments"])
    page.click("#edits-undo")
    expect(page.locator("#title")).to_have_text("Password")
    page.click("#edits-undo")
    expect(page.locator("#edits")).to_be_hidden()


def test_a_theme_named_after_its_only_cluster_follows_it_in_the_editor(show, rows):
    book = pages.codebook(themes=["Delivery", "Money", "Password"])
    page = show(pages.contents(rows, book, editable=True), "level=cluster")
    page.click("#edit-cluster-4")
    for name, theme in [("Login", "Login"), ("money", "Password")]:
        page.fill("#edit-name", name)
        expect(page.locator("#edit-theme")).to_have_value(theme)
    page.fill("#edit-theme", "Access")
    page.fill("#edit-name", "Signing in")
    expect(page.locator("#edit-theme")).to_have_value("Access")


@pytest.fixture
def results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ids = [f"ticket-{row}" for row in range(len(tiny.TEXTS))]
    pd.DataFrame({"id": ids, "text": tiny.TEXTS}).to_csv("in.csv", index=False)
    np.save("in.npy", Words().encode(tiny.TEXTS))
    return ["in.csv", "--vectors", "in.npy", "--text", "text"]


def test_apply_gives_what_the_page_showed_after_its_edits(blank, results, tmp_path):
    ceil("cluster", *results, "-k", 7, "--out", "out", "--show", "id")
    page, address = blank, (tmp_path / "out/report.html").as_uri()
    page.goto(f"{address}#level=cluster")
    edit(page, "cluster-0", '=Money; "all"')
    edit(page, "cluster-5", theme="-Alone")
    edit(page, "cluster-1", merge=5)
    edit(page, "cluster-2", "007", theme="New")
    edit(page, "cluster-6", "Straße", theme="new")
    edit(page, "cluster-3", "STRASSE")
    page.click("#level-theme")
    page.locator(".nodes li", has_text="New").locator(".edit").click()
    page.fill("#edit-name", "Newer")
    page.keyboard.press("Enter")
    pages.downloaded(page, "#edits-download").save_as("out/clusters.csv")
    page.goto(f"{address}#view=texts&order=file")
    shown = pages.read_download(page, "#rows-csv")

    ceil("apply", "out")
    applied = pd.read_csv("out/assignments.csv", dtype=str, keep_default_na=False)
    assert sorted(set(applied["cluster"])) == ["0", "1", "2", "3", "4"]
    assert {"'-Alone", "Newer"} <= set(applied["theme_name"])
    same = ["id", "text", "cluster", "cluster_name", "theme", "theme_name", "second_cluster"]
    assert shown[same].equals(applied[same])
    page.reload()
    expect(page.locator("#edits")).to_be_hidden()
    assert pages.read_download(page, "#rows-csv")[same].equals(applied[same])


def test_leaving_the_page_asks_first_while_a_name_is_half_typed(page):
    is_held = "() => !dispatchEvent(new Event('beforeunload', { cancelable: true }))"
    page.click("#edit-cluster-0")
    assert not page.evaluate(is_held)
    page.keyboard.type("Statement upd")
    assert page.evaluate(is_held)
    page.click("#edit-cancel")
    assert not page.evaluate(is_held)


def apply(**columns):
    """Each column has new cells by cluster number."""
    table = pd.read_csv("out/clusters.csv", index_col="cluster")
    table.update(pd.DataFrame(columns))
    table.to_csv("out/clusters.csv")
    ceil("apply", "out")


def test_page_edits_outlive_other_edits_of_their_fit_and_no_more(blank, results, tmp_path):
    ceil("cluster", *results, "-k", 7, "--out", "out")
    page, first = blank, pd.read_csv("out/clusters.csv")["name"]
    page.goto(f"{(tmp_path / 'out/report.html').as_uri()}#level=cluster")
    edit(page, "cluster-1", "Mine")
    edit(page, "cluster-2", "Overruled")
    edit(page, "cluster-3", "Applied")
    edit(page, "cluster-3", "Later")
    edit(page, "cluster-5", merge=4)
    apply(name={0: "Other", 2: "Theirs", 3: "Applied", 4: "Host", 6: "Other"}, theme_name={1: "T"})
    page.reload()
    saved = pages.read_download(page, "#edits-download")
    assert saved["name"].tolist() == ["Other", "Mine", "Theirs", "Later", "Host", "Host"]
    assert saved["theme_name"][1] == "T"
    expect(page.locator("#edits-count")).to_contain_text("3 clusters changed")
    apply(name={2: first[2]})
    page.reload()
    expect(page.locator("#cluster-2 .name")).to_have_text(first[2])
    for _ in range(3):
        page.click("#edits-undo")
    expect(page.locator("#edits")).to_be_hidden()


def test_page_edits_stay_off_another_fit_and_outlive_an_applied_copy(show, rows):
    page = show(pages.contents(rows, editable=True), "level=cluster")
    address = page.url
    edit(page, "cluster-2", "Mine")
    applied = pages.codebook([name.replace("Refund", "Mine") for name in pages.CLUSTERS])
    for own, book in [
        (rows.assign(text=rows["text"].str.upper()), None),
        (rows.assign(subcluster=rows["subcluster"].replace(0, 1)), None),
        (rows, applied),
    ]:
        expect(show(pages.contents(own, book, editable=True)).locator("#edits")).to_be_hidden()
    page.goto(address)
    expect(page.locator("#cluster-2 .name")).to_have_text("Mine")


def test_a_moved_cluster_follows_its_theme_to_a_name_from_the_file(show, rows):
    page = show(pages.contents(rows, editable=True), "level=cluster")
    edit(page, "cluster-0", theme="money")
    book = pages.codebook(themes=["Delivery", "Payments", "Account"])
    show(pages.contents(rows, book, editable=True), "cluster=0")
    expect(page.locator(".crumbs a")).to_have_text(["All texts", "Payments"])


def test_other_columns_stay_out_of_every_commands_page_when_asked(results):
    ceil("cluster", *results, "-k", 3, "--out", "out", "--no-report-columns")
    ceil("apply", "out")
    ceil("update", "out", *results, "--out", "next")
    ceil("predict", "out/model", *results, "--out", "other", "--report-columns")
    for folder, held in {"out": False, "next": False, "other": True}.items():
        assert ("ticket-7" in Path(folder, "report.html").read_text("utf-8")) == held


def test_a_fitted_model_shows_its_report_in_a_notebook(blank):
    model = CEIL(4, model=Words())
    assert "<iframe" not in model._repr_mimebundle_()["text/html"]
    blank.set_content(model.fit(tiny.TEXTS).edit({0: "Mine"})._repr_mimebundle_()["text/html"])
    frame = blank.frame_locator("iframe")
    frame.locator("#search").fill(f'"{tiny.TEXTS[list(model.labels_).index(0)]}"')
    frame.get_by_role("link", name="Mine").first.click()
    expect(frame.locator("#title")).to_have_text("Mine")
    assert blank.url == "about:blank"


def test_a_model_writes_its_report_and_a_loaded_one_asks_for_texts(blank, tmp_path):
    model, n = CEIL(4, model=Words()).fit(tiny.TEXTS), len(tiny.TEXTS)
    columns = pd.DataFrame({"id": range(n), "note": [pd.NA, "seen"] + [1.5] * (n - 2)})
    model.report(tmp_path / "a.html", by=["x"] * n, dates=["2025-03-04"] * n, columns=columns)
    blank.goto(f"{(tmp_path / 'a.html').as_uri()}#view=texts&order=file")
    expect(blank.locator("#tabs a")).to_have_text(["Overview", "Segments", "Trends", "Texts"])
    saved = pages.read_download(blank, "#rows-csv")
    assert saved["note"][:3].tolist() == ["", "seen", "1.5"]
    assert saved["cluster"].astype(int).tolist() == model.labels_.tolist()

    model.save(tmp_path / "model")
    loaded = CEIL.load(tmp_path / "model", model=Words())
    with pytest.raises(CeilError, match="holds no texts"):
        loaded.report()
    with pytest.raises(CeilError, match="columns has 2 entries"):
        model.report(columns={"id": [1, 2]})
    loaded.report(tmp_path / "b.html", texts=tiny.TEXTS[:5])
    blank.goto((tmp_path / "b.html").as_uri())
    expect(blank.locator("#status strong")).to_have_text("5 texts")
