import pytest

from tests.pipeline.estimators import troubled
from tests.support import findings, small_table
from validation_assets import audit

QUICK = {"target": "label", "cv": "holdout", "settings": {"default_checks": False}}


def outcomes(result):
    return {cell.backend: (cell.outcome, cell.reused) for cell in result.cases[0].cells}


@pytest.fixture(scope="module")
def troubled_runs(tmp_path_factory):
    names = ("segfault", "memory", "exit", "error", "disk", "nan", "gpu")
    arguments = QUICK | {"backends": [*map(troubled, names), "linear"], "memory_mb": 900}
    out = tmp_path_factory.mktemp("store")
    return [audit(small_table(), out=out, **arguments, **more) for more in ({}, {}, {"retry_failed": True})]


def test_each_way_of_failing_is_recorded_and_the_other_cells_go_on(troubled_runs):
    result = troubled_runs[0]
    assert {name: outcome for name, (outcome, _) in outcomes(result).items()} == {
        "segfault": "worker_exit",
        "memory": "out_of_memory",
        "exit": "worker_exit",
        "error": "error",
        "disk": "error",
        "nan": "error",
        "gpu": "out_of_memory",
        "linear": "ok",
    }
    reasons = {cell.backend: cell.reason for cell in result.cases[0].cells}
    assert "SIGSEGV" in reasons["segfault"]
    assert "code 7" in reasons["exit"]
    assert "the model's own fault" in reasons["error"]


def test_a_failed_cell_makes_the_case_incomplete_and_stays_in_the_dossier(troubled_runs):
    result = troubled_runs[0]
    assert (result.verdict, result.complete, result.exit_code) == ("INCONCLUSIVE", False, 4)
    assert "segfault" in findings(result.cases[0], "cells_finished")[0].subject
    assert "SIGSEGV" in result.cases[0].dossier.read_text()


def test_only_results_and_a_models_own_errors_are_reused(troubled_runs):
    def reused(result):
        return {name for name, (_, again) in outcomes(result).items() if again}

    assert [reused(result) for result in troubled_runs] == [set(), {"error", "nan", "linear"}, {"linear"}]


def test_a_hung_worker_times_out_and_runs_again(tmp_path):
    switch = tmp_path / "switch"
    switch.write_text("hang")
    arguments = QUICK | {"backends": [troubled("slow", str(switch))], "out": tmp_path / "store"}
    assert outcomes(audit(small_table(), timeout=1, **arguments)) == {"slow": ("timeout", False)}
    switch.write_text("none")
    passed = audit(small_table(), **arguments)
    assert outcomes(passed) == {"slow": ("ok", False)}

    # A damaged success must be fitted again, and the failure of that retry is what counts from then on.
    (model,) = (tmp_path / "store" / "cache").glob("*/*/model.pkl")
    model.unlink()
    switch.write_text("exit")
    retried = audit(small_table(), **arguments)
    assert outcomes(retried) == {"slow": ("worker_exit", False)}
    assert not retried.cases[0].metrics
