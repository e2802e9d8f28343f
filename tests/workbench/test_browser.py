"""The system's Chromium against `assay workbench`. Set ASSAY_SCREENSHOTS to a folder to keep pictures."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

from tests.capabilities.documents.packs import write_pack
from tests.support import small_table
from validation_assets.api.documents.calibration import Round
from validation_assets.records import limits
from validation_assets.store.store import Store

pytestmark = pytest.mark.browser
ASSAY = [sys.executable, "-m", "validation_assets"]
PATIENCE_MS = 300_000
expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def workbench(store):
    command = [*ASSAY, "workbench", "--port", "0", "--out", store]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as server:
        try:
            yield next(line for line in server.stderr if "http://" in line).split()[-1]
        finally:
            os.killpg(server.pid, signal.SIGINT)  # as Ctrl-C does


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "Chromium is not installed: run make test-browser"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with workbench(store := tmp_path_factory.mktemp("store")) as address:
        yield store, address


@pytest.fixture
def page(browser, served):
    context, faults = browser.new_context(base_url=served[1]), []
    context.set_default_timeout(PATIENCE_MS)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
    yield context.new_page()
    context.close()
    assert not faults


def look(page, name):
    """No page may be wider than a phone or a laptop."""
    for width in (390, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        if folder := os.environ.get("ASSAY_SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{width}.png"), full_page=True)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def upload(page, file, address=""):
    page.goto(f"{address}/")
    page.get_by_label("Table to upload").set_input_files(file)


def test_from_an_upload_to_a_dossier_across_a_restart(page, real_data, tmp_path):
    with workbench(tmp_path) as address:
        upload(page, real_data / "Telco-Customer-Churn.csv", address)
        expect(page.locator(".byline")).to_contain_text("7,043 rows · 21 columns")
        page.get_by_label("Target", exact=True).select_option("Churn")
        expect(page.locator("tr", has_text="Left out: identifier")).to_contain_text("customerID")
        page.get_by_label("Leave out: gender").check()
        expect(page.locator("#summary")).to_contain_text("positive is “Yes” · 18 predictors")
        look(page, "data")
        press(page, "Continue")
        for name in ("histgb", "lightgbm"):
            page.locator(f"[name=backends][value={name}]").uncheck()
        page.get_by_label("Incumbent").select_option("dummy")
        page.get_by_label("Candidate").select_option("linear")
        expect(page.locator("#yaml")).to_contain_text("candidate: linear")
        expect(page.locator("#yaml")).to_contain_text("drop: [gender]")
        look(page, "configure")
        press(page, "Run experiment")
        expect(page.get_by_role("button", name="Cancel")).to_be_visible()
        link = page.url.removeprefix(address)
        page.goto("about:blank")
    with workbench(tmp_path) as address:
        page.goto(address + link)
        expect(page.locator("#decision .word")).to_have_text("PASS")
        look(page, "results")
        page.get_by_role("link", name="Open the dossier").click()
        expect(page.locator("#decision .word")).to_have_text("PASS")
        expect(page.locator("main")).to_contain_text("7,043")


def test_from_a_scenario_to_a_dossier_and_a_comparison(page, served):
    page.goto("/")
    look(page, "start")
    page.get_by_role("link", name="Describe a scenario").click()
    page.get_by_label("What is predicted").fill("Who cancels?")
    page.get_by_label("Rows", exact=True).fill("400")
    page.get_by_label("Predictors", exact=True).fill("5")
    look(page, "describe")
    press(page, "Review the specification")
    page.locator("summary", has_text="tenure").click()
    page.locator("[name='field.name']").first.fill("months")
    press(page, "Preview")
    expect(page.locator("#preview thead")).to_contain_text("months")
    look(page, "specification")
    page.locator("[name=name]").fill("small")
    press(page, "Save")
    expect(page.locator("#summary")).to_contain_text("5 predictors")
    assert pd.read_parquet(served[0] / "datasets/small/table.parquet").shape == (400, 7)
    assert not (served[0] / "experiments").exists()
    press(page, "Continue")
    for name in ("histgb", "lightgbm"):
        page.locator(f"[name=backends][value={name}]").uncheck()
    press(page, "Run experiment")
    look(page, "progress")
    page.get_by_role("link", name="Open the dossier").click()
    expect(page.locator(".stamp")).to_have_text("Synthetic data")
    expect(page.locator(".lede")).to_have_text("Who cancels?")

    page.go_back()
    page.get_by_role("link", name="Choose data").click()
    page.get_by_label("Leave out: months").check()
    press(page, "Continue")
    press(page, "Run experiment")
    press(page, "Cancel")
    expect(page.locator("#decision .word")).to_have_text("CANCELLED")
    look(page, "cancelled")
    press(page, "Resume")
    expect(page.get_by_role("link", name="Open the dossier")).to_be_visible()
    page.get_by_role("link", name="Past experiments").click()
    for nth in (0, 1):
        page.get_by_role("checkbox").nth(nth).check()
    look(page, "past")
    press(page, "Compare the two")
    expect(page.locator("#settings")).to_contain_text("months")
    press(page, "Run the paired test")
    expect(page.locator("main")).to_contain_text("By log loss, ")
    look(page, "compare")


def test_a_bad_file_gets_its_message(page, tmp_path):
    lines = small_table().to_csv(index=False).splitlines()
    (broken := tmp_path / "broken.csv").write_text("\n".join([*lines[:14], '1,2,"red,no', *lines[14:]]))
    upload(page, broken)
    expect(page.get_by_role("alert")).to_contain_text("line 15")
    look(page, "bad-file")

    (other := tmp_path / "windows.csv").write_text(
        "\n".join(lines).replace("green", "grün"), encoding="cp1252"
    )
    upload(page, other)
    expect(page.get_by_role("alert")).to_contain_text("“Encoding”")
    page.get_by_label("Encoding").fill("cp1252")
    press(page, "Read again")
    expect(page.locator(".columns")).to_contain_text("grün")

    with (huge := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.UPLOAD_BYTES + 1)
    upload(page, huge)
    expect(page.get_by_role("alert")).to_contain_text("above the upload limit of 200 MB")


def test_a_grading_round_by_keyboard(page, served, tmp_path):
    subprocess.run([*ASSAY, "run", write_pack(tmp_path / "notes", cases=3), "--out", served[0]], check=False)
    (run_dir,) = Store(served[0]).runs("notes-all")
    round_ = Round.open(run_dir, Store(served[0]))
    sample, expected = round_.sample(), {}
    page.goto("/grading")
    page.locator(".shelf a").click()
    page.get_by_label("Your name").fill("Test grader")
    page.keyboard.press("Enter")
    for at, material in enumerate(sample, 1):
        page.wait_for_url(f"**/output?*at={at}")
        assert "stand-in" not in page.content() and "matcher" not in page.content()
        for number, item in enumerate(round_.items_of(material)):
            met = material.reference(item).evidence[0].casefold() in material.output.casefold()
            expected[material.key, item.id] = int(met)
            page.keyboard.press(str(int(met)))
            if (at, number) == (2, 0):
                expect(page.get_by_role("status")).to_have_text("Saved")
                assert round_.grades_of("Test grader") == expected
                # Asking for the agreement too early leads back to the first item without a grade.
                page.goto(page.url.replace("/output?", "/agreement?"))
                expect(page.locator(".criterion :checked")).to_have_count(1)
                look(page, "grade")
        page.keyboard.press("Enter")
    expect(page.locator("#agreement")).to_contain_text("Kappa, judge against humans, is 1")
    assert round_.grades_of("Test grader") == expected
    look(page, "agreement")
    press(page, "Write a dossier with these grades")
    expect(page.locator("main")).to_contain_text("one opinion cannot calibrate a judge")


def changed(page, act):
    """Does something to a live form, and waits for the page to take the answer in."""
    with page.expect_response(lambda response: "/datasets/" in response.url):
        act()
    expect(page.locator("form[aria-busy]")).to_have_count(0)


@pytest.mark.parametrize("role", ["Target", "Group"])
def test_a_column_stays_left_out_when_its_role_changes_and_changes_back(page, role):
    page.goto("/datasets/example.diabetes?target=target&drop=bmi&drop=bp")
    choice = page.get_by_label(role, exact=True)
    before = choice.input_value()
    changed(page, lambda: choice.select_option("bmi"))
    changed(page, lambda: choice.select_option(before))
    expect(page.get_by_label("Leave out: bmi")).to_be_checked()
    page.get_by_role("button", name="Continue").click()
    assert yaml.safe_load(page.locator("#yaml").inner_text())["data"]["drop"] == ["bmi", "bp"]


def test_limits_survive_a_visit_to_the_data(page):
    page.goto("/datasets/example.diabetes/configure?target=target&incumbent=linear&candidate=histgb")
    page.get_by_label("Max quality drop").fill("0.07")
    page.get_by_role("link", name="Change the data").click()
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_label("Max quality drop")).to_have_value("0.07")


def test_a_change_that_the_server_did_not_check_is_not_shown_as_sound(page):
    page.goto("/datasets/example.diabetes?target=target&drop=bmi")
    page.route("**/datasets/**", lambda route: route.abort())
    page.get_by_label("Leave out: bmi").uncheck()
    expect(page.locator("#problems")).to_contain_text("your last change is not checked")
    expect(page.locator("#problems")).not_to_contain_text("None so far")
