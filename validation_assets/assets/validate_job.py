"""Executes the job `validate` in this process, without a daemon."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import dagster as dg

from validation_assets.assets.graph import build_definitions
from validation_assets.assets.verdict import NotPassed
from validation_assets.records.execution import Execution
from validation_assets.records.result import CaseResult
from validation_assets.resources.catalog import Catalog
from validation_assets.resources.instance import naming_damage, open_instance
from validation_assets.resources.liveness import LANE_TAG
from validation_assets.store.run import Run

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@contextmanager
def opened(execution: Execution, instance: dg.DagsterInstance | None) -> Iterator[dg.DagsterInstance]:
    with nullcontext(instance) if instance else open_instance(execution) as own, naming_damage(execution):
        yield own


def validate(catalog: Catalog, instance: dg.DagsterInstance) -> CaseResult:
    (case,) = catalog.cases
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
