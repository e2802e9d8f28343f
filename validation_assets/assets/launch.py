"""The one place that decides whether a case goes through Dagster."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from validation_assets.case.case import Case
from validation_assets.operations.selection import Selection
from validation_assets.pipeline.answered import conclude_answered
from validation_assets.pipeline.prepare import load_dataset
from validation_assets.records.execution import Execution
from validation_assets.records.result import CaseResult, Result
from validation_assets.store.store import Store
from validation_assets.workers.server import warm_up

if TYPE_CHECKING:
    from dagster import DagsterInstance


def launch(
    cases: Sequence[Case],
    execution: Execution,
    selection: Selection | None = None,
    instance: DagsterInstance | None = None,
) -> Result:
    """Cases that bring their own predictions fit nothing, so they skip the graph."""
    answered = [(case, load_dataset(case)) for case in cases if case.data.own_backends()]
    fitted = [case for case in cases if not case.data.own_backends()]
    results: list[CaseResult] = []
    if fitted or not answered:
        warm_up()
        # Imported only now, so that it and the workers' libraries load side by side.
        from validation_assets.assets.in_process import run_cases

        results += run_cases(fitted, execution, selection, instance).cases
    store, smoke, release = Store.of(execution), execution.smoke, execution.release
    results += [conclude_answered(*each, store, smoke=smoke, release=release) for each in answered]
    return Result(cases=tuple(results))
