"""The main paths in the system's Chromium. Set ASSAY_SCREENSHOTS to a folder to keep pictures."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.support import small_table
from tests.workbench.chromium import look, press, settle, shown_case, upload
from tests.workbench.support import in_mixed_units, logged, scored
from validation_assets.records import limits

pytestmark = pytest.mark.browser


def test_from_an_upload_to_a_dossier_across_a_restart(page, served, real_data):
    upload(page, real_data / "Telco-Customer-Churn.csv")
    expect(page.locator(".byline")).to_contain_text("7,043 rows · 21 columns")
    page.get_by_label("Target", exact=True).select_option("Churn")
    expect(page.locator("tr", has_text="Left out: identifier")).to_contain_text("customerID")
    page.get_by_label("Leave out: gender").check()
    expect(page.locator("#summary")).to_contain_text("positive is “Yes” · 18 predictors")
    look(page, "data")
    press(page, "Continue")
    for name in ("histgb", "lightgbm"):
        page.locator(f"[name=backends][value={name}]").uncheck()
    page.get_by_label("Incumbent", exact=True).select_option("dummy")
    page.get_by_label("Candidate").select_option("linear")
    case = shown_case(page)
    assert (case["swap"]["candidate"], case["data"]["drop"]) == ("linear", ["gender"])
    look(page, "configure")
    with served.queue_held():
        press(page, "Run experiment")
        expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    served.restart()
    expect(page.locator("#decision .word")).to_have_text("PASS")
    look(page, "results")
    page.get_by_role("link", name="Open the dossier").click()
    expect(page.locator("#decision .word")).to_have_text("PASS")
    expect(page.locator("main")).to_contain_text("7,043")


def test_from_a_scenario_to_a_dossier_and_a_comparison(page, served):
    page.goto("/")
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
    assert pd.read_parquet(served.store / "datasets/small/table.parquet").shape == (400, 7)
    press(page, "Continue")
    for name in ("histgb", "lightgbm"):
        page.locator(f"[name=backends][value={name}]").uncheck()
    page.get_by_label("Folds").fill("3x1")
    with served.queue_held():
        press(page, "Run experiment")
        expect(page.get_by_text("Waiting for its turn")).to_be_visible()
        look(page, "progress")
    page.get_by_role("link", name="Open the dossier").click()
    expect(page.locator(".stamp")).to_have_text("Synthetic data")
    expect(page.locator(".lede")).to_have_text("Who cancels?")

    page.go_back()
    press(page, "Change the data")
    page.get_by_label("Leave out: months").check()
    press(page, "Continue")
    with served.queue_held():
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
    expect(page.get_by_role("alert").first).to_contain_text("line 15")
    look(page, "bad-file")

    upload(page, saved(in_mixed_units(), tmp_path / "kg.csv"))
    page.get_by_label("Leave out: mass").wait_for()
    look(page, "units")
    page.get_by_label("Leave out: mass").check()
    expect(page.locator(".columns")).to_contain_text("colour")

    (other := tmp_path / "windows.csv").write_text(
        "\n".join(lines).replace("green", "grün"), encoding="cp1252"
    )
    upload(page, other)
    expect(page.get_by_role("alert").first).to_contain_text("“Encoding”")
    page.get_by_label("Encoding").fill("cp1252")
    press(page, "Read again")
    expect(page.locator(".columns")).to_contain_text("grün")

    with (huge := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.UPLOAD_BYTES + 1)
    upload(page, huge)
    expect(page.get_by_role("alert").first).to_contain_text("above the upload limit of 200 MB")
    look(page, "start")


def saved(table, file):
    table.to_csv(file, index=False)
    return file


def test_a_leak_is_dealt_with_from_its_card_and_stays_left_out(page, real_data):
    upload(page, real_data / "bike_day.csv")
    page.get_by_label("Target", exact=True).select_option("cnt")
    press(page, "Known at prediction time (registered)")
    expect(page.get_by_label("Reason")).to_be_focused()
    look(page, "leak")
    page.locator("[name=reviewed]").uncheck()
    press(page, "Continue")
    expect(page.locator("#plan")).to_contain_text("in the data")
    look(page, "configure-leak")
    press(page, "Leave out all of them")
    expect(page.locator("#problems")).to_have_count(0)
    page.get_by_role("link", name="Change the data").click()
    for target in ("registered", "cnt"):
        page.get_by_label("Target", exact=True).select_option(target)
        settle(page)
    press(page, "Continue")
    assert shown_case(page)["data"]["drop"] == ["casual", "registered"]


def test_a_mistake_is_marked_in_view_and_announced_and_enter_keeps_the_focus(page):
    page.goto("/datasets/example.wine/configure?target=target")
    folds = page.get_by_label("Folds")
    folds.fill("many")
    folds.press("Enter")
    expect(folds).to_have_attribute("aria-invalid", "true")
    expect(folds).to_be_focused()
    page.get_by_label("Name", exact=True).click()
    expect(page.get_by_role("alert").first).to_contain_text("Folds")
    expect(page.get_by_role("alert").first).to_be_in_viewport()
    press(page, "Run experiment")
    expect(folds).to_be_focused()
    expect(page.locator("#cv-mistake")).to_be_in_viewport()
    look(page, "mistake")


def test_a_change_that_the_server_missed_is_not_shown_as_sound_and_is_sent_later(page):
    page.goto("/datasets/example.diabetes?target=target&drop=bmi")
    page.route("**/drafts", lambda route: route.abort())
    page.get_by_label("Leave out: bmi").uncheck()
    expect(page.locator("#unsaved")).to_contain_text("your last change is not checked")
    expect(page.get_by_text("None so far")).to_be_hidden()
    look(page, "no-answer")
    page.reload()
    page.unroute("**/drafts")
    settle(page)
    expect(page.get_by_label("Leave out: bmi")).not_to_be_checked()
    expect(page.get_by_text("None so far")).to_be_visible()


def test_the_pages_work_without_their_scripts(browser, served):
    with browser.new_context(base_url=served.address, java_script_enabled=False) as context:
        (page := context.new_page()).goto("/datasets/example.diabetes?target=target&drop=bmi&drop=bp")
        page.get_by_label("Leave out: bmi").uncheck()
        press(page, "Continue")
        page.get_by_label("Folds").fill("4x1")
        press(page, "Update the case")
        expect(page.locator("#yaml")).to_contain_text("cv: 4x1")
        expect(page.locator("#yaml")).to_contain_text("drop: [bp]")


def test_from_two_sets_of_predictions_to_a_decision(page, tmp_path):
    page.goto("/")
    with page.expect_navigation():
        page.get_by_role("link", name="Compare two sets of predictions").click()
    page.get_by_label("Upload: Candidate").set_input_files(saved(scored(), tmp_path / "model.pkl"))
    expect(page.locator("#unsaved")).to_contain_text("is not a table")
    for side, noise in (("Incumbent", 1.5), ("Candidate", 0)):
        with page.expect_navigation():
            page.get_by_label(f"Upload: {side}").set_input_files(
                saved(scored(4000, noise), tmp_path / f"{side}.csv")
            )
    expect(page.locator("#summary")).to_contain_text("4,000 rows")
    look(page, "predictions")
    press(page, "Continue")
    page.get_by_label("Cost of a false alarm").fill("100")
    page.get_by_label("Cost of a miss").fill("300")
    expect(page.locator("#effect")).to_contain_text("0.25from the costs")
    page.get_by_label("Slide the threshold").press("ArrowRight")
    expect(page.locator("#effect")).to_contain_text("0.26")
    page.get_by_label("Metric with a floor").select_option("auc")
    page.get_by_label("Floor", exact=True).fill("0.7")
    page.locator("[name=protected][value=sex]").check()
    assert shown_case(page)["require"] == {"auc": {"at_least": 0.7}}
    look(page, "decision")
    press(page, "Run experiment")
    expect(page.locator(".answer")).to_contain_text("candidate is better than incumbent")
    expect(page.locator(".answer")).to_contain_text("threshold 0.26")
    look(page, "decided")
    page.get_by_role("link", name="Dossiers").click()
    look(page, "dossiers")
    page.get_by_role("link", name="predictions", exact=True).click()
    look(page, "dossier")
    page.get_by_role("link", name="Back to the results").click()
    press(page, "Change and run again")
    expect(page.get_by_label("Threshold", exact=True)).to_have_value("0.26")


def test_from_a_production_log_to_an_alarm(page, tmp_path):
    log = logged(2800)
    log.loc[2100:, "y"] = 1 - log["y"]
    page.goto("/log")
    for label, table in (("Reference", scored(2000)), ("Production log", log)):
        with page.expect_navigation():
            page.get_by_label(f"Upload: {label}").set_input_files(saved(table, tmp_path / f"{label}.csv"))
    for label, column in (("Target", "y"), ("Prediction", "prediction"), ("Time", "day"), ("Row id", "id")):
        page.get_by_label(label, exact=True).select_option(column)
    settle(page)
    look(page, "log")
    press(page, "Continue")
    expect(page.locator("#effect")).to_be_visible()
    page.locator("[name=protected][value=sex]").check()
    page.get_by_label("Threshold", exact=True).fill("0.4")
    look(page, "log-configure")
    press(page, "Run experiment")
    expect(page.locator("#decision .word")).to_have_text("FAIL")
    expect(page.locator("#open")).to_contain_text("quality_holds")
    look(page, "alarm")
