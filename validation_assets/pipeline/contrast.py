"""The contrast stage: extra cells that show what a finding costs. They run only when one asks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from validation_assets.backends.base import Backend
from validation_assets.data.folds import units_of
from validation_assets.data.split import Split
from validation_assets.pipeline.fit import fit_job
from validation_assets.pipeline.fitting import Fit
from validation_assets.pipeline.gather import Gathered
from validation_assets.pipeline.plan import Plan
from validation_assets.pipeline.prepare import split_bundle
from validation_assets.records.cell import Cell
from validation_assets.records.dataset import Array, partitions_of
from validation_assets.records.errors import InputError, listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Contrast, Finding
from validation_assets.records.grouping import derive_group, row_contents
from validation_assets.records.hashing import fingerprint
from validation_assets.records.verdict import Outcome
from validation_assets.stats.metrics import METRICS, score
from validation_assets.store.entry import Bundle, Entry, dataset_of
from validation_assets.store.store import Store
from validation_assets.workers.job import Job, RunJobs, cell_of

_MOST_CONTRASTS = 6
_MOST_SPLITS = 5
_METRICS = {"binary": "auc", "multiclass": "accuracy", "regression": "r2"}


def run_contrasts(plan: Plan, gathered: Gathered, store: Store, run_jobs: RunJobs) -> Bundle:
    """Refits the best learner once for each contrast, on the first repeat's folds with the first seed."""
    evidence = gathered.evidence
    asked = [finding.contrast for finding in plan.screened.findings if finding.contrast]
    learners = [each for each in plan.case.backends if each.learns and each.name in evidence.backends]
    cells, rows = list[Cell](), []
    if asked and learners and not plan.smoke:
        metric = _METRICS[plan.facts.task]
        splits = _first_repeat(list(evidence.partitions))
        scores = {
            each.name: _own_score(evidence, each, splits, plan.case.seeds[0], metric) for each in learners
        }
        best = max(learners, key=lambda backend: np.nan_to_num(scores[backend.name], nan=-np.inf))
        for contrast in list(dict.fromkeys(asked))[:_MOST_CONTRASTS]:
            jobs = _jobs(plan, best, contrast, splits, store)
            entries = run_jobs(jobs)
            own = [cell_of(entry, job.cell) for entry, job in zip(entries, jobs, strict=True)]
            cells += own
            if own and all(cell.outcome is Outcome.OK for cell in own):
                after = _mean_score(evidence, metric, [_answers(entry, evidence) for entry in entries])
                rows.append((contrast.model_dump_json(), best.name, scores[best.name], after))
    record = {"cells": [cell.model_dump(mode="json") for cell in cells], "basis": gathered.basis}
    tables = (
        {"contrasts": pd.DataFrame(rows, columns=["contrast", "backend", "before", "after"])} if rows else {}
    )
    return Bundle(fingerprint("contrast", record, str(rows)), record, tables)


def priced(finding: Finding, evidence: Evidence) -> Finding:
    """The finding with what its contrast measured."""
    if finding.contrast is None or "contrasts" not in evidence.tables:
        return finding
    table = evidence.tables["contrasts"].dropna()
    own = table[table["contrast"] == finding.contrast.model_dump_json()]
    if own.empty:
        return finding
    _, backend, before, after = own.iloc[0]
    metric = _METRICS[evidence.facts.task]
    label = METRICS[metric].label
    if finding.contrast.without:
        change = f"with {listed(finding.contrast.without)} and {after:.3f} without"
    else:
        group = "group" if finding.contrast.pattern else finding.contrast.group
        unit = f"each {group}" if group else "equal rows"
        change = f"on this split and {after:.3f} with {unit} kept on one side"
    cost = {"backend": backend, "metric": metric, "before": float(before), "after": float(after)}
    message = f"{finding.message} {label[0].upper()}{label[1:]} is {before:.3f} {change} ({backend})."
    return finding.model_copy(update={"message": message, "details": finding.details | {"cost": cost}})


def _first_repeat(splits: list[str]) -> list[str]:
    return ([name for name in splits if name.startswith("r0f")] or splits)[:_MOST_SPLITS]


def _jobs(plan: Plan, backend: Backend, contrast: Contrast, splits: list[str], store: Store) -> list[Job]:
    split = plan.split
    if contrast.group or contrast.equal_rows:
        try:
            folds = _group_folds(plan, contrast, max(len(splits), 3))
        except InputError:  # too few groups to keep apart
            return []
        split, splits = store.save(split_bundle(plan.data, folds)), list(partitions_of(folds))
    jobs = []
    for name in splits:
        cell = plan.cell(backend, (name, plan.case.seeds[0]))
        own = fingerprint(cell.fingerprint, contrast.without, split.record["content"])
        cell = cell.model_copy(update={"step": "contrast", "fingerprint": own})
        jobs.append(fit_job(plan, Fit(backend, contrast.without), cell, split, len(splits)))
    return jobs


def _group_folds(plan: Plan, contrast: Contrast, folds: int) -> pd.DataFrame:
    dataset = dataset_of(plan.data)
    if contrast.equal_rows:
        groups = row_contents(dataset.examples[list(plan.facts.features)])
    elif contrast.group == plan.facts.group and contrast.pattern is None:
        groups = dataset.rows["group"]
    else:
        groups = derive_group(dataset.examples[contrast.group], contrast.pattern)
    if plan.facts.group and plan.case.split.by == "group":
        groups = _joined(groups, dataset.rows["group"])
    facts = dataset.facts.model_copy(update={"group": contrast.group})
    grouped = replace(dataset, facts=facts, rows=dataset.rows.assign(group=groups), tables={})
    return Split(by="group", cv=f"{folds}x1", seed=plan.case.split.seed).assign(grouped)


def _joined(one: pd.Series, other: pd.Series) -> pd.Series:
    """Units that keep both groupings whole, so that closing one leak does not open the other."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    first, second = units_of(one), units_of(other) + len(one)
    links = coo_array((np.ones(len(one)), (first, second)), shape=(2 * len(one),) * 2)
    return pd.Series(connected_components(links, directed=False)[1][first], one.index)


def _own_score(evidence: Evidence, backend: Backend, splits: list[str], seed: int, metric: str) -> float:
    folds = [fold for fold in evidence.folds([backend.name]) if fold.split in splits and fold.seed == seed]
    return _mean_score(evidence, metric, [(fold.rows, fold.predictions[backend.name]) for fold in folds])


def _answers(entry: Entry, evidence: Evidence) -> tuple[Array, Array]:
    table = entry.tables["predictions"]
    values = table[evidence.facts.prediction_columns].to_numpy()
    return table["row"].to_numpy(), values if evidence.facts.task == "multiclass" else values[:, 0]


def _mean_score(evidence: Evidence, metric: str, answers: Sequence[tuple[Array, Array]]) -> float:
    values = [score(metric, evidence.y[rows], prediction).value for rows, prediction in answers]
    defined = [value for value in values if value is not None]
    return float(np.mean(defined)) if defined else np.nan
