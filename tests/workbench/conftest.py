import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.workbench.chromium import PATIENCE_MS, Served
from tests.workbench.support import client_of


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def client(store):
    return client_of(store)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "Chromium is not installed: run make test-browser"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    yield (server := Served(tmp_path_factory.mktemp("store")))
    server.stop()


@pytest.fixture
def page(browser, served):
    context, faults = browser.new_context(base_url=served.address), []
    context.set_default_timeout(PATIENCE_MS)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
    yield context.new_page()
    context.close()
    assert not faults
