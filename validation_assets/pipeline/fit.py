"""The fit stage: a job for each cell that has to run."""

from collections.abc import Sequence

from validation_assets.backends.base import Backend
from validation_assets.backends.metered import MeteredBackend
from validation_assets.pipeline.fitting import Fit
from validation_assets.pipeline.plan import Plan, Slot
from validation_assets.records.cell import Cell
from validation_assets.records.verdict import Outcome
from validation_assets.store.entry import Entry
from validation_assets.workers.job import Job


def fit_jobs(plan: Plan, backends: Sequence[Backend], slots: Sequence[Slot]) -> list[Job]:
    cells = [(backend, plan.cell(backend, slot)) for backend in backends for slot in slots]
    siblings = len(plan.slots) * len(plan.case.backends)
    return [
        fit_job(plan, Fit(backend), cell, plan.split, siblings)
        for backend, cell in cells
        if cell.outcome is Outcome.MISSING
    ]


def fit_job(plan: Plan, fit: Fit, cell: Cell, split: Entry, siblings: int) -> Job:
    # A model that learns nothing, or calls a service, stays on this machine with its files, keys and journal.
    travels = fit.backend.learns and not isinstance(fit.backend, MeteredBackend)
    portable = (fit.backend, plan.identities[fit.backend.name]) if travels else None
    return Job(cell, fit, (plan.data, split), fit.backend.live, siblings, portable=portable)
