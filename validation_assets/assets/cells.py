"""The assets partitioned by case, split and seed, and the one that runs all of a case's cells at once."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import dagster as dg

from validation_assets.assets.cell_reports import (
    OUTCOME_CHECK,
    PREDICT,
    CellReport,
    fit_key,
    output_of,
    run_fits,
    run_probes,
)
from validation_assets.assets.partitions import Partitions
from validation_assets.assets.prepare import plan_afresh
from validation_assets.assets.track import PREPARED, Track
from validation_assets.pipeline.plan import Plan, Slot
from validation_assets.records.errors import InputError, listed
from validation_assets.records.hashing import fingerprint
from validation_assets.resources.catalog import Catalog, slots_by_case
from validation_assets.resources.device import DevicePolicy
from validation_assets.resources.parquet_io import CellOutput, ParquetIOManager
from validation_assets.resources.refusal import plainly
from validation_assets.resources.workers import Workers

ALL_CELLS = "all_cells"
NIGHTLY = "nightly"


def all_cells_asset(track: Track) -> dg.AssetsDefinition:
    catalog = track.catalog

    # A run cannot mix partition sets, so this step is what lets one run take a case from data to report.
    @track.asset(ALL_CELLS, "validate", track.inputs(*PREPARED), "backends")
    def all_cells(context: dg.AssetExecutionContext, workers: dg.ResourceParam[Workers], **stages: Any):  # type: ignore[no-untyped-def]
        """Every cell of the case in one step. It fills in the partitions of `fit` and `predict`."""
        with plainly():
            plan = Plan(catalog[context.partition_key], *(stages[name] for name in PREPARED))
        if not (catalog.is_command or track.of_versions or context.job_name == NIGHTLY):
            workers = workers.retrying()
        slots = list(filter(catalog.selection.covers, plan.slots))
        backends = [
            each for each in plan.case.backends if each.name in catalog.selection.backends_of(plan.case)
        ]
        fits = run_fits(plan, workers, backends, slots)
        answers = run_probes(plan, workers, fits, slots)
        # With a backend left out, `predict` would claim more than has run.
        shown = (
            []
            if track.of_versions
            else [*fits, *(answers if len(backends) == len(plan.case.backends) else ())]
        )
        for report in shown:
            yield report.event()
            yield report.check()
        entries = [entry for report in answers for entry in report.entries]
        yield dg.Output(
            CellOutput(output_of(shown).entries | {track.key(ALL_CELLS): {context.partition_key: entries}}),
            metadata=dict(Counter(cell.outcome.value for report in answers for cell in report.cells)),
            data_version=dg.DataVersion(fingerprint([entry.path.name for entry in entries])),
        )

    return all_cells


def cell_assets(catalog: Catalog, partitions: Partitions) -> list[dg.AssetsDefinition]:
    fits = [_fit_asset(catalog, partitions, name) for name in partitions.backends]
    inputs = {
        "_".join(fit_key(name).path): dg.AssetIn(
            fit_key(name), partition_mapping=partitions.fit_to_predict(name)
        )
        for name in partitions.backends
    }
    about = "Each cell's held-out predictions, with what the probes asked of its saved models."

    @_by_cell(PREDICT, about, partitions, None, inputs)
    def predict(
        context: dg.AssetExecutionContext,
        workers: dg.ResourceParam[Workers],
        device: DevicePolicy,
        **upstream: Any,
    ) -> Iterator[Any]:
        fitted = (entry for name in inputs for entries in upstream[name].values() for entry in entries)
        known = {entry.fingerprint: entry for entry in fitted if entry.record["cell"]["outcome"] == "ok"}
        reports = list[CellReport]()
        for plan, slots in _plans(context, catalog, device, upstream):
            fits = run_fits(plan, workers.retrying(), plan.case.backends, slots, known)
            reports += [fit for fit in fits if not any(entry.fingerprint in known for entry in fit.entries)]
            reports += run_probes(plan, workers.retrying(), fits, slots)
        yield from _ended(context, catalog, PREDICT, reports)

    return [*fits, predict]


def _fit_asset(catalog: Catalog, partitions: Partitions, name: str) -> dg.AssetsDefinition:
    @_by_cell(fit_key(name), f"{name}, fitted and asked about its test rows.", partitions, name, {})
    def fit(
        context: dg.AssetExecutionContext,
        workers: dg.ResourceParam[Workers],
        device: DevicePolicy,
        **upstream: Any,
    ) -> Iterator[Any]:
        reports = list[CellReport]()
        for plan, slots in _plans(context, catalog, device, upstream):
            own = [backend for backend in plan.case.backends if backend.name == name]
            reports += run_fits(plan, workers.retrying(), own, slots)
        yield from _ended(context, catalog, fit_key(name), reports)

    return fit


def _by_cell(
    key: dg.AssetKey, about: str, partitions: Partitions, backend: str | None, more: dict[str, dg.AssetIn]
) -> Callable[[Callable[..., Any]], dg.AssetsDefinition]:
    cells, mapping = partitions.cells(backend), partitions.case_to_cells(backend)
    check = dg.AssetCheckSpec(
        OUTCOME_CHECK,
        asset=key,
        partitions_def=cells,
        description="Whether the cell gave a result, or why not.",
    )
    # Subsetting makes the outputs optional: a range is materialized as one only if no cell of it failed.
    return dg.multi_asset(
        name="_".join(key.path),
        ins={name: dg.AssetIn(partition_mapping=mapping) for name in PREPARED} | more,
        deps=[dg.AssetDep(["case", "backends"], partition_mapping=mapping)],
        outs={"result": dg.AssetOut(key=key, is_required=False, description=about)},
        check_specs=[check],
        can_subset=True,
        partitions_def=cells,
        backfill_policy=dg.BackfillPolicy.single_run(),
        group_name="cells",
    )


def _plans(
    context: dg.AssetExecutionContext, catalog: Catalog, device: DevicePolicy, upstream: dict[str, Any]
) -> Iterator[tuple[Plan, list[Slot]]]:
    for name, slots in slots_by_case(context.partition_keys).items():
        plan, stages = None, [entry for stage in PREPARED for entry in upstream[stage][name]]
        if len(stages) == len(PREPARED):
            with suppress(InputError):
                plan = Plan(catalog[name], *stages)
        with plainly():
            plan = plan or plan_afresh(catalog, catalog[name], device)
        yield plan, slots


def _ended(
    context: dg.AssetExecutionContext, catalog: Catalog, asset: dg.AssetKey, reports: Sequence[CellReport]
) -> Iterator[Any]:
    """Dagster shows a partition as failed when its run fails without having materialized it."""
    failed = [report for report in reports if report.failed]
    whole = not failed and all(report.asset == asset for report in reports)
    if whole and asset in context.selected_asset_keys:
        for report in reports:
            context.add_asset_metadata(report.metadata, asset_key=asset, partition_key=report.key)
        yield dg.Output(output_of(reports))
    else:
        ParquetIOManager(catalog).save_cells(output_of(reports))
        yield from (report.event() for report in reports)
    yield from (report.check() for report in reports)
    if failed:
        raise dg.Failure(
            f"No result for {listed(dict.fromkeys(each.key for each in failed))}. {failed[0].trouble}"
        )
