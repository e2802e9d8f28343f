"""Document packs through the graph and its workers."""

import json
import subprocess
import sys
import threading

import pytest

import validation_assets as assay
from tests.capabilities.documents.in_process import found, result_of
from tests.capabilities.documents.packs import NOTES, planted, served, write_case, write_pack
from tests.capabilities.documents.server import Raw, asked, echo, fair_judge, serving
from validation_assets.api.documents.calibration import Round
from validation_assets.operations.publish import publish
from validation_assets.records.errors import InputError
from validation_assets.store.run import Run
from validation_assets.store.store import Store

KEY = "test-key-0123456789"


def judged_by(server):
    binding = {"model_id": "j", "endpoint": server.url, "concurrency": 1}
    return {"kind": "openai_compat", "binding": binding, "grading": {"include_reference": True}}


def test_a_shipped_pack_is_a_dry_run_that_ends_as_declared(tmp_path):
    result = assay.run("case-conference", battery="full", out=tmp_path)
    (case,) = result.cases
    assert (result.exit_code, case.verdict, case.as_expected) == (0, "INCONCLUSIVE", True)
    assert found(case, "information_value", subject="ward_bulletin").value == 0
    page = case.dossier.read_text()
    headings = ("Dry run", "Intended use", "Results by rubric item", "Information values", "not_collected")
    assert all(text in page for text in (*headings, "Approved by", case.run_id))
    assert "6 features" not in page
    publish(tmp_path, tmp_path / "hub")
    assert "case-conference-full" in (tmp_path / "hub/index.html").read_text()


def test_two_frozen_runs_swap_item_by_item_under_one_judge(tmp_path):
    def frozen(name, **pack):
        return result_of(
            write_pack(tmp_path / name, suts=[planted(name)], **pack), Store(tmp_path / "store")
        ).run_dir

    old = frozen("sound")
    (case,) = assay.compare(old, frozen("ignores_drugs")).cases
    assert found(case, "item_drop", subject="drugs").verdict == case.verdict == "FAIL"
    assert found(case, "quality_drop").value == pytest.approx(1 / 3)
    assert found(case, "judge_agreement").is_open
    with pytest.raises(InputError, match="rubrics or judges"):
        assay.compare(old, frozen("cannot_read_tables", judge={"kind": "fake", "version": "2"}))
    regilded = write_pack(tmp_path / "regilded", suts=[planted("sound")])
    write_case(regilded, 0, ground_truth={name: {"evidence": ["Nothing else"]} for name in NOTES})
    with pytest.raises(InputError, match=r"different gold answers or documents\.$"):
        assay.compare(old, result_of(regilded, Store(tmp_path / "store")).run_dir)


@pytest.mark.e2e
def test_every_shipped_battery_ends_as_declared_and_a_smoke_run_works(tmp_path):
    result = assay.run(["case-conference", "remote-consultation"], out=tmp_path)
    assert [case.as_expected for case in result.cases] == [True] * 4
    assert assay.run("remote-consultation", battery="full", out=tmp_path, smoke=True).exit_code == 3


@pytest.mark.e2e
def test_a_run_killed_while_judging_pays_for_nothing_twice(tmp_path, monkeypatch):
    monkeypatch.setenv("PACK_KEY", KEY)
    stuck = threading.Event()

    def judge(body):
        if len(judges.requests) == 5:
            stuck.set()
            judges.closing.wait()
        return fair_judge(body)

    with serving(echo) as models, serving(judge) as judges:
        suts = [served(models.url, api_key_env="PACK_KEY")]
        pack = write_pack(tmp_path / "pack", cases=3, axes={}, suts=suts, judge=judged_by(judges))
        command = [
            sys.executable,
            "-m",
            "validation_assets",
            "run",
            str(pack),
            "--out",
            str(tmp_path / "store"),
        ]
        with subprocess.Popen(command) as process:
            reached = stuck.wait(300)
            process.kill()
        assert reached
        second = subprocess.run([*command, "--json"], capture_output=True, text=True)
    assert (second.returncode, len(models.requests), len(judges.requests)) == (3, 3, 9 + 1)
    run = Run.open_verified(next(iter(Store(tmp_path / "store").runs())))
    assert json.loads(second.stdout)["complete"] and not run.report.facts.stamps
    assert "not repeatable bit for bit" in run.result.dossier.read_text()
    assert "m-2031" in run.tables["outputs"]["raw"][0] and run.tables["outputs"]["seconds"].gt(0).all()
    files = [path for path in (tmp_path / "store").rglob("*") if path.is_file()]
    assert KEY not in second.stderr and not any(KEY.encode() in path.read_bytes() for path in files)


@pytest.mark.e2e
def test_failed_calls_are_retried_alone_and_saved_outputs_are_graded_again(tmp_path):
    broken, out = {"history-01"}, tmp_path / "store"

    def model(body):
        return Raw("{}", 500) if any(word in asked(body) for word in broken) else echo(body)

    with serving(model) as models, serving(fair_judge) as judges:
        settings = {"cases": 3, "axes": {}, "suts": [served(models.url, retries=0)]}
        pack = write_pack(tmp_path / "pack", judge=judged_by(judges), **settings)
        assert assay.run(pack, out=out).exit_code == 4
        broken.clear()
        (whole,) = assay.run(pack, out=out).cases
        assert (whole.complete, len(models.requests), len(judges.requests)) == (True, 4, 9)

        round_ = Round.open(whole.run_dir, Store(out))
        round_.record("test-a", {(round_.sample()[0].key, "plan"): 1})
        (fresh,) = assay.run(pack, out=out).cases
        assert len(models.requests) == 7  # a complete run is never mistaken for today's model
        assert found(fresh, "judge_agreement", subject="judge against humans").details["grades"] == 1

    (again,) = assay.run(write_pack(pack, **settings), out=out, outputs_from=whole.run_dir).cases
    assert found(again, "mean_score", "served").value == 1
    assert found(again, "judge_agreement").details["status"] == "not_collected"
    assert Run.open(again.run_dir).tables["outputs"].equals(Run.open(whole.run_dir).tables["outputs"])
    with pytest.raises(InputError, match="requests that the run did not"):
        assay.run(write_pack(pack, **settings | {"cases": 4}), out=out, outputs_from=whole.run_dir)
