"""An object store, as a `file://` URL."""

import shutil

import pytest

from tests.support import assay, small_table
from validation_assets import run
from validation_assets.capabilities.documents.grading.grade_book import GradeBook
from validation_assets.capabilities.documents.grading.human_grade import HumanGrade
from validation_assets.records.errors import InputError
from validation_assets.records.execution import Execution
from validation_assets.resources.instance import open_instance
from validation_assets.store.store import Store


def store(folder, name):
    return Store.of(Execution(out=folder / name, remote={"url": f"file://{folder}/remote"}))


def grade(day):
    same = dict.fromkeys(("judge", "output", "case", "item", "grader"), "x")
    return HumanGrade(**same, score=day, max_score=9, judge_score=1, recorded=f"2026-01-0{day}")


def test_grades_outlive_the_local_store_and_join_those_of_another_machine(tmp_path):
    GradeBook.of(Store(tmp_path / "two"), "judge").append([grade(2)])
    one, two = (GradeBook.of(store(tmp_path, name), "judge") for name in ("one", "two"))
    one.append([grade(1), grade(3)])
    shutil.rmtree(tmp_path / "one")
    assert two.read() == one.read() == [grade(1), grade(2), grade(3)]


def test_a_run_that_was_never_shared_is_and_reaches_another_machines_hub(tmp_path, capsys):
    table = small_table()
    for name in ("old", "new"):
        table.assign(id=table.index, y=table.a, prediction=table.b).to_csv(
            tmp_path / f"{name}.csv", index=False
        )
    (tmp_path / "pair.yaml").write_text(
        "data: {predictions: {incumbent: old.csv, candidate: new.csv}}\n"
        "swap: {incumbent: incumbent, candidate: candidate}\n"
    )
    run(tmp_path / "pair.yaml", out=tmp_path / "one")
    assert len(store(tmp_path, "one").runs()) == 1
    (tmp_path / "profile.yaml").write_text(f"remote: {{url: 'file://{tmp_path}/remote'}}\n")
    ended = assay(capsys, "publish", "--out", tmp_path / "two", "--profile", tmp_path / "profile.yaml")
    assert (ended.code, "from 1 run" in ended.out) == (0, True)


def test_settings_that_cannot_work_are_named(tmp_path):
    with pytest.raises(InputError, match=r"remote cannot be used.*s4"):
        Store.of(Execution(out=tmp_path, remote={"url": "s4://bucket"})).runs()
    storage = {"storage": {"sqlite": {"base_dir": {"env": "ASSAY_NOT_SET"}}}}
    with pytest.raises(InputError, match="ASSAY_NOT_SET") as raised:
        open_instance(Execution(out=tmp_path, dagster=storage))
    assert "Stack Trace" not in str(raised.value)
