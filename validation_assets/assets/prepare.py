"""The assets that come before any fit."""

import dagster as dg

from validation_assets.assets.metadata import findings_metadata, versioned
from validation_assets.assets.track import Track
from validation_assets.case.case import Case
from validation_assets.pipeline import plan, prepare
from validation_assets.pipeline.history import runs_to_recall
from validation_assets.resources.catalog import Catalog
from validation_assets.resources.device import DevicePolicy
from validation_assets.resources.refusal import plainly
from validation_assets.store.entry import Bundle, Entry, dataset_of
from validation_assets.workers.progress import Progress, announce


def prepare_assets(track: Track) -> list[dg.AssetsDefinition]:
    catalog = track.catalog

    @track.asset("data", "prepare", {}, "data")
    def data(context: dg.AssetExecutionContext) -> dg.Output[Bundle]:
        """The case's examples, loaded or generated."""
        case = catalog[context.partition_key]
        ready = catalog.preloaded.get(case.name)
        with plainly():
            dataset = ready.dataset if ready else prepare.load_dataset(case, smoke=catalog.execution.smoke)
        shown = {"dagster/row_count": len(dataset.rows), "task": dataset.facts.task}
        return versioned(ready.data if ready else prepare.data_bundle(dataset), shown)

    @track.asset("split", "prepare", track.inputs("data"), "data")
    def split(context: dg.AssetExecutionContext, data: Entry) -> dg.Output[Bundle]:
        """Which rows train and which test, in each split."""
        case = catalog[context.partition_key]
        if ready := catalog.preloaded.pop(case.name, None):
            return versioned(ready.split)
        with plainly():
            splits = prepare.assign_splits(case, dataset_of(data))
        return versioned(prepare.split_bundle(data, splits))

    @track.asset("screen", "prepare", track.inputs("data", "split"))
    def screen(
        context: dg.AssetExecutionContext, data: Entry, split: Entry, device: DevicePolicy
    ) -> dg.Output[Bundle]:
        """The checks that need no model. One of them may halt the case."""
        with plainly():
            bundle = _screened(catalog, catalog[context.partition_key], data, split, device)
        return versioned(bundle, findings_metadata(bundle.record["findings"]))

    return [data, split, screen]


def plan_afresh(catalog: Catalog, case: Case, device: DevicePolicy) -> plan.Plan:
    """The three stages in one, for a cell that is asked for while they are missing or stale."""
    prepared, store = prepare.preflight(case), catalog.store
    data, split = store.save(prepared.data), store.save(prepared.split)
    return plan.Plan(case, data, split, store.save(_screened(catalog, case, data, split, device)))


def _screened(catalog: Catalog, case: Case, data: Entry, split: Entry, device: DevicePolicy) -> Bundle:
    announce(Progress(case.name, "screen"))
    if catalog.await_head_start:
        catalog.await_head_start()
    earlier = runs_to_recall(case, catalog.store)
    return plan.screen(
        case,
        data,
        split,
        device.resolve(case),
        smoke=catalog.execution.smoke,
        earlier=earlier,
        store=catalog.store,
    )
