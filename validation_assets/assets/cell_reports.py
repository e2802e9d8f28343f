"""Runs cells, and says of each partition how it ended."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import dagster as dg

from validation_assets.assets.metadata import DATA_VERSION_TAG, dagster_name
from validation_assets.backends.base import Backend
from validation_assets.pipeline.fit import fit_jobs
from validation_assets.pipeline.plan import Plan, Slot
from validation_assets.pipeline.predict import probe_jobs
from validation_assets.records.cell import Cell
from validation_assets.records.hashing import fingerprint
from validation_assets.records.verdict import Outcome
from validation_assets.resources.catalog import cell_key
from validation_assets.resources.parquet_io import CellEntries, CellOutput
from validation_assets.resources.workers import Workers
from validation_assets.store.entry import Entry
from validation_assets.workers.job import cell_of

PREDICT = dg.AssetKey("predict")
OUTCOME_CHECK = "outcome"


def fit_key(backend: str) -> dg.AssetKey:
    return dg.AssetKey(["fit", dagster_name(backend)])


@dataclass(frozen=True)
class CellReport:
    """One partition of `fit/<backend>`, with its one cell, or of `predict`, with its fits and probes."""

    asset: dg.AssetKey
    key: str
    cells: Sequence[Cell]
    entries: list[Entry]

    @property
    def failed(self) -> bool:
        return any(cell.failed for cell in self.cells)

    @property
    def trouble(self) -> str:
        """Why a cell gave no result, or nothing."""
        unfinished = (cell for cell in self.cells if cell.outcome is not Outcome.OK)
        return " ".join(f"{cell.backend} {cell.step}: {cell.outcome}. {cell.reason}" for cell in unfinished)

    @property
    def metadata(self) -> dict[str, Any]:
        if self.asset == PREDICT:
            return {"answers": len(self.entries)}
        (cell,) = self.cells
        shown = cell.model_dump(mode="json", include={"outcome", "reason", "reused", "fingerprint"})
        shown |= cell.cost.model_dump(exclude_none=True) | {"device": cell.device.effective or "none"}
        return shown | ({"path": dg.MetadataValue.path(self.entries[0].path)} if self.entries else {})

    def event(self) -> dg.AssetMaterialization | dg.AssetObservation:
        """Dagster's own would mark a whole range alike. A cell that failed is not materialized."""
        if self.failed:
            return dg.AssetObservation(self.asset, self.trouble, self.metadata, self.key)
        tags = {DATA_VERSION_TAG: fingerprint([entry.path.name for entry in self.entries])[:16]}
        return dg.AssetMaterialization(self.asset, self.trouble or None, self.metadata, self.key, tags)

    def check(self) -> dg.AssetCheckEvaluation:
        return dg.AssetCheckEvaluation(
            self.asset,
            OUTCOME_CHECK,
            passed=not self.trouble,
            severity=dg.AssetCheckSeverity.ERROR if self.failed else dg.AssetCheckSeverity.WARN,
            description=self.trouble or "It finished.",
            partition=self.key,
        )


def run_fits(
    plan: Plan,
    workers: Workers,
    backends: Sequence[Backend],
    slots: Sequence[Slot],
    known: Mapping[str, Entry] | None = None,
) -> list[CellReport]:
    """One batch for all backends, so that the workers stay busy. `known` holds fits by fingerprint."""
    entries = dict(known or {})
    if jobs := [job for job in fit_jobs(plan, backends, slots) if job.cell.fingerprint not in entries]:
        entries |= {each.fingerprint: each for each in workers.run(jobs, case=plan.case.name, stage="fit")}
    reports = []
    for backend in backends:
        for slot in slots:
            cell = plan.cell(backend, slot)
            own = [entries[cell.fingerprint]] if cell.outcome is Outcome.MISSING else []
            ended = cell_of(own[0], cell) if own else cell
            reports.append(CellReport(fit_key(backend.name), cell_key(plan.case.name, slot), [ended], own))
    return reports


def run_probes(
    plan: Plan, workers: Workers, fits: Sequence[CellReport], slots: Sequence[Slot]
) -> list[CellReport]:
    cells, entries = defaultdict[str, list[Cell]](list), defaultdict[str, list[Entry]](list)
    for fit in fits:
        cells[fit.key] += fit.cells
        entries[fit.key] += fit.entries
    jobs = probe_jobs(plan, {entry.fingerprint: entry for fit in fits for entry in fit.entries}, slots)
    for job, entry in zip(jobs, workers.run(jobs, case=plan.case.name, stage="predict"), strict=True):
        key = cell_key(plan.case.name, (job.cell.split, job.cell.seed))
        cells[key].append(cell_of(entry, job.cell))
        entries[key].append(entry)
    return [CellReport(PREDICT, key, cells[key], entries[key]) for key in cells]


def output_of(reports: Iterable[CellReport]) -> CellOutput:
    entries: dict[dg.AssetKey, CellEntries] = defaultdict(dict)
    for report in reports:
        entries[report.asset][report.key] = report.entries
    return CellOutput(entries)
