"""Runs a command's cases. Dagster takes seconds to load, so it does only when a case needs it."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import ExitStack, nullcontext
from typing import TYPE_CHECKING

from validation_assets.assets.unchanged import OnRecord, concluded_again
from validation_assets.case.case import Case
from validation_assets.operations.remembered import remember
from validation_assets.operations.selection import Selection
from validation_assets.pipeline.kept import case_fingerprint
from validation_assets.pipeline.prepare import Prepared, preflight
from validation_assets.records.errors import InputError
from validation_assets.records.execution import Execution
from validation_assets.records.hashing import fingerprint
from validation_assets.records.result import CaseResult, Result
from validation_assets.store.store import Store
from validation_assets.workers.progress import Progress, announce
from validation_assets.workers.server import warm_up

if TYPE_CHECKING:
    from dagster import DagsterInstance


def run_cases(
    cases: Sequence[Case],
    execution: Execution,
    selection: Selection | None = None,
    instance: DagsterInstance | None = None,
) -> Result:
    """Bad input in any case raises `InputError` before anything is written."""
    prepared, store, on_record = _preflight(cases, execution), Store.of(execution), OnRecord(execution)
    may_skip = selection is None and instance is None and execution.device == "cpu"
    results: list[CaseResult] = []
    with ExitStack() as kept:
        graph = _Graph(execution, selection or Selection(), instance, kept)
        for case in cases:
            store.sweep()
            if results and not graph.runs:  # another command may have told Dagster something since
                on_record = OnRecord(execution)
            question, result = _question(case, prepared[case.name], execution), None
            if may_skip and (known := on_record.findings(case.name, question)):
                remember(case, store)
                result = concluded_again(case, prepared[case.name], execution, known)
            result = result or graph.run(case, {case.name: prepared.pop(case.name)})
            prepared.pop(case.name, None)
            on_record.add(question, result)
            results.append(result)
        knows_all = may_skip and graph.ran_alone()
    if knows_all:
        on_record.save()
    return Result(cases=tuple(results))


def _question(case: Case, prepared: Prepared, execution: Execution) -> str:
    return fingerprint(case_fingerprint(case, prepared.data, prepared.split), execution.release)


def _preflight(cases: Sequence[Case], execution: Execution) -> dict[str, Prepared]:
    prepared, problems = {}, list[str]()
    for case in cases:
        announce(Progress(case.name, "data"))
        try:
            if case.watch and not case.backends:
                raise InputError(f"{case.name} has no backend to run: it only watches for new versions.")
            if execution.device != "cpu":
                from validation_assets.resources.device import DevicePolicy

                DevicePolicy.of(execution).resolve(case)
            prepared[case.name] = preflight(case, smoke=execution.smoke)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*dict.fromkeys(problems))
    return prepared


class _Graph:
    """Opens Dagster's instance on first use. It stays open as long as `kept`."""

    def __init__(
        self, execution: Execution, selection: Selection, given: DagsterInstance | None, kept: ExitStack
    ) -> None:
        self._execution, self._selection, self._given, self._kept = execution, selection, given, kept
        self._instance: DagsterInstance | None = None
        self.runs = self._earlier_runs = 0

    def ran_alone(self) -> bool:
        """Whether the instance was opened, and has had no run of another process since."""
        return (
            self._instance is not None and self._instance.get_runs_count() == self._earlier_runs + self.runs
        )

    def run(self, case: Case, preloaded: dict[str, Prepared]) -> CaseResult:
        from validation_assets.assets.head_start import head_start

        warm_up()
        execution = self._execution
        has_time = "dagster" not in sys.modules and not execution.smoke
        with head_start(case, preloaded[case.name], execution) if has_time else nullcontext(None) as wait:
            from validation_assets.assets.validate_job import opened, validate
            from validation_assets.resources.catalog import Catalog

            if self._instance is None:
                self._instance = self._kept.enter_context(opened(execution, self._given))
                self._earlier_runs = self._instance.get_runs_count()
            self.runs += 1
            catalog = Catalog([case], execution, preloaded, self._selection, True, wait)
            remember(case, catalog.store)
            return validate(catalog, self._instance)
