import shutil

import pytest

from tests.capabilities.documents.in_process import result_of
from tests.capabilities.documents.packs import planted, write_pack
from tests.workbench.support import mistakes, words
from validation_assets.api.documents.calibration import Round
from validation_assets.capabilities.documents.grading.material import Material
from validation_assets.capabilities.documents.rubric import Gold, RubricItem
from validation_assets.store.store import Store
from validation_assets.workbench.desk import references


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("judged")
    result_of(write_pack(folder / "pack", cases=3, suts=[planted("sound")]), Store(folder / "store"))
    return folder / "store"


@pytest.fixture
def round_(judged, store):
    (run_dir,) = Store(shutil.copytree(judged, store)).runs()
    return Round.open(run_dir, Store(store))


@pytest.fixture
def here(round_):
    return f"/grading/{round_.run.path.parent.name}/{round_.run.path.name}"


def grade_all(round_, name):
    round_.record(
        name, {(each.key, item.id): 1 for each in round_.sample() for item in round_.items_of(each)}
    )


def test_the_scores_of_the_judge_stay_closed_until_there_are_grades(client, round_, here):
    for name in ("dossier.html", "evidence/grades.parquet"):
        assert client.get(f"{here}/{name}").status_code == 422
    grade_all(round_, "Test A")
    frozen = client.post(f"{here}/freeze")
    assert (frozen.status_code, frozen.url.path.rpartition("/")[2]) == (200, "dossier.html")


def test_a_name_that_cannot_be_used_is_refused_before_any_grading(client, round_, here):
    grade_all(round_, "Test Zoë")
    assert "who has graded already" in words(client.get(f"{here}/output", params={"grader": "Test Zoe"}))


def test_no_agreement_is_shown_for_a_run_that_was_altered_meanwhile(client, round_, here):
    grade_all(round_, "Test A")
    assert "Kappa" in words(client.get(f"{here}/agreement", params={"grader": "Test A"}))
    (findings := round_.run.path / "findings.json").chmod(0o644)
    findings.write_text("[]")
    assert "findings.json has changed" in words(client.get(f"{here}/agreement", params={"grader": "Test A"}))


def graded(client, round_, here, **fields):
    """A post from the page of the first output."""
    place = {"grader": "Test A", "at": "1", "output": round_.sample()[0].key, "stay": "yes"}
    return client.post(f"{here}/output", data=place | fields)


def test_an_old_page_does_not_undo_a_correction(client, round_, here):
    graded(client, round_, here, **{"score.0": "1", "was.0": ""})
    graded(client, round_, here, **{"score.0": "0", "was.0": "1"})
    untouched = graded(client, round_, here, **{"score.0": "1", "was.0": "1", "score.1": "1", "was.1": ""})
    assert untouched.status_code == 204
    clash = graded(client, round_, here, **{"score.0": "1", "was.0": ""})
    assert clash.status_code == 409 and "graded on another page" in words(clash)
    assert list(round_.grades_of("Test A").values()) == [0, 1]


def test_a_skipped_output_is_pointed_out(client, round_, here):
    assert "not fully graded: output 1" in words(graded(client, round_, here, stay=""))
    last = {"at": len(round_.sample()), "output": round_.sample()[-1].key, "stay": ""}
    assert "This output was skipped" in words(graded(client, round_, here, **last))


def test_a_frozen_dossier_stays_closed_to_a_grader_who_has_not_finished(client, round_, here):
    grade_all(round_, "Test B")
    graded(client, round_, here, **{"score.0": "1"})
    dossier = client.post(f"{here}/freeze", data={"grader": "Test B"})
    assert dossier.status_code == 200 and "Back to the grading round" in dossier.text
    for address in (dossier.url.path, dossier.url.path.replace("/grading/", "/dossiers/")):
        for asking in ({}, {"grader": "Test A"}, {"reader": "1"}):
            assert "Who is reading?" in words(client.get(address, params=asking))


def test_freezing_twice_writes_one_run_and_the_round_links_to_it(client, round_, here, store):
    grade_all(round_, "Test A")
    first, second = (client.post(f"{here}/freeze").url.path for _ in range(2))
    assert first == second and len(Store(store).runs()) == 2
    assert first in client.get(here).text and "test a 12 of 12 outputs" in words(client.get(here))
    assert client.get("/grading").text.count("Outputs of") == 1


def test_a_round_goes_on_when_its_pack_gives_other_outputs(client, round_, here, store, tmp_path):
    result_of(write_pack(tmp_path / "pack", cases=4, suts=[planted("sound")]), Store(store))
    listing = client.get("/grading").text
    assert listing.count("Outputs of") == 2 and here in listing


def test_a_grader_is_set_aside_with_a_reason_that_the_dossier_gives(client, round_, here):
    def finding():
        return next(each for each in round_.agreement() if getattr(each, "check", ""))

    for name in ("Test A", "Test B"):
        grade_all(round_, name)
    before = finding()
    graded(client, round_, here, grader="Trial", **{"score.0": "0"})
    with_trial = finding()
    assert "reason" in mistakes(client.post(f"{here}/standing", data={"aside": "trial"}))
    client.post(f"{here}/standing", data={"aside": "trial", "reason": "Trying the keys."})
    told = ' Set aside: trial, who gave the judge\'s score in 1 of 1 grades ("Trying the keys.").'
    assert finding() == before.model_copy(update={"message": before.message + told}) != with_trial
    assert "Trying the keys." in client.post(f"{here}/freeze").text
    assert "has been set aside" in words(client.get(f"{here}/output", params={"grader": "Trial"}))
    client.post(f"{here}/standing", data={"restore": "trial"})
    assert finding() == with_trial


def test_a_reference_is_shown_in_whole_words():
    item = RubricItem(id="sodium", statement="Names it.")
    material = Material(
        "c", "Hyponatraemia of 121.", "", None, {"sodium": Gold(evidence=["hyponatr", "low salt"])}
    )
    assert references(material, item) == ["Hyponatraemia · low salt"]
