"""Grading by keyboard, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.capabilities.documents.in_process import result_of
from tests.capabilities.documents.packs import planted, write_pack
from tests.workbench.chromium import look, press
from tests.workbench.support import until
from validation_assets.api.documents.calibration import Round
from validation_assets.store.store import Store

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def round_(served, tmp_path_factory):
    store = Store(served.store)
    result_of(write_pack(tmp_path_factory.mktemp("pack") / "notes", cases=3, suts=[planted("sound")]), store)
    return Round.open(store.runs()[0], store)


def sit_down(page, name):
    page.goto("/grading")
    page.locator(".shelf a").click()
    page.get_by_label("Your name").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator(".criterion.current")).to_be_visible()


def scores(round_, name, at):
    grades, material = round_.grades_of(name), round_.sample()[at - 1]
    return [grades.get((material.key, item.id)) for item in round_.items_of(material)]


def test_a_round_typed_without_a_pause_ends_in_a_dossier_with_a_way_back(page, round_):
    sit_down(page, "Test grader")
    assert "stand-in" not in page.content() and "matcher" not in page.content()
    look(page, "grade")
    expected = {}
    for material in round_.sample():
        for item in round_.items_of(material):
            met = material.reference(item).evidence[0].casefold() in material.output.casefold()
            expected[material.key, item.id] = int(met)
            page.keyboard.press(str(int(met)))
        page.keyboard.press("Enter")
    expect(page.locator("#agreement")).to_contain_text("Kappa, judge against humans, is 1")
    assert round_.grades_of("Test grader") == expected
    look(page, "agreement")
    press(page, "Write a dossier with these grades")
    expect(page.locator("main")).to_contain_text("one opinion cannot calibrate a judge")
    page.get_by_role("link", name="Back to the grading round").click()
    page.get_by_text("Set a grader aside").click()
    look(page, "round")
    page.get_by_role("link", name="Dossier of").click()
    look(page, "closed")
    page.goto("/grading")
    look(page, "rounds")


def test_keys_work_in_a_narrow_window_and_after_a_click_and_space_grades_nothing(page, round_):
    page.set_viewport_size({"width": 880, "height": 400})
    sit_down(page, "Narrow")
    page.keyboard.press("Space")
    until(lambda: page.evaluate("scrollY"))
    page.locator(".paper").first.click()
    page.keyboard.press("f")
    page.keyboard.press("Enter")
    expect(page.locator("#skipped")).to_contain_text("output 1")
    assert scores(round_, "Narrow", 1) == [1, None, None]
    look(page, "skipped")


def test_back_and_a_second_tab_leave_a_correction_alone(page, round_):
    sit_down(page, "Twice")
    (other := page.context.new_page()).goto(page.url)
    for key in ("1", "1", "1", "Enter", "p", "0"):
        page.keyboard.press(key)
    until(lambda: page.evaluate("1") and scores(round_, "Twice", 1) == [0, 1, 1])
    page.go_back()
    expect(page.locator(".doing b")).to_contain_text("Output 2")
    page.go_back()
    expect(page.locator(".doing b")).to_contain_text("Output 1")
    page.keyboard.press("Enter")
    expect(page.locator(".doing b")).to_contain_text("Output 2")
    other.keyboard.press("1")
    expect(other.locator("#mistakes")).to_contain_text("graded on another page")
    assert scores(round_, "Twice", 1) == [0, 1, 1]


def test_grades_wait_for_a_server_that_is_down(page, round_, served):
    def grade_and_turn_back():
        for key in "101p":
            page.keyboard.press(key)
        expect(page.locator("#unsaved")).to_contain_text("Not saved yet")

    sit_down(page, "Patient")
    page.keyboard.press("Enter")
    expect(page.locator(".doing b")).to_contain_text("Output 2")
    served.restart(grade_and_turn_back)
    expect(page.locator("#unsaved")).to_be_empty()
    assert scores(round_, "Patient", 2) == [1, 0, 1]
