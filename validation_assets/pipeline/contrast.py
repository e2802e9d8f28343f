"""The contrast stage: extra cells that show what a finding costs. They run only when a check asks."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from validation_assets.backends.base import Backend
from validation_assets.backends.metered import MeteredBackend
from validation_assets.case.case import Case
from validation_assets.checks.costs import COST_METRICS, cost_of
from validation_assets.data.folds import units_of
from validation_assets.data.split import Split
from validation_assets.pipeline.contrast_folds import folds_by, units_to_keep_apart
from validation_assets.pipeline.contrast_gap import gap_bounds, mean_score, measured
from validation_assets.pipeline.fit import fit_job
from validation_assets.pipeline.fitting import Fit
from validation_assets.pipeline.gather import Gathered
from validation_assets.pipeline.key_columns import key_columns
from validation_assets.pipeline.key_columns_job import KEY_COLUMNS, key_columns_job, key_columns_table
from validation_assets.pipeline.plan import Plan
from validation_assets.pipeline.prepare import split_bundle
from validation_assets.records.cell import Cell
from validation_assets.records.dataset import Array, Facts, partitions_of
from validation_assets.records.errors import InputError
from validation_assets.records.evidence import Evidence, Fold
from validation_assets.records.finding import Contrast, Finding
from validation_assets.records.hashing import fingerprint, table_hash
from validation_assets.records.verdict import Outcome
from validation_assets.stats.folds import Measured
from validation_assets.stats.periods import periods_of, times_if_periodic
from validation_assets.store.entry import Bundle, Entry, dataset_of
from validation_assets.store.store import Store
from validation_assets.workers.job import RunJobs, cell_of

_MOST_CONTRASTS = 6
_MOST_SPLITS = 5
_FEWEST_FOLDS = 3


def run_contrasts(plan: Plan, gathered: Gathered, store: Store, run_jobs: RunJobs) -> Bundle:
    """Refits the best learner once for each contrast, on the first repeat's folds with the first seed."""
    evidence, tables, cells = gathered.evidence, {}, list[Cell]()
    asked = list(dict.fromkeys(found.contrast for found in plan.screened.findings if found.contrast))
    del asked[_MOST_CONTRASTS:]
    asked += [contrast for check in plan.case.all_checks() for contrast in check.contrasts]
    learners = [each for each in _refittable(plan.case, plan.facts) if each.name in evidence.backends]
    if asked and learners and not plan.smoke:
        each = [_Refitter(plan, evidence, backend, store, run_jobs, cells) for backend in learners]
        best = max(each, key=lambda refitter: np.nan_to_num(mean_score(refitter.own()), nan=-np.inf))
        rows = []
        for contrast in asked:
            without = contrast.without
            if contrast.key_columns:
                tables[KEY_COLUMNS] = _key_columns(plan, evidence, run_jobs)
                if not (without := tuple(tables[KEY_COLUMNS]["column"].dropna())):
                    continue
            if row := best.without(without) if without else best.kept_apart(contrast):
                rows.append({"contrast": contrast.model_dump_json(), "backend": best.backend.name} | row)
        if rows:
            tables["contrasts"] = pd.DataFrame(rows)
    record = {"cells": [cell.model_dump(mode="json") for cell in cells], "basis": gathered.basis}
    return Bundle(
        fingerprint("contrast", record, [table_hash(each) for each in tables.values()]), record, tables
    )


def searches_key_columns(case: Case, facts: Facts) -> bool:
    """Unless the screen or a failed fit makes that pointless."""
    asked = any(contrast.key_columns for check in case.all_checks() for contrast in check.contrasts)
    return asked and bool(_refittable(case, facts))


def _refittable(case: Case, facts: Facts) -> list[Backend]:
    if not facts.features or facts.task not in COST_METRICS:
        return []
    return [each for each in case.backends if each.learns and not isinstance(each, MeteredBackend)]


def priced(finding: Finding, evidence: Evidence) -> Finding:
    """The finding with what its contrast measured."""
    if finding.contrast is None or not (cost := cost_of(finding.contrast, evidence)):
        return finding
    details = finding.details | {"cost": cost.details}
    return finding.model_copy(update={"message": f"{finding.message} {cost.sentence}", "details": details})


def _key_columns(plan: Plan, evidence: Evidence, run_jobs: RunJobs) -> pd.DataFrame:
    if any(found.is_open and found.contrast and found.contrast.without for found in plan.screened.findings):
        return key_columns_table(
            (), "Another finding already asks about the columns that the score may rest on."
        )
    (entry,) = run_jobs([key_columns_job(plan.data)])
    # The workers' limits on time and memory are meant for models, and must not cost a check.
    return (
        entry.tables[KEY_COLUMNS]
        if KEY_COLUMNS in entry.tables
        else key_columns_table(*key_columns(evidence))
    )


@dataclass
class _Refitter:
    plan: Plan
    evidence: Evidence
    backend: Backend
    store: Store
    run_jobs: RunJobs
    cells: list[Cell]
    """Those that it runs are added here."""

    def own(self) -> list[Measured]:
        answers = [(fold.rows, fold.predictions[self.backend.name]) for fold in self._own_folds]
        return measured(self.evidence, answers)

    def without(self, columns: tuple[str, ...]) -> dict[str, Any]:
        evidence, folds = self.evidence, self._own_folds
        after = self._fitted(self.plan.split, [fold.split for fold in folds], columns)
        units = np.arange(len(evidence.y)) if evidence.groups is None else evidence.groups + 1
        times = times_if_periodic(evidence, folds)
        units = units if times is None else periods_of(times, folds)
        return _compared(self.own(), after, units, in_order=times is not None)

    def kept_apart(self, contrast: Contrast) -> dict[str, Any]:
        dataset, split = dataset_of(self.plan.data), self.plan.case.split
        folds = max(len(self._splits), _FEWEST_FOLDS)
        try:
            groups = units_to_keep_apart(dataset, contrast, split)
            apart = folds_by(dataset, groups, folds, split.seed)
            # Other test rows, or more training rows, would move the score as much as the leak does.
            redealt = split.by != "given" and not str(split.cv).startswith(f"{folds}x")
            alike = Split(by=split.by, cv=f"{folds}x1", seed=split.seed).assign(dataset) if redealt else None
        except InputError:  # too few groups to keep apart, or too many rows to pair
            return {}
        before = self.own() if alike is None else self._fitted_on(alike)
        return _compared(before, self._fitted_on(apart), units_of(groups), redealt=redealt)

    @property
    def _splits(self) -> list[str]:
        splits = list(self.evidence.partitions)
        return ([name for name in splits if name.startswith("r0f")] or splits)[:_MOST_SPLITS]

    @property
    def _own_folds(self) -> list[Fold]:
        folds = self.evidence.folds([self.backend.name])
        return [fold for fold in folds if fold.split in self._splits and fold.seed == self.plan.case.seeds[0]]

    def _fitted_on(self, splits: pd.DataFrame) -> list[Measured]:
        return self._fitted(
            self.store.save(split_bundle(self.plan.data, splits)), list(partitions_of(splits)), ()
        )

    def _fitted(self, split: Entry, names: list[str], without: tuple[str, ...]) -> list[Measured]:
        """Nothing unless every fold finished."""
        jobs = []
        for turn, name in enumerate(names):
            cell = self.plan.cell(self.backend, (name, self.plan.case.seeds[0]))
            own = fingerprint(cell.fingerprint, without, split.record["content"])
            cell = cell.model_copy(update={"step": "contrast", "fingerprint": own})
            jobs.append(
                replace(fit_job(self.plan, Fit(self.backend, without), cell, split, len(names)), turn=turn)
            )
        entries = self.run_jobs(jobs)
        cells = [cell_of(entry, job.cell) for entry, job in zip(entries, jobs, strict=True)]
        self.cells += cells
        if any(cell.outcome is not Outcome.OK for cell in cells):
            return []
        answers = [_answers(entry, self.evidence) for entry in entries]
        return measured(self.evidence, answers)


def _compared(
    before: list[Measured],
    after: list[Measured],
    units: Array,
    *,
    in_order: bool = False,
    redealt: bool = False,
) -> dict[str, Any]:
    if not before or not after:
        return {}
    low, high = gap_bounds(before, after, units, in_order=in_order)
    return {
        "before": mean_score(before),
        "after": mean_score(after),
        "low": low,
        "high": high,
        "redealt": redealt,
    }


def _answers(entry: Entry, evidence: Evidence) -> tuple[Array, Array]:
    table = entry.tables["predictions"]
    values = table[evidence.facts.prediction_columns].to_numpy(np.float64)
    return table["row"].to_numpy(), values if evidence.facts.task == "multiclass" else values[:, 0]
