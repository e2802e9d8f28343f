import shutil

import pytest

from tests.capabilities.documents.in_process import result_of
from tests.capabilities.documents.packs import planted, write_pack
from tests.workbench.support import words
from validation_assets.api.documents.calibration import Round
from validation_assets.store.store import Store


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
