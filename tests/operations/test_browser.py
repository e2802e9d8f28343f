import json
import re
import shutil
import subprocess

import pytest

from tests.operations.support import ASSAY, dagster_ui, environment, eventually, graphql
from validation_assets.store.run import Run
from validation_assets.store.store import Store

pytestmark = pytest.mark.browser


def test_a_command_shows_in_the_ui_where_materialize_gives_the_same_findings(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    (tmp_path / "diabetes.yaml").write_text(
        "data: {example: diabetes}\nsplit: {cv: 2x1}\nbackends: [linear]\n"
    )
    command = [*ASSAY, "run", "diabetes.yaml", "--json"]
    printed = subprocess.run(command, cwd=tmp_path, env=environment(), capture_output=True, check=True).stdout
    store = Store(tmp_path / "assay-evidence")

    with dagster_ui(tmp_path, "diabetes.yaml") as url, playwright.sync_playwright() as driver:
        runs = graphql(url, "{ runsOrError { ... on Runs { results { jobName status } } } }")["runsOrError"][
            "results"
        ]
        assert [(run["jobName"], run["status"]) for run in runs] == [
            (job, "SUCCESS") for job in ("conclude", "cells", "prepare")
        ]

        quiet = [
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ]
        page = driver.chromium.launch(executable_path=chromium, args=quiet).new_page(
            viewport={"width": 1500, "height": 950}
        )
        page.set_default_timeout(120_000)
        page.goto(f"{url}/assets/report?view=partitions&partition=diabetes")
        page.get_by_text(json.loads(printed)["cases"][0]["run_id"], exact=True).wait_for()
        page.screenshot(path=tmp_path / "report.png")

        page.goto(f"{url}/locations/validation_assets.definitions/jobs/conclude")
        page.get_by_role("button", name=re.compile("Materialize all")).click()
        page.get_by_role("dialog").get_by_text("All", exact=True).click()
        page.screenshot(path=tmp_path / "dialog.png")
        page.get_by_role("button", name=re.compile("^Launch")).click()
        eventually(lambda: len(store.runs()) == 2)

    from_the_command, from_the_ui = (Run.open(path).result for path in store.runs())
    assert from_the_ui.findings == from_the_command.findings
    assert from_the_ui.run_id == from_the_command.run_id
