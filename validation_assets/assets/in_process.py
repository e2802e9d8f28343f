"""Executes the graph in this process, without a daemon."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import dagster as dg

from validation_assets.assets.graph import build_definitions
from validation_assets.assets.verdict import NotPassed
from validation_assets.case.case import Case
from validation_assets.operations.remembered import remember
from validation_assets.operations.selection import Selection
from validation_assets.pipeline.prepare import Prepared, preflight
from validation_assets.records.errors import InputError
from validation_assets.records.execution import Execution
from validation_assets.records.result import CaseResult, Result
from validation_assets.resources.catalog import Catalog
from validation_assets.resources.device import DevicePolicy
from validation_assets.resources.instance import naming_damage, open_instance
from validation_assets.resources.liveness import LANE_TAG
from validation_assets.store.run import Run
from validation_assets.workers.progress import Progress, announce

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def run_cases(
    cases: Sequence[Case],
    execution: Execution,
    selection: Selection | None = None,
    instance: dg.DagsterInstance | None = None,
) -> Result:
    """Bad input in any case raises `InputError` before anything is written."""
    prepared, selection = _preflight(cases, execution), selection or Selection()
    results = []
    with nullcontext(instance) if instance else open_instance(execution) as opened, naming_damage(execution):
        for case in cases:
            preloaded = {case.name: prepared.pop(case.name)}
            catalog = Catalog([case], execution, preloaded, selection, is_command=True)
            results.append(_run_case(catalog, opened))
    return Result(cases=tuple(results))


def _preflight(cases: Sequence[Case], execution: Execution) -> dict[str, Prepared]:
    prepared, problems = {}, list[str]()
    for case in cases:
        announce(Progress(case.name, "data"))
        try:
            if case.watch and not case.backends:
                raise InputError(f"{case.name} has no backend to run: it only watches for new versions.")
            DevicePolicy.of(execution).resolve(case)
            prepared[case.name] = preflight(case, smoke=execution.smoke)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*dict.fromkeys(problems))
    return prepared


def _run_case(catalog: Catalog, instance: dg.DagsterInstance) -> CaseResult:
    (case,), store = catalog.cases, catalog.store
    store.sweep()
    remember(case, store)
    job = build_definitions(catalog).resolve_job_def("validate")
    # In a lane of its own, since a command neither waits in the queue nor should hold it up.
    tags = {"assay/case": case.name, LANE_TAG: "commands"}
    try:
        ended = job.execute_in_process(_QUIET, instance, partition_key=case.name, tags=tags)
    except NotPassed as ending:
        return ending.run.result
    except dg.DagsterExecutionInterruptedError:
        raise KeyboardInterrupt from None
    (verdict,) = ended.asset_materializations_for_node("verdict")
    return Run.open(Path(str(verdict.metadata["run_dir"].value))).result
