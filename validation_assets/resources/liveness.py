"""Finds runs whose process is gone, which would otherwise hold their place in the queue for ever.

Dagster notices only while the server that started a run outlives it: not after a reboot, and not for a
command. A lock is released by the system however its holder ends.
"""

from collections.abc import Iterator
from contextlib import suppress

import dagster as dg
from filelock import FileLock, Timeout

from validation_assets.store.store import Store

LANE_TAG = "assay/lane"
"""`dagster.yaml` lets one run of each lane leave the queue at a time, since a run uses every core.

It goes in a job's `tags`: Dagster's UI leaves `run_tags` off the runs that it launches.
"""
KILLED = "Its process was killed, or the machine restarted."
_RELEASED_JOBS = ("nightly", "validate_version", "prepare", "cells", "conclude")


def alive_lock(store: Store) -> dg.ResourceDefinition:
    """Dagster starts a run's resources before it marks the run as started."""

    @dg.resource
    def alive(context: dg.InitResourceContext) -> Iterator[None]:
        if context.run is None:
            yield
            return
        path = store.root / "running" / f"{context.run.run_id}.lock"
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path):
            try:
                yield
            finally:
                path.unlink(missing_ok=True)

    return alive


def fail_dead_runs(instance: dg.DagsterInstance, store: Store) -> None:
    for path in (store.root / "running").glob("*.lock"):
        with suppress(Timeout), FileLock(path, blocking=False):
            if (run := instance.get_run_by_id(path.stem)) and not run.is_finished:
                instance.report_run_failed(run, KILLED)
            path.unlink(missing_ok=True)


def fail_runs_without_a_lock(instance: dg.DagsterInstance) -> None:
    """Those that an earlier version of Assay left started. Only for an instance that is the store's own."""
    for run in instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED])):
        if run.job_name in _RELEASED_JOBS and LANE_TAG not in run.tags:
            instance.report_run_failed(run, KILLED)
