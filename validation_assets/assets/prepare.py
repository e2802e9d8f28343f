"""The assets that come before any fit."""

import dagster as dg

from validation_assets.assets.metadata import findings_metadata
from validation_assets.assets.partitions import Partitions
from validation_assets.pipeline import plan, prepare
from validation_assets.pipeline.history import runs_to_recall
from validation_assets.resources.catalog import Catalog
from validation_assets.resources.device import DevicePolicy
from validation_assets.store.entry import Bundle, Entry, dataset_of
from validation_assets.workers.progress import Progress, announce


def prepare_assets(catalog: Catalog, partitions: Partitions) -> list[dg.AssetsDefinition]:
    by_case = dg.asset(partitions_def=partitions.cases, group_name="prepare")
    smoke = catalog.execution.smoke

    @by_case
    def data(context: dg.AssetExecutionContext) -> Bundle:
        """The case's examples, loaded or generated."""
        case = catalog[context.partition_key]
        ready = catalog.preloaded.get(case.name)
        dataset = ready.dataset if ready else prepare.load_dataset(case, smoke=smoke)
        context.add_output_metadata({"dagster/row_count": len(dataset.rows), "task": dataset.facts.task})
        return prepare.data_bundle(dataset)

    @by_case
    def split(context: dg.AssetExecutionContext, data: Entry) -> Bundle:
        """Which rows train and which test, in each split."""
        case = catalog[context.partition_key]
        ready = catalog.preloaded.pop(case.name, None)
        splits = ready.splits if ready else prepare.assign_splits(case, dataset_of(data))
        return prepare.split_bundle(data, splits)

    @by_case
    def screen(context: dg.AssetExecutionContext, data: Entry, split: Entry, device: DevicePolicy) -> Bundle:
        """The checks that need no model. One of them may halt the case."""
        case = catalog[context.partition_key]
        announce(Progress(case.name, "screen"))
        earlier = runs_to_recall(case, catalog.store)
        bundle = plan.screen(case, data, split, device.resolve(case), smoke=smoke, earlier=earlier)
        context.add_output_metadata(findings_metadata(bundle.record["findings"]))
        return bundle

    return [data, split, screen]
