import itertools

import pages
import pytest

from ceil.report import Report


@pytest.fixture(scope="session")
def rows():
    return pages.tickets()


@pytest.fixture(scope="session")
def report(rows, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    Report(pages.counted(rows, editable=True)).save(path)
    return path


@pytest.fixture
def blank(browser):
    """Any error, or any request for more than a page, fails the test."""
    page = browser.new_page(offline=True, viewport={"width": 1280, "height": 800})
    errors, requests = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    page.on("request", lambda request: requests.append(request))
    yield page
    assert [request.url for request in requests if not request.is_navigation_request()] == []
    assert errors == []
    page.close()


@pytest.fixture
def page(blank, report):
    blank.goto(report.as_uri())
    return blank


@pytest.fixture
def show(blank, tmp_path):
    """Opens the report of some contents."""
    numbers = itertools.count()

    def show(contents, address=""):
        Report(contents).save(path := tmp_path / f"{next(numbers)}.html")
        blank.goto(f"{path.as_uri()}#{address}")
        return blank

    return show
