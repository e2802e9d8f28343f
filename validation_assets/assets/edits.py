"""The case's own text and files as assets, so that Dagster shows what an edit has made stale."""

from collections.abc import Callable, Iterator, Sequence

import dagster as dg

from validation_assets.assets.cells import NIGHTLY
from validation_assets.assets.metadata import DATA_VERSION_TAG
from validation_assets.assets.track import Track
from validation_assets.case.case import Case
from validation_assets.case.stamps import CasePart, case_stamps
from validation_assets.resources.catalog import Catalog

RunAll = Callable[[dg.AssetExecutionContext], None]
"""What a run of the job `nightly` does if it names no case."""
OWN_PREDICTIONS = dg.AssetKey(["case", "predictions"])
_PARTS: dict[CasePart, str] = {
    "data": "The case's data and split, and the files that they name. An edit makes every stage stale.",
    "backends": "The case's backends. An edit makes the cells and what follows stale.",
    "settings": "The whole case. An edit to a check or a limit makes the findings stale, and no fit.",
}


def case_parts(track: Track, run_all: RunAll | None) -> dg.AssetsDefinition:
    @dg.multi_asset(
        specs=[
            dg.AssetSpec(track.source(part), description=text, skippable=True)
            for part, text in _PARTS.items()
        ],
        can_subset=True,
        partitions_def=track.partitions,
        group_name="prepare",
    )
    def case(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult[None]]:
        if run_all and not context.has_partition_key and context.job_name == NIGHTLY:
            run_all(context)
            return
        for part, stamp in case_stamps(track.catalog[context.partition_key]).items():
            if track.source(part) in context.selected_asset_keys:
                yield dg.MaterializeResult(asset_key=track.source(part), data_version=dg.DataVersion(stamp))

    return case


def predictions_part(catalog: Catalog, partitions: dg.PartitionsDefinition[str]) -> dg.AssetsDefinition:
    @dg.asset(key=OWN_PREDICTIONS, partitions_def=partitions, group_name="validate")
    def predictions(context: dg.AssetExecutionContext) -> dg.MaterializeResult:  # type: ignore[type-arg]
        """A case that brings its own predictions, and its files. An edit makes its verdict stale."""
        stamp = _stamps(catalog[context.partition_key])[OWN_PREDICTIONS]
        return dg.MaterializeResult(data_version=dg.DataVersion(stamp))

    return predictions


def _stamps(case: Case) -> dict[dg.AssetKey, str]:
    stamps = case_stamps(case)
    if case.backends:
        return {dg.AssetKey(["case", part]): stamp for part, stamp in stamps.items()}
    return {OWN_PREDICTIONS: stamps["settings"]}


def edits_of(cases: Sequence[Case], instance: dg.DagsterInstance) -> Iterator[dg.AssetMaterialization]:
    """An event for each part that differs from when its case last ran."""
    for case in cases:
        for key, stamp in _stamps(case).items():
            own = dg.AssetRecordsFilter(key, asset_partitions=[case.name])
            for record in instance.fetch_materializations(own, limit=1).records:
                last = record.asset_materialization
                if last and (last.tags or {}).get(DATA_VERSION_TAG) != stamp:
                    tags = {DATA_VERSION_TAG: stamp}
                    yield dg.AssetMaterialization(key, "It was edited.", partition=case.name, tags=tags)
