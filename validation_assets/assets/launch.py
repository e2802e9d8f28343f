"""Executes the graph in this process, without a daemon."""

from collections.abc import Sequence

import dagster as dg

from validation_assets.assets.graph import build_definitions, range_tags
from validation_assets.loading.case import Case
from validation_assets.records.dataset import Dataset
from validation_assets.records.errors import InputError
from validation_assets.records.execution import Execution
from validation_assets.records.result import CaseResult, Result
from validation_assets.resources.catalog import Catalog
from validation_assets.resources.device import DevicePolicy
from validation_assets.resources.instance import open_instance
from validation_assets.stages.prepare import preflight
from validation_assets.stages.progress import Progress, announce
from validation_assets.store.files import write_atomically
from validation_assets.store.run import Run

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def run_cases(cases: Sequence[Case], execution: Execution) -> Result:
    """Bad input in any case raises `InputError` before anything is written."""
    datasets = _preflight(cases, execution)
    results = []
    with open_instance(execution) as instance:
        for case in cases:
            catalog = Catalog([case], execution, {case.name: datasets.pop(case.name)})
            results.append(_run_case(catalog, instance))
    return Result(cases=tuple(results))


def _preflight(cases: Sequence[Case], execution: Execution) -> dict[str, Dataset]:
    datasets, problems = {}, list[str]()
    for case in cases:
        announce(Progress(case.name, "data"))
        try:
            if not case.backends:
                raise InputError(f"{case.name} has no backend to run.")
            DevicePolicy(device=execution.device).resolve(case)
            datasets[case.name] = preflight(case, smoke=execution.smoke)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*dict.fromkeys(problems))
    return datasets


def _run_case(catalog: Catalog, instance: dg.DagsterInstance) -> CaseResult:
    (case,), store = catalog.cases, catalog.store
    store.sweep()
    write_atomically(store.root / "cases" / f"{case.name}.json", case.model_dump_json(indent=1))
    definitions = build_definitions(catalog)

    def execute(job: str, key: str | None, tags: dict[str, str]) -> dg.ExecuteInProcessResult:
        return definitions.resolve_job_def(job).execute_in_process(
            _QUIET, instance, partition_key=key, tags={"assay/case": case.name, **tags}
        )

    execute("prepare", case.name, {})
    execute("cells", None, range_tags(catalog.cell_keys(case)))
    (report,) = execute("conclude", case.name, {}).asset_materializations_for_node("report")
    return Run.open(store.root / str(report.metadata["run_dir"].value)).result
