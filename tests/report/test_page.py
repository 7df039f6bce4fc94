"""The report as a file, and in a real browser. The example texts are model-written."""

import numpy as np
import pytest
from playwright.sync_api import expect

from ceil.naming import Description
from ceil.report import write_report

HOSTILE = [
    "</script><script>window.ran = true</script>",
    "<!-- <script>",
    '<img src="missing.png" onerror="window.ran = true">',
    "{braces} ${data} $script =1+1 &amp; \\u0041",
    "half \ud800 a pair",
]
TITLE = "</title><b>$data</b>"
PARCELS = [f"Parcel number {number} is late" for number in range(60)]
PAYMENTS = ["The café charged me twice", "Refund my late fee", "Payment failed"]
TEXTS = PARCELS + HOSTILE + PAYMENTS
FIRST = {"iteration": 0, "accepted": True, "score": None, "moved": 0, "kept": None, "classes": None}
HISTORY = [
    FIRST | {"seconds": 2.0},
    FIRST | {"iteration": 1, "score": np.float32(0.5), "moved": np.int64(7), "seconds": 1.0},
    FIRST | {"iteration": 2, "accepted": np.False_, "score": float("nan"), "seconds": 1.0},
]


def write(path, **changes):
    labels = np.repeat([0, 1, 2], [len(PARCELS), len(HOSTILE), len(PAYMENTS)])
    arguments = {
        "title": TITLE,
        "texts": TEXTS,
        "counts": np.array([5] + [1] * (len(TEXTS) - 1)),
        "vectors": np.eye(8)[labels] + np.random.default_rng(0).normal(0, 0.1, (len(TEXTS), 8)),
        "labels": labels,
        "confidence": np.linspace(1, 0.1, len(TEXTS)),
        "descriptions": [
            Description("Late parcel", ["parcel", "number 7"], [0, 1]),
            Description(HOSTILE[2], [HOSTILE[0]], [60]),
            Description("Payments", [], [65]),
        ],
        "history": HISTORY,
        "facts": {"<i>Model</i>": HOSTILE[2]},
    } | changes
    sizes = np.bincount(arguments["labels"], arguments["counts"]).astype(int)
    outliers = np.array([text == "Payment failed" for text in arguments["texts"]])
    usual = {
        "sizes": sizes,
        "numbers": np.arange(len(sizes)),
        "outliers": outliers,
        "n_outliers": np.bincount(arguments["labels"], outliers).astype(int),
        "themes": [HOSTILE[2]] * len(sizes),
    }
    write_report(path, **usual | arguments)
    return path


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return write(tmp_path_factory.mktemp("report") / "report.html")


@pytest.fixture
def page(browser, report):
    """The open report. Any error, or any request for more than a report, fails the test."""
    page = browser.new_page(offline=True)
    errors, requests = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    page.on("request", lambda request: requests.append(request))
    page.goto(report.as_uri())
    yield page
    assert [request.url for request in requests if not request.is_navigation_request()] == []
    assert errors == []
    page.close()


def rows(page):
    return page.locator(".rows .text")


def position_of(page, text):
    x, y = page.evaluate("(text) => toScreen(map.view, xs[text], ys[text])", TEXTS.index(text))
    return {"x": x, "y": y}


def test_the_same_input_gives_the_same_file(report, tmp_path):
    assert write(tmp_path / "again.html").read_bytes() == report.read_bytes()


def test_the_page_forbids_every_request_and_foreign_script(report):
    source = report.read_text(encoding="utf-8")
    assert "default-src 'none'; script-src 'sha256-" in source
    assert source.count("</script>") == 2
    assert "<!--" not in source


def test_sizes_count_rows_not_distinct_texts(page):
    expect(page.locator("#summary")).to_contain_text("72 texts in 3 clusters")
    # One row of another cluster is an outlier, so the share is 64 of 71.
    expect(page.locator(".cluster .number").first).to_have_text("64 · 90%")
    expect(page.locator(".cluster .number", has_text="+ 1 outlier ·")).to_have_count(1)


def test_search_needs_every_word_and_ignores_case_and_accents(page):
    page.keyboard.type("/TWICE cafe")
    expect(rows(page)).to_have_text([PAYMENTS[0]])
    expect(page.locator("mark")).to_have_text(["café", "twice"])
    page.fill("#search", '"late fee"')
    expect(rows(page)).to_have_text([PAYMENTS[1]])
    page.fill("#search", "(.*")
    expect(page.locator("#panel")).to_have_text("No text matches.")
    page.keyboard.press("Escape")
    expect(page.locator(".cluster")).to_have_count(3)


def test_picking_a_cluster_lists_its_texts_a_page_at_a_time(page):
    page.get_by_role("button", name="Late parcel").click()
    expect(rows(page)).to_have_text(PARCELS[:50])
    page.get_by_role("button", name="Next").click()
    expect(rows(page)).to_have_text(PARCELS[50:])
    page.fill("#search", "fee")
    expect(rows(page)).to_have_count(0)


def test_a_cluster_can_be_picked_and_left_by_keyboard(page):
    page.focus("#tab-clusters")
    for key in "Tab", "Tab", "ArrowDown", "ArrowDown", "Enter":
        page.keyboard.press(key)
    expect(rows(page)).to_have_text(PAYMENTS)
    page.keyboard.press("Escape")
    expect(page.locator("#cluster-2")).to_be_focused()


def test_hovering_a_dot_shows_its_text_and_clicking_picks_its_cluster(page):
    overlay = page.locator("#overlay")
    overlay.hover(position=position_of(page, PAYMENTS[1]))
    expect(page.get_by_role("tooltip")).to_contain_text(PAYMENTS[1])
    overlay.click(position=position_of(page, PAYMENTS[1]))
    expect(rows(page)).to_have_text(PAYMENTS)


def test_the_map_zooms_by_keyboard(page):
    before = position_of(page, PAYMENTS[0])
    page.locator("#overlay").press("+")
    assert position_of(page, PAYMENTS[0]) != before
    page.keyboard.press("0")
    assert position_of(page, PAYMENTS[0]) == before


def test_hostile_text_is_shown_as_text(page):
    assert page.title() == TITLE
    expect(page.locator("#facts dd")).to_have_text(HOSTILE[2])
    page.click("#cluster-1")
    expect(page.locator("h2")).to_have_text(HOSTILE[2])
    expect(rows(page)).to_have_count(len(HOSTILE))
    assert rows(page).all_text_contents()[:-1] == HOSTILE[:-1]
    page.locator(".keywords button").click()
    expect(rows(page)).to_have_text([HOSTILE[0]])
    page.locator("#overlay").hover(position=position_of(page, HOSTILE[0]))
    expect(page.get_by_role("tooltip")).to_contain_text(HOSTILE[0])
    expect(page.locator("img, b, i")).to_have_count(0)
    assert page.evaluate("() => window.ran") is None


def test_the_least_certain_texts_come_first(page):
    page.get_by_role("tab", name="Least certain").click()
    expect(rows(page).first).to_have_text(TEXTS[-1])


def test_iterations_say_which_one_is_shown(page):
    page.get_by_role("tab", name="Iterations").click()
    outcomes = ["0 · accepted", "1 · shown", "2 · rejected"]
    expect(page.locator("td:first-child")).to_have_text(outcomes)
    expect(page.locator("tr.shown td").nth(2)).to_have_text("7")


def test_a_narrow_dark_screen_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 18, 24)")
    for tab in page.get_by_role("tab").all():
        tab.click()
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 360


def test_two_texts_and_one_iteration_make_a_working_page(page, tmp_path):
    path = write(
        tmp_path / "two.html",
        texts=["yes", "no"],
        counts=np.ones(2, dtype=int),
        vectors=np.eye(2),
        labels=np.arange(2),
        confidence=np.ones(2),
        descriptions=[Description("Yes", [], [0]), Description("No", [], [1])],
        history=HISTORY[:1],
    )
    page.goto(path.as_uri())
    page.get_by_role("tab", name="Iterations").click()
    expect(page.locator("#panel")).to_contain_text("clustered once")


def test_a_samples_clusters_are_listed_by_their_whole_sizes(page, tmp_path):
    page.goto(write(tmp_path / "sample.html", sizes=np.array([100, 50, 900])).as_uri())
    assert page.evaluate("selection.listed.map((cluster) => cluster.id)") == [2, 0, 1]
    assert page.evaluate("statusLine()") == "1,050 texts in 3 clusters"
    page.fill("#search", "parcel")
    page.click("#tab-clusters")
    expect(page.locator(".cluster .number")).to_have_text(["64 of 64"])
    expect(page.locator("#status")).to_have_text("64 matching texts of the sample in 1 cluster")


def test_search_ignores_case_in_greek_and_turkish(page):
    texts, typed = ["οδόστρωμα", "οδός", "IŞIK"], ["ΟΔΟΣ", "ΟΔΟΣ", "ışık"]
    pairs = list(zip(texts, typed, strict=True))
    assert page.evaluate("(pairs) => pairs.every(([a, b]) => fold(a).includes(fold(b)))", pairs)


def test_outliers_are_marked_and_left_out_of_the_shares(page):
    expect(page.locator("#summary")).to_contain_text("with 1 outlier left out")
    expect(page.locator("#cluster-2 .number")).to_have_text("2 + 1 outlier · 2.8%")  # 2 of 71 rows.
    page.click("#cluster-2")
    expect(page.locator(".detail")).to_contain_text(f"Theme: {HOSTILE[2]} · 1 outlier")
    expect(page.locator(".rows li", has_text="outlier")).to_contain_text("Payment failed")
