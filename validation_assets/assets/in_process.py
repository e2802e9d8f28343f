"""Executes the graph in this process, without a daemon."""

from collections.abc import Sequence
from contextlib import nullcontext
from itertools import groupby
from pathlib import Path
from typing import Any

import dagster as dg

from validation_assets.assets.cells import fit_key
from validation_assets.assets.graph import build_definitions, range_tags
from validation_assets.case.case import Case
from validation_assets.config.files import write_atomically
from validation_assets.operations.selection import Selection
from validation_assets.pipeline.plan import planned_slots
from validation_assets.pipeline.prepare import Prepared, preflight
from validation_assets.records.errors import InputError
from validation_assets.records.execution import Execution
from validation_assets.records.result import CaseResult, Result
from validation_assets.resources.catalog import Catalog, cell_key
from validation_assets.resources.device import DevicePolicy
from validation_assets.resources.instance import open_instance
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
    with nullcontext(instance) if instance else open_instance(execution) as opened:
        for case in cases:
            preloaded = {case.name: prepared.pop(case.name)}
            catalog = Catalog([case], execution, preloaded, selection.missing_only, is_command=True)
            results.append(_run_case(catalog, selection, opened))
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


def _run_case(catalog: Catalog, selection: Selection, instance: dg.DagsterInstance) -> CaseResult:
    (case,), store = catalog.cases, catalog.store
    store.sweep()
    write_atomically(store.root / "cases" / f"{case.name}.json", case.model_dump_json(indent=1))
    definitions = build_definitions(catalog)

    def execute(job: str, tags: dict[str, str], **scope: Any) -> dg.ExecuteInProcessResult:
        tags = {"assay/case": case.name, **tags}
        try:
            return definitions.resolve_job_def(job).execute_in_process(_QUIET, instance, tags=tags, **scope)
        except dg.DagsterExecutionInterruptedError:
            raise KeyboardInterrupt from None

    execute("prepare", {}, partition_key=case.name)
    chosen = (
        [*map(fit_key, selection.backends_of(case)), dg.AssetKey("predict")] if selection.backends else None
    )
    for selected, slots in groupby(planned_slots(case, smoke=catalog.execution.smoke), selection.covers):
        if selected:
            execute(
                "cells", range_tags([cell_key(case.name, slot) for slot in slots]), asset_selection=chosen
            )
    (report,) = execute("conclude", {}, partition_key=case.name).asset_materializations_for_node("report")
    return Run.open(Path(str(report.metadata["run_dir"].value))).result
