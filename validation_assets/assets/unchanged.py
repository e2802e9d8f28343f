"""Concludes a case without starting Dagster, where no cell has to run and Dagster would learn nothing new.

The checks of the results run afresh, and no verdict rests on the note that is kept here.
"""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from validation_assets.case.case import Case
from validation_assets.config.files import write_atomically
from validation_assets.operations.alerts import Alerts
from validation_assets.pipeline import conclude
from validation_assets.pipeline.assess import Assessment
from validation_assets.pipeline.bootstrap import metrics_of
from validation_assets.pipeline.contrast import run_contrasts
from validation_assets.pipeline.fit import fit_jobs
from validation_assets.pipeline.gather import LoadedTables, gather
from validation_assets.pipeline.history import runs_to_recall
from validation_assets.pipeline.plan import Plan, screen
from validation_assets.pipeline.predict import probe_jobs
from validation_assets.pipeline.prepare import Prepared
from validation_assets.records.cell import DeviceUse
from validation_assets.records.execution import Execution
from validation_assets.records.hashing import fingerprint
from validation_assets.records.result import CaseResult
from validation_assets.store.entry import Entry
from validation_assets.store.store import Store
from validation_assets.workers.job import Job, reusable_entries
from validation_assets.workers.progress import Progress, announce


class OnRecord:
    """What commands last told the store's own Dagster of each case. Any other use of it voids the note."""

    def __init__(self, execution: Execution) -> None:
        self._home = execution.out / "dagster_home"
        self._note = self._home / "on-record.json"
        # Whoever sets up a Dagster of their own expects to see every command there.
        self._applies = not (execution.dagster or execution.smoke or os.environ.get("DAGSTER_HOME"))
        self._cases: dict[str, list[str]] = {}
        with suppress(OSError, ValueError, TypeError):
            databases, cases = json.loads(self._note.read_bytes())
            if self._applies and databases == self._databases():
                self._cases = dict(cases)

    def findings(self, case: str, question: str) -> str | None:
        """Their fingerprint, if the case was last run with this fingerprint of its inputs."""
        asked, found = self._cases.get(case, (None, None))
        return found if asked == question else None

    def add(self, question: str, result: CaseResult) -> None:
        self._cases[result.case] = [question, _fingerprint_of(result)]

    def save(self) -> None:
        """Once the databases are closed."""
        if self._applies:
            write_atomically(self._note, json.dumps([self._databases(), self._cases]))

    def _databases(self) -> str:
        def stamp(path: Path) -> tuple[str, int, int] | None:
            with suppress(FileNotFoundError):  # another command may be closing its log
                return str(path), (status := path.stat()).st_size, status.st_mtime_ns
            return None

        return fingerprint([stamp(path) for path in sorted(self._home.glob("history/*.db*"))])


class _WorkLeftError(Exception):
    pass


def concluded_again(case: Case, prepared: Prepared, execution: Execution, known: str) -> CaseResult | None:
    """None, with no run written, if a cell has to run or the findings are not the `known` ones."""
    store = Store.of(execution)

    def saved(jobs: Sequence[Job]) -> list[Entry]:
        entries = reusable_entries(jobs, store, retry_failed=execution.retry_failed)
        if any(job.cell.fingerprint not in entries for job in jobs):
            raise _WorkLeftError
        return [entries[job.cell.fingerprint] for job in jobs]

    data, split = store.save(prepared.data), store.save(prepared.split)
    earlier = runs_to_recall(case, store)
    screening = screen(case, data, split, DeviceUse(), smoke=False, earlier=earlier, store=store)
    plan, loaded = Plan(case, data, split, store.save(screening)), LoadedTables()
    try:
        fits = saved(fit_jobs(plan, case.backends, plan.slots))
        cells = [*fits, *saved(probe_jobs(plan, {fit.fingerprint: fit for fit in fits}, plan.slots))]
        contrasts = store.save(run_contrasts(plan, gather(plan, cells, store, loaded=loaded), store, saved))
    except _WorkLeftError:
        return None
    gathered = gather(plan, cells, store, contrasts, loaded)
    evidence = gathered.evidence
    metrics = metrics_of(plan, gathered, store)
    found = conclude.assess_case(
        case, evidence, smoke=False, screened=plan.screened, metrics=metrics, store=store
    )
    # Through the store, as in the graph, so that the run's files are the same to the byte.
    found = Assessment.of(store.save(found.bundle(basis=gathered.basis)))
    if _fingerprint_of(found) != known:
        return None
    announce(Progress(case.name, "report"))
    Alerts.of(execution).clear(case.pack, case.name)
    models, release = gathered.models, execution.release
    return conclude.report(case, evidence, found, store, models, smoke=False, release=release).result


def _fingerprint_of(outcome: Assessment | CaseResult) -> str:
    return fingerprint(outcome.findings, outcome.metrics)
