"""Every grade here is test data, computed from the gold answers."""

import pandas as pd
import pytest

from tests.capabilities.documents.in_process import found, result_of
from tests.capabilities.documents.packs import planted, write_pack
from validation_assets.api.documents.calibration import Round
from validation_assets.api.documents.grade_sheet import read_sheets, write_sheet
from validation_assets.capabilities.documents.grading.grade_book import GradeBook
from validation_assets.cli.main import main
from validation_assets.records.errors import InputError
from validation_assets.store.run import Run
from validation_assets.store.store import Store
from validation_assets.tables.read import ReadOptions

JUDGE, PEOPLE = "judge against humans", "human against human"


@pytest.fixture(scope="module")
def run_dir(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graded")
    acceptance = {
        "thresholds": {"mean_score_min": 0.6},
        "expect": [{"check": "judge_agreement", "verdict": "unchecked"}],
    }
    return result_of(
        write_pack(folder, suts=[planted("sound")], acceptance=acceptance), Store(folder / "store")
    ).run_dir


@pytest.fixture
def round_(run_dir, tmp_path):
    return Round.open(run_dir, Store(tmp_path / "store"))


@pytest.fixture
def sheet(round_, tmp_path):
    write_sheet(round_, tmp_path / "sheet.csv")
    table = pd.read_csv(tmp_path / "sheet.csv", dtype=str, keep_default_na=False)
    scores = [
        int(gold.lower() in text.lower())
        for gold, text in zip(table["reference"], table["output"], strict=True)
    ]
    return table.assign(score=scores, grader="test-a")


def true_grades(round_, flip=lambda item: False):
    return {
        (each.key, item.id): float(
            (each.reference(item).evidence[0].lower() in each.output.lower()) != flip(item.id)
        )
        for each in round_.sample()
        for item in round_.items_of(each)
    }


def verdicts(round_):
    return {each.subject[0]: each.verdict for each in round_.agreement() if getattr(each, "subject", ())}


def test_the_sheet_is_blind_and_covers_every_case(round_, tmp_path):
    write_sheet(round_, tmp_path / "sheet.csv", 12)
    table = pd.read_csv(tmp_path / "sheet.csv")
    assert table["score"].isna().all() and table["case"].nunique() == 12
    assert not any(word in table.to_csv() for word in ("sound", "ablation", "gold wording"))
    assert {each.key for each in round_.sample(12)} < {each.key for each in round_.sample(20)}
    with pytest.raises(InputError, match="exists"):
        write_sheet(round_, tmp_path / "sheet.csv")


def test_two_sheets_lead_to_a_calibrated_run_that_stands_alone(run_dir, sheet, tmp_path):
    sheet.to_csv(tmp_path / "a.csv", index=False)
    sheet.assign(grader=["Test-B"] + [""] * (len(sheet) - 1), score=sheet["score"] / 1).to_csv(
        tmp_path / "b.csv", index=False, sep=";", decimal=","
    )
    imports = ["--import", str(tmp_path / "a.csv"), "--import", str(tmp_path / "b.csv")]
    with pytest.raises(SystemExit) as ended:
        main(["grade", str(run_dir), *imports, "--out", str(tmp_path / "store")])
    (path,) = Store(tmp_path / "store").runs()
    result = Run.open_verified(path).result
    assert (ended.value.code, result.verdict, result.as_expected) == (0, "PASS", None)
    assert found(result, "judge_agreement", subject=JUDGE).details["graders"] == ["test-a", "test-b"]
    assert verdicts(Round.open(path, Store(tmp_path / "elsewhere"))) == {JUDGE: "PASS", PEOPLE: "PASS"}


def test_one_person_is_not_two(round_):
    assert round_.record("Test A", true_grades(round_)) > 0 == round_.record(" test  a", true_grades(round_))
    assert verdicts(round_) == {JUDGE: "INCONCLUSIVE"}


def test_a_judge_that_people_contradict_fails(round_):
    for name in ("test-a", "test-b"):
        round_.record(name, true_grades(round_, lambda item: item == "plan"))
    assert verdicts(round_) == {JUDGE: "FAIL", PEOPLE: "PASS", "plan": "INCONCLUSIVE"}


def test_people_who_disagree_fail(round_):
    round_.record("test-a", true_grades(round_))
    round_.record("test-b", true_grades(round_, lambda item: True))
    assert verdicts(round_)[PEOPLE] == "FAIL"


def test_an_item_that_nobody_graded_stays_open(round_):
    for name in ("test-a", "test-b"):
        round_.record(
            name, {place: score for place, score in true_grades(round_).items() if place[1] != "drugs"}
        )
    assert verdicts(round_)["drugs"] == "INCONCLUSIVE"


def test_a_correction_is_appended_and_an_edit_shows(round_):
    place, book = next(iter(true_grades(round_))), GradeBook.of(round_.store, round_.judge)
    for score in (0, 1):
        round_.record("test-a", {place: score})
    assert [each.score for each in book.read()] == [0, 1] and round_.grades_of("test-a") == {place: 1}
    book.path.write_text(book.path.read_text().splitlines()[1])
    with pytest.raises(InputError, match="changed after"):
        book.read()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"score": "0.5"}, "row 3: .* takes 0 or 1"),
        ({"score": "yes"}, "not a number"),
        ({"score": "inf"}, "takes 0 or 1"),
        ({"judge_key": "j0"}, "starts over"),
        ({"output_key": "o0"}, "not an output of this run"),
    ],
)
def test_a_faulty_row_stops_the_whole_import(round_, sheet, tmp_path, changes, message):
    sheet = sheet.astype(str)
    sheet.loc[1, list(changes)] = list(changes.values())
    sheet.to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match=message):
        read_sheets(round_, [tmp_path / "a.csv"], None, ReadOptions())


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_long_prose_does_not_hide_the_separator(round_, sheet, tmp_path, separator):
    sheet.assign(output="Well, then; so.\n" * 80).to_csv(tmp_path / "a.csv", index=False, sep=separator)
    assert read_sheets(round_, [tmp_path / "a.csv"], None, ReadOptions()).scores["test-a"] == true_grades(
        round_
    )


def test_a_workbook_reads_as_the_csv_does(round_, sheet, tmp_path):
    sheet.to_excel(tmp_path / "a.xlsx", index=False)
    assert read_sheets(round_, [tmp_path / "a.xlsx"], None, ReadOptions()).scores == {
        "test-a": true_grades(round_)
    }


@pytest.mark.parametrize(("statement", "status"), [(None, "collected"), ("Reworded.", "not_collected")])
def test_calibration_carries_to_new_outputs_until_the_rubric_changes(round_, tmp_path, statement, status):
    for name in ("test-a", "test-b"):
        round_.record(name, true_grades(round_))
    pack = write_pack(
        tmp_path / "pack", cases=2, axes={"format": [{"style": "tabular"}]}, suts=[planted("sound")]
    )
    if statement:
        rubric = pack / "rubric/rubric.yaml"
        rubric.write_text(rubric.read_text().replace("States the plan.", statement))
    later = Round.open(result_of(pack, round_.store).run_dir, round_.store)
    assert next(each for each in later.agreement() if hasattr(each, "details")).details["status"] == status


@pytest.mark.parametrize("again", ["Test-Zoe", "zoë, test", "Test Zo\u200bë", "testzoe."])
def test_one_person_is_not_two_by_spelling(round_, again):
    round_.record("Test Zoë", true_grades(round_))
    assert round_.record("Test Zoe\u0308", true_grades(round_)) == 0
    with pytest.raises(InputError, match="reads like"):
        round_.record(again, true_grades(round_))


def test_one_file_is_not_two_graders(run_dir, sheet, tmp_path, capsys):
    sheet.assign(grader="").to_csv(tmp_path / "a.csv", index=False)
    command = ["grade", str(run_dir), "--import", str(tmp_path / "a.csv"), "--out", str(tmp_path / "store")]
    for name, code in (("test-a", 3), ("test-b", 2)):
        with pytest.raises(SystemExit) as ended:
            main([*command, "--grader", name])
        assert ended.value.code == code
    assert "This very file" in capsys.readouterr().err


def test_an_item_that_one_person_graded_stays_open(round_):
    grades = true_grades(round_)
    round_.record("test-a", grades)
    round_.record("test-b", {place: score for place, score in grades.items() if place[1] != "drugs"})
    assert verdicts(round_) == {JUDGE: "PASS", PEOPLE: "PASS", "drugs": "INCONCLUSIVE"}


def test_earlier_agreement_does_not_outvote_disagreement_on_this_run(round_, tmp_path):
    pack = write_pack(tmp_path / "pack", suts=[planted("shouts")])
    later = Round.open(result_of(pack, round_.store).run_dir, round_.store)
    disputed = dict(list(true_grades(later, lambda item: True).items())[:3])
    for name in ("test-a", "test-b"):
        round_.record(name, {place: row["judge_score"] for place, row in round_._judged.items()})
        later.record(name, disputed)
    now = verdicts(later)
    assert now[JUDGE] == "PASS" != now[f"{JUDGE} on this run's outputs"]


def test_a_revised_grade_is_spoken_of(round_):
    place = next(iter(true_grades(round_)))
    for score in (0, 1):
        round_.record("test-a", {place: score})
    assert "first given: 1." in next(each.message for each in round_.agreement() if hasattr(each, "message"))


def test_what_graders_only_read_never_stops_an_import(round_, sheet, tmp_path):
    doses = ["5 mg" if row == 7 else "1,5" if row == 9 else str(row) for row in range(len(sheet))]
    sheet.assign(reference=doses, output=doses).to_csv(tmp_path / "a.csv", index=False)
    assert read_sheets(round_, [tmp_path / "a.csv"], None, ReadOptions()).scores["test-a"]


def test_the_default_limit_is_not_called_the_users(round_):
    round_.record("test-a", true_grades(round_))
    assert {each.limit_source for each in round_.agreement() if hasattr(each, "limit")} == {"default"}
