"""Real runs, published and then clicked through."""

import shutil

import numpy as np
import pandas as pd
import pytest

from validation_assets import audit
from validation_assets.operations.publish import publish

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("hub"), np.random.default_rng(0)
    dose = rng.normal(size=600)
    table = pd.DataFrame({"patient": np.arange(600) // 6, "dose": dose, "ill": dose > rng.normal(size=600)})
    for release, split in (("1.0", "random"), ("1.1", "group")):
        settings = {"backends": ["dummy", "linear"], "cv": "3x1", "split": split, "release": release}
        audit(table, target="ill", group="patient", out=folder / "store", **settings)
    publish(folder / "store", folder / "site")
    return folder / "site"


@pytest.fixture(scope="module")
def page():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        yield browser.new_page(viewport={"width": 360, "height": 740}, offline=True)
        browser.close()


def test_a_real_failure_leads_from_the_hub_to_its_dossier(site, page):
    page.goto((site / "index.html").as_uri())
    assert page.inner_text(".word") == "1 of 1 case passing"
    assert page.inner_text("#failures .badge") == "UNDISCLOSED"
    page.click("#failures .subject a")
    page.click("#history .badge.FAIL")
    assert page.inner_text(".word") == "FAIL"
    assert page.inner_text("#open .subject b") == "group_overlap"
    assert page.locator("figure svg").first.bounding_box()["width"] > 300


def test_every_page_fits_a_phone_and_loads_nothing_else(site, page):
    paths, asked = sorted(site.glob("*.html")), []
    page.on("request", lambda request: asked.append(request.url))
    for path in paths:
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path.name
    assert len(paths) == 5
    assert asked == [path.as_uri() for path in paths]
