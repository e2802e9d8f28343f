"""The assets partitioned by case, split and seed. One Dagster run covers a whole range of them."""

from collections.abc import Iterator, Sequence
from typing import Any

import dagster as dg

from validation_assets.assets.metadata import add_cell_metadata, dagster_name
from validation_assets.assets.partitions import Partitions
from validation_assets.pipeline.fit import fit_jobs
from validation_assets.pipeline.plan import Plan, Slot
from validation_assets.pipeline.predict import probe_jobs
from validation_assets.records.errors import InputError
from validation_assets.resources.catalog import Catalog, cell_key, slots_by_case
from validation_assets.resources.parquet_io import CellEntries
from validation_assets.resources.workers import Workers
from validation_assets.store.entry import Entry
from validation_assets.workers.job import Job, cell_of

PREPARED = ("data", "split", "screen")


def fit_key(backend: str) -> dg.AssetKey:
    return dg.AssetKey(["fit", dagster_name(backend)])


def cell_assets(catalog: Catalog, partitions: Partitions) -> list[dg.AssetsDefinition]:
    names = sorted({backend.name for case in catalog.cases for backend in case.backends}) or ["dummy"]
    outputs = {name: "_".join(fit_key(name).path) for name in names}
    prepared = {name: dg.AssetIn(partition_mapping=partitions.case_to_cells) for name in PREPARED}
    as_range = dg.BackfillPolicy.single_run()

    def plans(context: dg.AssetExecutionContext, *stages: CellEntries) -> Iterator[tuple[Plan, list[Slot]]]:
        for name, slots in slots_by_case(context.partition_keys).items():
            if not all(stage[name] for stage in stages):
                raise InputError(f"Materialize data, split and screen for {name} first.")
            yield Plan(catalog[name], *(stage[name][0] for stage in stages)), slots

    # One step for all backends, so that the workers stay busy from the first fit to the last.
    @dg.multi_asset(
        ins=prepared,
        outs={
            output: dg.AssetOut(
                key=fit_key(name),
                is_required=False,
                description=f"{name}, fitted and asked about its test rows.",
            )
            for name, output in outputs.items()
        },
        can_subset=True,
        partitions_def=partitions.cells,
        backfill_policy=as_range,
        group_name="cells",
    )
    def fit(
        context: dg.AssetExecutionContext,
        data: CellEntries,
        split: CellEntries,
        screen: CellEntries,
        workers: dg.ResourceParam[Workers],
    ) -> Iterator[dg.Output[CellEntries]]:
        chosen = [name for name in names if fit_key(name) in context.selected_asset_keys]
        fitted: dict[str, CellEntries] = {name: {} for name in chosen}
        for plan, slots in plans(context, data, split, screen):
            jobs = fit_jobs(
                plan, [backend for backend in plan.case.backends if backend.name in chosen], slots
            )
            for job, key, entry in _run(workers, plan, jobs, "fit"):
                fitted[job.cell.backend][key] = [entry]
                add_cell_metadata(context, fit_key(job.cell.backend), key, cell_of(entry, job.cell))
        for name, entries in fitted.items():
            yield dg.Output(entries, outputs[name])

    @dg.asset(
        ins=prepared | {output: dg.AssetIn(fit_key(name)) for name, output in outputs.items()},
        partitions_def=partitions.cells,
        backfill_policy=as_range,
        group_name="cells",
    )
    def predict(
        context: dg.AssetExecutionContext,
        data: CellEntries,
        split: CellEntries,
        screen: CellEntries,
        workers: dg.ResourceParam[Workers],
        **fitted: Any,
    ) -> CellEntries:
        """Each cell's held-out predictions, with what the probes asked of its saved models."""
        answers = {
            key: [entry for own in fitted.values() for entry in own[key]] for key in context.partition_keys
        }
        fits = {entry.fingerprint: entry for entries in answers.values() for entry in entries}
        for plan, slots in plans(context, data, split, screen):
            for _, key, entry in _run(workers, plan, probe_jobs(plan, fits, slots), "predict"):
                answers[key].append(entry)
        return answers

    return [fit, predict]


def _run(workers: Workers, plan: Plan, jobs: Sequence[Job], stage: str) -> Iterator[tuple[Job, str, Entry]]:
    for job, entry in zip(jobs, workers.run(jobs, case=plan.case.name, stage=stage), strict=True):
        yield job, cell_key(plan.case.name, (job.cell.split, job.cell.seed)), entry
