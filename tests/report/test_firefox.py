"""The main paths, in Firefox."""

import pandas as pd
import pytest
from matplotlib.image import imread
from selenium.webdriver import ActionChains
from selenium.webdriver.support.ui import Select, WebDriverWait

pytestmark = pytest.mark.slow


@pytest.fixture
def find(firefox, report):
    firefox.get("about:blank")
    firefox.get(report.as_uri())
    return lambda selector: firefox.find_element("css selector", selector)


def saved(firefox, button):
    before = set(firefox.downloads.iterdir())
    button.click()

    def arrived(_):
        new = list(set(firefox.downloads.iterdir()) - before)
        return len(new) == 1 and new[0].suffix != ".part" and new[0].stat().st_size and new[0]

    return WebDriverWait(firefox, 60).until(arrived)


def test_the_tree_the_map_and_the_history(firefox, find):
    assert "Password" in find("#found-trends").text
    ActionChains(firefox).double_click(find("#theme-0")).perform()
    assert find("#title").text == "Delivery"
    find("#overlay").click()  # The larger of its two clusters covers the middle.
    firefox.refresh()
    assert find("#title").text == "Late parcel"
    firefox.back()
    assert find("#title").text == "Delivery"


def test_a_filter_a_search_and_their_rows(firefox, find, rows):
    Select(find("#filter-by\\.channel")).select_by_visible_text("email")
    find("#search").send_keys("“days  late”")
    kept = rows.query("subcluster == 1 and channel == 'email'")
    assert find("#status strong").text == f"{len(kept)} matching texts"
    assert find("mark").text == "Days late"
    assert pd.read_csv(saved(firefox, find("#rows-csv")))["ticket"].tolist() == list(kept["ticket"])


def test_charts_save(firefox, find):
    find("#tab-segments").click()
    assert "Refund" in saved(firefox, find("#segments-svg")).read_text("utf-8")
    find("#tab-trends").click()
    pixels = imread(saved(firefox, find("#trends-png")))
    assert pixels.shape[1] == 1920
    assert pixels.min() < 0.3


def test_a_merger_outlives_a_reload_and_downloads(firefox, find):
    find("#level-cluster").click()
    find("#edit-cluster-1").click()
    Select(find("#edit-merge")).select_by_visible_text("Late parcel")
    find("#edit-save").click()
    firefox.refresh()
    names = pd.read_csv(saved(firefox, find("#edits-download")))["name"]
    assert names[:3].tolist() == ["Late parcel", "Late parcel", "Refund"]
    find("#edits-undo").click()
