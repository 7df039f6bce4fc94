"""The review's main paths in Firefox, on real results."""

import pandas as pd
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from ceil.review.journal import Journal

pytestmark = pytest.mark.slow


def test_decide_search_read_learn_reload_and_export(firefox, served, out, start):
    def find(selector):
        return firefox.find_element("css selector", selector)

    def until(selector, words):
        script = "return document.querySelector(arguments[0])?.textContent ?? ''"
        WebDriverWait(firefox, 60, 0.1).until(
            lambda _: words in firefox.execute_script(script, selector)
        )

    def press(*keys):
        ActionChains(firefox).send_keys(*keys).perform()

    served.stop()
    served.serve(start(out))
    firefox.get(served.address.url)
    until("#saved", "Saved")
    ActionChains(firefox).double_click(find("#texts .toggle")).perform()
    press("n", "Mine", Keys.ENTER, Keys.ENTER, Keys.ENTER, "u")
    until("#saved", "Saved")
    done = [decision.do for decision in Journal(out / "review.jsonl").decisions]
    assert done == ["stray", "label", "label", "label", "undo"]

    place = find("#group h2").text
    press("/", "no such text", Keys.ESCAPE, "o")
    assert find("#whole-text").text == find("#texts [aria-selected] .text").text
    press(Keys.ESCAPE, "a")
    until("#learnt", "Rows, report and model")
    assert find("#group h2").text == place
    assert "Mine" in set(pd.read_parquet(out / "learnt/assignments.parquet")["cluster_name"])

    firefox.refresh()
    until("#status", "2 of")
    press("e", Keys.ENTER)
    path = firefox.downloads / "labelled.csv"
    WebDriverWait(firefox, 60, 0.1).until(lambda _: path.exists() and path.stat().st_size)
    rows = pd.read_csv(path)
    assert "Mine" in set(rows["reviewed_label"])
    assert set(rows["reviewed_as"].dropna()) == {"stray"}
