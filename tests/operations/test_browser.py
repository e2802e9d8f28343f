"""Dagster's UI in Chromium, under one real daemon. The tests follow one operator's day, in order."""

import json
import re
import shutil
import signal
import subprocess

import psutil
import pytest

from tests.operations.support import ASSAY, dagster_ui, environment, eventually, graphql, is_alive
from validation_assets.store.run import Run
from validation_assets.store.store import Store

pytestmark = pytest.mark.browser

STORE = "a [x]"
IRIS = "data: {example: iris}\nsplit: {cv: holdout}\ndefault_checks: false\n"
STEERED = (
    IRIS + "backends: [{backend: sklearn, name: own, estimator: 'tests.operations.estimators:Steered'}]\n"
)
CASES = {
    "pack": "defaults:\n  backends: [dummy, linear]\n",
    "weak-swap": IRIS.replace("holdout", "2x1") + "swap: {incumbent: linear, candidate: dummy}\n",
    "steered": STEERED,
    "grown": IRIS,
}
LAUNCHED = "... on LaunchRunSuccess { run { id } }"
LOCATION = "validation_assets.definitions"


class Operator:
    def __init__(self, folder, ui, page):
        self.folder, self.ui, self.page, self.store = folder, ui, page, Store(folder / STORE)

    def sees(self, path, *texts):
        if path:
            self.page.goto(self.ui.url + path)
        try:
            for text in texts:
                self.page.get_by_text(text).locator("visible=true").first.wait_for()
        finally:
            self.page.screenshot(
                path=self.folder / f"{re.sub(r'[^a-zA-Z0-9]+', '-', f'{path} {texts[0]}')[:90]}.png"
            )

    def asset(self, key, fields):
        node = f"assetNodeOrError(assetKey: {{path: {json.dumps(key.split('/'))}}})"
        query = f"{{ {node} {{ ... on AssetNode {{ {fields} }} }} }}"
        return graphql(self.ui.url, query)["assetNodeOrError"]

    def launch(self, job, partition, asset=None):
        """The request that the Launch button sends."""
        selector = {"repositoryLocationName": LOCATION, "repositoryName": "__repository__", "jobName": job}
        selector |= {"assetSelection": [{"path": asset.split("/")}]} if asset else {}
        tags = [{"key": "dagster/partition", "value": partition}]
        given = re.sub(
            r'"(\w+)":', r"\1:", json.dumps({"selector": selector, "executionMetadata": {"tags": tags}})
        )
        query = f"mutation {{ launchRun(executionParams: {given}) {{ {LAUNCHED} }} }}"
        return graphql(self.ui.url, query)["launchRun"]["run"]["id"]

    def status(self, run_id):
        return next(run["status"] for run in self.ui.runs() if run["id"] == run_id)

    def ending(self, run_id):
        eventually(lambda: self.status(run_id) in ("SUCCESS", "FAILURE"))
        return self.status(run_id)

    def command(self, *arguments):
        there = {"cwd": self.folder, "env": environment(STEER=str(self.folder)), "text": True}
        command = [*ASSAY, *arguments, "--out", STORE]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **there)


@pytest.fixture(scope="module")
def operator(tmp_path_factory):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    folder = tmp_path_factory.mktemp("ui")
    (folder / "pack").mkdir()
    for name, text in CASES.items():
        (folder / "pack" / f"{name}.yaml").write_text(text)
    Operator(folder, None, None).command(
        "run", "pack", "--case", "weak-swap", "--case", "grown"
    ).communicate()
    quiet = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with (
        dagster_ui(folder, "pack", "--out", STORE, STEER=str(folder)) as ui,
        playwright.sync_playwright() as driver,
    ):
        browser = driver.chromium.launch(executable_path=chromium, args=quiet)
        page = browser.new_page(viewport={"width": 1500, "height": 950})
        page.set_default_timeout(120_000)
        yield Operator(folder, ui, page)


@pytest.fixture(autouse=True)
def _blank_between_tests(operator):
    """An open page keeps the server busy."""
    yield
    operator.page.goto("about:blank")


def test_assays_settings_apply_below_a_path_that_reads_as_a_pattern(operator):
    operator.sees("/deployment/config", "applyLimitPerUniqueValue")
    assert re.search(
        r"telemetry:\s+enabled: false", graphql(operator.ui.url, "{ instance { info } }")["instance"]["info"]
    )


def test_a_failed_case_is_red_is_found_by_name_and_opens_its_dossier(operator):
    assert [run["status"] for run in operator.ui.runs("validate")] == ["FAILURE", "SUCCESS"]
    operator.sees("/runs", "Failure", re.compile("verdict.*FAIL"))
    operator.page.keyboard.press("/")
    operator.page.keyboard.type("weak-swap")
    operator.sees(None, re.compile("cases ?/ ?weak-swap"))
    operator.page.get_by_text(re.compile("cases ?/ ?weak-swap")).first.click()
    operator.sees(None, "materialize the job", "open the dossier")
    link = operator.page.locator("a[href$='dossier.html']").first.get_attribute("href")
    operator.sees("/assets/cases/weak-swap?view=checks", "weak-swap is FAIL")
    operator.page.goto(link)
    operator.sees(None, "Validation dossier")


def test_each_backend_has_the_cells_of_its_own_cases(operator):
    operator.sees("/assets/fit/own?view=partitions", "steered/holdout/s0", "Missing (1)")
    assert operator.asset("fit/own", "partitionKeys") == {"partitionKeys": ["steered/holdout/s0"]}


def test_conclude_is_refused_before_the_cells(operator):
    prepare, conclude = operator.launch("prepare", "steered"), operator.launch("conclude", "steered")
    assert (operator.ending(prepare), operator.ending(conclude)) == ("SUCCESS", "FAILURE")
    operator.sees(f"/runs/{conclude}?logs=type%3ASTEP_FAILURE", "have not run")
    assert not operator.store.runs("steered")


def test_after_five_kills_the_next_run_starts(operator):
    (operator.folder / "wait").touch()
    *doomed, spared = (operator.launch("nightly", case) for case in [*["steered"] * 5, "grown"])
    for run in doomed:
        eventually(lambda run=run: operator.status(run) == "STARTED")
        assert operator.status(spared) == "QUEUED"
        operator.ui.process_of(run).kill()
        assert operator.ending(run) == "FAILURE"
    assert operator.ending(spared) == "SUCCESS"
    (operator.folder / "wait").unlink()
    operator.sees("/runs", spared[:8], re.compile("verdict.*PASS"))


def test_a_crashed_cell_is_failed_and_is_fitted_again_before_ones_eyes(operator):
    cell = ("__ASSET_JOB", "steered/holdout/s0", "fit/own")
    (operator.folder / "raise").touch()
    assert operator.ending(operator.launch(*cell)) == "FAILURE"
    operator.sees("/assets/fit/own?view=partitions", "Failed (1)")

    (operator.folder / "raise").rename(operator.folder / "wait")
    operator.sees(f"/runs/{operator.launch(*cell)}", "STEP_START")
    (operator.folder / "wait").unlink()
    operator.sees(None, "RUN_SUCCESS")  # without a reload
    operator.sees("/assets/fit/own?view=partitions", "Failed (0)", "Materialized (1)")


def test_an_edit_makes_stale_what_it_affects_and_a_broken_or_deleted_case_is_left_out(operator):
    pack = operator.folder / "pack"
    (pack / "grown.yaml").write_text(IRIS + "seeds: [0, 1]\n")
    (pack / "weak-swap.yaml").write_text(CASES["weak-swap"].replace("dummy", "dumy"))
    (pack / "watching.yaml").write_text(IRIS + "watch: {folder: ., incumbent: linaer}\n")
    (pack / "steered.yaml").unlink()
    eventually(lambda: operator.asset("report", "partitionKeys") == {"partitionKeys": ["grown"]})
    assert operator.ending(operator.launch("__ASSET_JOB", "grown/holdout/s1", "fit/linear")) == "SUCCESS"

    def staleness(key):
        return operator.asset(key, 'staleStatus(partition: "grown")')["staleStatus"]

    eventually(lambda: staleness("report") == "STALE")
    assert staleness("data") == "FRESH"
    operator.sees("/assets/report?view=partitions&partition=grown", re.compile("Unsynced|new dependency"))
    operator.sees("/assets/malformed_cases", "weak-swap.yaml:4", "watching.yaml:4")
    eventually(lambda: [run for run in operator.ui.runs("cases_do_not_load") if run["status"] == "FAILURE"])
    operator.sees("/overview/activity/timeline", "cases_do_not_load")
    hub = operator.store.root / "hub" / "index.html"
    eventually(lambda: hub.exists() and "no longer loads" in hub.read_text())
    operator.page.goto(hub.as_uri())
    operator.sees(None, "no longer loads", "CANNOT RUN")
    assert len(operator.store.runs("weak-swap")) == 1


def test_one_action_validates_a_case_and_leaves_nothing_stale(operator):
    operator.sees(f"/locations/{LOCATION}/jobs/validate", "Start here")
    operator.page.get_by_role("button", name=re.compile("Materialize all")).click()
    operator.page.get_by_role("dialog").get_by_text("All", exact=True).click()
    operator.page.get_by_role("button", name=re.compile("^Launch")).click()
    eventually(lambda: len(operator.store.runs("grown")) == 3)
    result = Run.open(operator.store.runs("grown")[-1]).result
    assert (result.verdict, len(result.cells)) == ("PASS", 4)
    launched = operator.ui.runs("validate")[0]
    assert (operator.ending(launched["id"]), launched["tags"]["assay/lane"]) == ("SUCCESS", "cases")
    for key, partition in (("report", "grown"), ("all_cells", "grown"), ("predict", "grown/holdout/s0")):
        assert operator.asset(key, f'staleStatus(partition: "{partition}")') == {"staleStatus": "FRESH"}, key
    operator.sees("/assets/bootstrap?view=partitions&partition=grown", "linear accuracy")


@pytest.mark.parametrize(("how", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_command_that_is_stopped_in_a_fit_says_little_and_leaves_no_run_started(operator, how, code):
    (operator.folder / "stopped.yaml").write_text(STEERED + "seeds: [9]\n")
    (operator.folder / "fitting").unlink(missing_ok=True)
    (operator.folder / "wait").touch()
    command = operator.command("run", "stopped.yaml")
    eventually((operator.folder / "fitting").exists)
    # A terminal signals every process of the group, and a worker has a session of its own.
    for process in [*psutil.Process(command.pid).children(), command]:
        process.send_signal(how)
    _, said = command.communicate(timeout=300)
    assert command.returncode == code and "Traceback" not in said
    assert ("Interrupted" in said) is (how == signal.SIGINT)
    eventually(lambda: all(run["status"] != "STARTED" for run in operator.ui.runs("validate")))


def test_the_ui_stops_when_a_script_kills_it_and_a_damaged_database_is_named(operator):
    family = [operator.ui.process, *operator.ui.process.children(recursive=True)]
    operator.ui.process.terminate()

    eventually(lambda: not any(map(is_alive, family)))
    (database := operator.store.root / "dagster_home" / "history" / "runs.db").write_text("spoiled " * 999)
    _, said = (command := operator.command("ui")).communicate(timeout=300)
    assert command.returncode == 2 and str(database) in said and "may be deleted" in said
