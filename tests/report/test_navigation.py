"""Moving through the page by mouse, touch, keys and addresses."""

import numpy as np
import pages
import pytest
from playwright.sync_api import expect

VIEWS = ["", "theme=0", "cluster=0", "view=segments", "view=segments&cluster=2", "view=trends"]
VIEWS += ["view=texts&q=parcel"]


def title(page):
    return page.locator("#title")


def test_each_level_opens_into_the_next_in_the_list(page):
    for name, inside in [
        ("Delivery", pages.CLUSTERS[:2]),
        ("Late parcel", pages.SUBCLUSTERS[:2]),
        ("Days late", []),
    ]:
        page.locator(".node", has=page.locator(".name", has_text=name)).click()
        expect(title(page)).to_have_text(name)
        expect(page.locator(".node .name")).to_have_text(inside)
    assert {text[:9] for text in page.locator(".rows .text").all_text_contents()} == {"Days late"}
    page.get_by_role("link", name="All texts").click()
    page.click("#theme-2")  # It has one cluster.
    expect(title(page)).to_have_text("Password")
    page.keyboard.press("Escape")
    expect(page.locator("#theme-2")).to_be_focused()


def test_each_level_opens_into_the_next_on_the_map_and_the_sea_leads_up(page):
    overlay = page.locator("#overlay")
    for name in "Delivery", "Late parcel", "Days late":
        overlay.click(position=pages.on_map(page, name))
        expect(title(page)).to_have_text(name)
    page.get_by_role("link", name="Delivery").click()
    for _ in range(4):
        overlay.press("-")
    overlay.click(position={"x": 8, "y": 8})
    expect(title(page)).to_have_text("All texts")


def test_a_name_on_the_map_opens_its_own_cluster_also_where_it_covers_a_neighbour(show, rows):
    names = [f"{name} and a very long tail to its name" for name in pages.CLUSTERS]
    page = show(pages.contents(rows, pages.codebook(names)), "level=cluster")
    page.set_viewport_size({"width": 390, "height": 800})
    page.click("#zoom-out")
    pages.on_map(page, names[0])
    # The corners of each name, and whether another cluster's island lies under them.
    corners = page.evaluate("""() => map.painter.labels.flatMap(({ node, x, y, width, height }) =>
        [[-1, -1], [-1, 1], [1, -1], [1, 1]].map(([right, down]) => {
            const at = { x: x + right * (width / 2 - 1), y: y + down * (height / 2 - 1) };
            const covers = (other) => other !== node && other.radius * map.view.scale >
                Math.hypot(...toScreen(map.view, other.x, other.y).map((p, i) => p - at["xy"[i]]));
            return [node.name, at, tree.clusters.some(covers)];
        }))""")
    name, position, _ = next(corner for corner in corners if corner[2])
    page.locator("#overlay").click(position=position)
    expect(title(page)).to_have_text(name)


def test_a_double_click_does_what_a_click_does(show, rows):
    page = show(pages.contents(rows, pages.codebook(keywords=["a long keyword"] * 10)))
    page.locator("#overlay").dblclick(position=pages.on_map(page, "Delivery"))
    expect(title(page)).to_have_text("Delivery")
    page.locator("#cluster-0").dblclick(position={"x": 60, "y": 10})
    assert page.url.endswith("#cluster=0")
    page.go_back()
    page.go_back()
    page.locator("#theme-1").dblclick()
    assert page.url.endswith("#theme=1")


@pytest.mark.slow
def test_hovering_a_dot_shows_its_text_and_the_keys_zoom(page, rows):
    page.goto(f"{page.url}#subcluster=1")
    pages.on_map(page, "Days late")
    where = """() => {
        const dot = map.scene.lit.findIndex((lit, dot) => lit && rows.y[map.rows[dot]] > 200);
        const [x, y] = toScreen(map.view, map.scene.xs[dot], map.scene.ys[dot]);
        return [rows.numbers[map.rows[dot]], { x, y }];
    }"""
    number, position = page.evaluate(where)
    page.locator("#overlay").hover(position=position)
    expect(page.get_by_role("tooltip").locator(".text")).to_have_text(rows["text"][number - 1])
    page.locator("#overlay").press("+")
    assert page.evaluate(where)[1] != position
    page.keyboard.press("0")
    assert page.evaluate(where)[1] == position


def test_back_forward_and_reload_restore_every_view(page):
    def seen():
        values = "() => [...document.querySelectorAll('#search, #bar select')].map((e) => e.value)"
        return page.locator("#main > :first-child").inner_html(), page.evaluate(values)

    steps = [
        lambda: page.click("#theme-0"),
        lambda: page.select_option("#filter-by\\.channel", label="(blank)"),
        lambda: page.click("#clear"),
        lambda: page.select_option("#filter-from", label="Feb 2025"),
        lambda: page.locator("#search").press_sequentially("case "),
        lambda: page.select_option("#order", "doubtful"),
        lambda: page.click("#page-next"),
        lambda: page.click("#tab-trends"),
        lambda: page.click("#measure-count"),
        lambda: page.click("#tab-segments"),
        lambda: page.click("#column-plan"),
    ]
    views = [seen()]
    for step in steps:
        step()
        views.append(seen())
        assert views[-1] != views[-2]
    for index, view in enumerate(reversed(views[1:])):
        if index % 4 == 0:
            page.reload()
        assert seen() == view
        page.go_back()
    assert seen() == views[0]
    page.go_forward()
    assert seen() == views[1]


@pytest.mark.slow
def test_an_address_that_does_not_fit_opens_the_page_and_says_so(page):
    base = page.url
    for address in "cluster=99", "theme=x", "subcluster=-1", "by.channel=fax", "from=1999&group=a":
        page.goto(f"{base}#{address}")
        expect(page.locator("#panel")).to_contain_text("not in this report")
        expect(page.locator("#status strong")).to_have_text("898 texts")
    for address in "view=constructor&level=x&page=-3", "view=texts&order=toString&page=1e9", "%":
        page.goto(f"{base}#{address}")
        expect(page.locator("#panel li").first).to_be_visible()


def test_an_address_is_taken_where_it_plainly_means_one_value(show, rows):
    rows = rows.query("cluster >= 0 and '2025-02-10' <= created < '2025-04-20'")
    rows = rows.reset_index(drop=True)
    contents = pages.contents(rows, by=["channel"], date="created")
    assert contents.counts.periods.unit == "week"
    page = show(contents)
    base = page.url
    for address, kept, notice in [
        ("by.Channel=PHONE", "channel == 'phone'", None),
        ("channel=phone", "channel == 'phone'", None),
        ("from=2025-03", "created >= '2025-03-01'", None),
        ("from=2025-03-01", "created >= '2025-02-24'", "is taken as from the week of 2025-02-24"),
        ("to=2025-3", "created <= '2025-03-31'", "is taken as to the month 2025-03"),
        ("by.channel=phone&by.channel=fax", "channel == 'phone'", "“by.channel=fax”"),
        ("channel=phone&channel=(blank)", "channel == 'phone'", "takes one value"),
        *(
            (part, "cluster >= 0", f"“{part}” in the address was not applied")
            for part in ("by.channel=fax", "by.x=a", "from=2026", "to=2025-02-31", "show=odd")
        ),
    ]:
        page.goto(f"{base}{address}")
        expect(page.locator("#status strong")).to_have_text(f"{len(rows.query(kept))} texts")
        expect(page.locator(".notice")).to_contain_text([notice] if notice else [])
    page.click("#tab-texts")
    expect(page.locator(".notice")).to_have_count(0)


def test_texts_show_their_rows_columns_copies_and_second_clusters(page, rows):
    page.goto(f"{page.url}#view=texts&order=file")
    first = rows.iloc[0]
    cells = ["1", "T0000", first["channel"], first["plan"]]
    expect(page.locator(".rows li").first.locator("dd")).to_have_text(list(filter(None, cells)))
    text = rows["text"].value_counts().index[0]
    page.fill("#search", f'"{text}"')
    page.locator("summary").click()
    tickets = page.locator(".cells div", has_text="ticket").locator("dd")
    expect(tickets).to_have_text(rows["ticket"][rows["text"] == text].tolist())
    page.fill("#search", "")
    page.goto(f"{page.url.partition('#')[0]}#cluster=2&view=texts&show=second")
    expect(page.locator(".rows .about").first).to_have_text("Lost parcelalsoRefund")
    expect(page.locator("#rows-csv")).to_have_text(f"Download {(rows['second'] == 2).sum()} rows")


def test_a_cluster_can_be_opened_and_left_by_keyboard(page):
    page.focus("#theme-0")
    for key in "ArrowDown", "ArrowDown", "ArrowDown", "Enter":  # Past its two clusters.
        page.keyboard.press(key)
    expect(title(page)).to_have_text("Money")
    expect(title(page)).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#theme-1")).to_be_focused()


@pytest.mark.parametrize("width", [1280, 390])
def test_nothing_covers_the_focus(page, width):
    page.set_viewport_size({"width": width, "height": 500})
    page.goto(f"{page.url}#view=texts")
    page.evaluate("""() => {
        window.covered = [];
        document.addEventListener("keyup", () => {
            const { left, top, width, height } = document.activeElement.getClientRects()[0];
            const hit = document.elementFromPoint(left + width / 2, top + height / 2);
            covered.push(!document.activeElement.contains(hit));
        });
    }""")
    page.focus("#order")
    for _ in range(25):
        page.keyboard.press("Tab")
    assert page.evaluate("() => covered") == [False] * 25
    assert page.evaluate("() => scrollY") > 500


def test_on_a_phone_results_follow_the_search_and_a_swipe_over_the_map_scrolls(browser, report):
    size = {"width": 390, "height": 700}
    page = browser.new_page(viewport=size, has_touch=True, is_mobile=True, color_scheme="dark")
    for address in VIEWS:
        page.goto(f"{report.as_uri()}#{address}")
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 390, address
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 18, 24)")
    expect(page.locator(".rows li").first).to_be_in_viewport()
    expect(page.locator("#map")).not_to_be_in_viewport()

    page.locator("#map").scroll_into_view_if_needed()
    before, top = page.evaluate("() => scrollY"), page.locator("#map").bounding_box()["y"]
    touch = page.context.new_cdp_session(page)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 6, "touchEnd"]):
        points = [{"x": 150, "y": top + 80 + 25 * step}] * (kind != "touchEnd")
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    page.wait_for_function("(before) => scrollY < before - 50", arg=before)
    page.close()


def test_iterations_say_which_one_is_shown(show, rows):
    first = {"iteration": 0, "accepted": True, "score": None, "moved": 0, "seconds": 2.0}
    history = [
        first,
        first | {"iteration": 1, "score": np.float32(0.5), "moved": np.int64(7)},
        first | {"iteration": 2, "accepted": np.False_, "score": float("nan")},
    ]
    page = show(pages.contents(rows, pages.codebook(history=history)))
    expect(page.locator("#tabs a")).to_have_text(["Overview", "Texts", "Iterations"])
    page.click("#tab-iterations")
    outcomes = ["0 · accepted", "1 · shown", "2 · rejected"]
    expect(page.locator("td:first-child")).to_have_text(outcomes)
    expect(page.locator("tr.shown td").nth(2)).to_have_text("7")
