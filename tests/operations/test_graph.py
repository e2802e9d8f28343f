"""What Dagster records of a case, without a daemon."""

import subprocess
import sys

import dagster as dg
import pandas as pd
import pytest
from dagster._core.events import EngineEventData
from dagster._utils.error import SerializableErrorInfo

from tests.operations.support import QUIET, environment, tick
from validation_assets import run
from validation_assets.assets.location import location
from validation_assets.operations.alerts import Alerts
from validation_assets.records.errors import InputError
from validation_assets.records.execution import Execution
from validation_assets.resources.instance import open_instance
from validation_assets.resources.liveness import KILLED
from validation_assets.store.store import Store

IRIS = "data: {example: iris}\nsplit: {cv: 2x1}\ndefault_checks: false\n"


class Graph:
    def __init__(self, folder):
        self.pack, self.execution = folder / "pack", Execution(out=folder / "store")
        self.pack.mkdir()
        self.store, self.instance = Store.of(self.execution), open_instance(self.execution)

    def write(self, name, text):
        (self.pack / f"{name}.yaml").write_text(text)

    def definitions(self, served=True):
        return location([str(self.pack)] if served else [], self.execution)

    def cases(self, served=True):
        return self.definitions(served).resolve_job_def("validate").partitions_def.get_partition_keys()

    def execute(self, job, key):
        job = self.definitions().resolve_job_def(job)
        return job.execute_in_process(QUIET, self.instance, key, raise_on_error=False)

    def statuses(self, *asset):
        cells = self.definitions().resolve_asset_graph().get(dg.AssetKey(asset)).partitions_def
        found = self.instance.get_status_by_partition(dg.AssetKey(asset), cells.get_partition_keys(), cells)
        return {key: status and status.value for key, status in found.items()}


@pytest.fixture
def graph(tmp_path):
    graph = Graph(tmp_path)
    yield graph
    graph.instance.dispose()


def test_a_stored_copy_never_stands_in_for_a_broken_edited_or_deleted_file(graph):
    graph.write("own", IRIS + "backends: [dummy]\n")
    run(graph.pack, out=graph.store.root)
    assert "own" in graph.cases(served=False)
    graph.write("own", IRIS + "backends: [dummy]\nswap: {incumbent: dummy, candidate: dumy}\n")
    for served in (True, False):
        assert "own" not in graph.cases(served)
        errors = graph.definitions(served).resolve_asset_graph().get(dg.AssetKey("malformed_cases"))
        assert "own.yaml:5" in errors.description
    graph.write("own", IRIS + "backends: [dummy]\nseeds: [7]\n")
    assert (
        "own/r0f0/s7" in graph.definitions(False).resolve_job_def("cells").partitions_def.get_partition_keys()
    )
    (graph.pack / "own.yaml").unlink()
    assert "own" not in [*graph.cases(), *graph.cases(served=False)]


def test_each_backend_has_the_cells_of_its_own_cases_and_conclude_waits_for_them(graph):
    graph.write("one", IRIS + "backends: [dummy]\n")
    graph.write("two", IRIS + "backends: [dummy, linear]\n")
    assert graph.execute("prepare", "two").success
    (refusal,) = {
        event.step_failure_data.error.message
        for event in graph.execute("conclude", "two").get_step_failure_events()
    }
    assert "have not run" in refusal and not graph.store.runs()
    assert graph.execute("cells", "one/r0f0/s0").success  # though `one` was never prepared
    assert graph.execute("cells", "two/r0f1/s0").success
    assert graph.statuses("fit", "linear") == {"two/r0f0/s0": None, "two/r0f1/s0": "MATERIALIZED"}

    ended = graph.execute("validate", "two")
    assert graph.instance.get_run_by_id(ended.run_id).tags["assay/verdict"] == "PASS"
    assert set(graph.statuses("fit", "linear").values()) == {"MATERIALIZED"}
    assert graph.execute("conclude", "two").success
    table = graph.definitions().load_asset_value(
        "predict", python_type=pd.DataFrame, partition_key="two/r0f0/s0"
    )
    assert table.groupby("backend").size().to_dict() == {"dummy": 75, "linear": 75}

    def edited():
        return {
            event.asset_key.path[1]
            for event in tick(graph.definitions(), "upkeep", graph.instance).asset_events
        }

    assert edited() == set()
    graph.write("two", IRIS + "backends: [dummy, linear]\nprecision: 5\n")
    assert edited() == {"settings"}
    graph.write("two", IRIS + "backends: [linear]\n")
    assert edited() == {"settings", "backends"}


def test_a_case_that_does_not_pass_is_a_failed_run_with_its_verdict(graph):
    graph.write("own", IRIS + "backends: [dummy, linear]\nswap: {incumbent: linear, candidate: dummy}\n")
    assert run(graph.pack, out=graph.store.root).verdict == "FAIL"
    (recorded,) = graph.instance.get_runs()
    assert (recorded.status.value, recorded.tags["assay/verdict"]) == ("FAILURE", "FAIL")
    assert (graph.statuses("report"), graph.statuses("verdict")) == (
        {"own": "MATERIALIZED"},
        {"own": "FAILED"},
    )
    assert not list(graph.store.root.glob("running/*"))


def test_bad_input_leads_a_failure(graph):
    graph.write("own", "data: {file: gone.csv, target: y}\n")
    with pytest.raises(dg.Failure, match=r"gone\.csv") as raised:
        graph.definitions().resolve_job_def("validate").execute_in_process(QUIET, partition_key="own")
    assert isinstance(raised.value, InputError)


@pytest.mark.parametrize("error", [None, "profile.yaml:3 has a typo."])
def test_an_unattended_run_that_breaks_outside_its_steps_is_told_with_its_cause(graph, error):
    graph.write("own", IRIS + "backends: [dummy]\n")
    definitions, instance = graph.definitions(), graph.instance
    tags = {"assay/unattended": "true", "assay/case": "own"}
    broken = instance.create_run_for_job(definitions.resolve_job_def("nightly"), tags=tags)
    if error:
        shown = SerializableErrorInfo(f"records.errors.InputError: {error}\n", [], "InputError")
        instance.report_engine_event("Could not load.", broken, EngineEventData.engine_error(shown))
    context = dg.build_run_status_sensor_context(
        "broken_runs", instance.report_run_failed(broken), instance, broken
    )
    definitions.resolve_sensor_def("broken_runs")(context.for_run_failure())
    (trouble,) = Alerts(graph.store).troubles()
    assert trouble.cause == (error or f"The run did not finish. {KILLED}")

    check = dg.AssetCheckKey(dg.AssetKey(["cases", "own"]), "verdict")
    told = instance.get_latest_asset_check_evaluation_record(check)
    job = definitions.resolve_implicit_global_asset_job_def().get_subset(
        asset_selection=set(), asset_check_selection={check}
    )
    executed = job.execute_in_process(QUIET, instance)
    again = instance.get_latest_asset_check_evaluation_record(check)
    assert again.run_id == executed.run_id
    for each in (told.evaluation, again.evaluation):
        assert (each.passed, each.description) == (False, f"own has no verdict. {trouble.cause}")


@pytest.mark.e2e
def test_dagsters_own_command_line_runs_a_case_among_others_with_other_backends(graph):
    graph.write("one", IRIS + "backends: [dummy]\n")
    graph.write("two", IRIS + "backends: [linear]\n")
    home = graph.store.root / "dagster_home"
    variables = environment(
        ASSAY_PACKS=str(graph.pack), ASSAY_STORE=str(graph.store.root), DAGSTER_HOME=str(home)
    )
    for step in (
        "group:prepare --partition one",
        "group:cells --partition-range one/r0f0/s0...one/r0f1/s0",
        "group:conclude --partition one",
    ):
        command = f"-m dagster asset materialize -m validation_assets.definitions --select {step}"
        ended = subprocess.run(
            [sys.executable, *command.split()], env=variables, capture_output=True, text=True
        )
        assert ended.returncode == 0, ended.stderr[-3000:]
    assert len(graph.store.runs("one")) == 1
    assert set(graph.statuses("fit", "linear").values()) == {None}
