import os
import shutil

import pytest

from ceil.base.validation import parse_settings


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    import tiny

    return tiny.save_model(tmp_path_factory.mktemp("tiny-bert"))


@pytest.fixture(scope="session")
def encoder_for(tiny_model, tmp_path_factory):
    """Encodes texts with the tiny model, or `model`; keywords are encoder settings."""
    import tiny

    from ceil.encoding.spec import EncodingSpec
    from ceil.train.encoder import EncoderState, encode

    def make(texts=tiny.TEXTS, *, prompted=True, iteration=0, device="cpu", **overrides):
        settings = parse_settings(
            {"encoder": {"model": tiny_model, **overrides}, "compute": {"device": device}}
        )
        own, compute = settings.encoder, settings.compute
        spec = EncodingSpec.of(own, prompted=prompted, english=True)
        encodings = encode(texts, spec, compute, tmp_path_factory.mktemp("encoded"))
        return EncoderState(texts, encodings, {}, iteration, own.vector, own.normalize, compute)

    return make


@pytest.fixture(scope="session")
def vocabulary(encoder_for):
    return encoder_for().encodings.vocabulary


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    names = "chromium", "chromium-browser", "google-chrome", "chrome"
    path = os.environ.get("CEIL_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if not path:
        pytest.skip("no browser to test the page in: install Chromium or set CEIL_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    """A Selenium driver, as Playwright drives only its own build. Files go to `.downloads`."""
    binary = shutil.which("firefox") or shutil.which("firefox-esr")
    geckodriver = shutil.which("geckodriver")
    if not (binary and geckodriver):
        pytest.skip("no Firefox to test the page in: put firefox and geckodriver on the PATH")
    from selenium import webdriver

    downloads, options = tmp_path_factory.mktemp("downloads"), webdriver.FirefoxOptions()
    options.binary_location = binary
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    with webdriver.Firefox(options, webdriver.FirefoxService(geckodriver)) as driver:
        driver.downloads = downloads
        driver.set_window_size(1280, 900)
        driver.implicitly_wait(10)
        yield driver


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CEIL_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))
        patch.delenv("CEIL_CACHE_GB", raising=False)
        yield
