"""The case's own text and files as assets, so that Dagster shows what an edit has made stale."""

from collections.abc import Callable, Iterator, Sequence

import dagster as dg

from validation_assets.assets.cells import NIGHTLY
from validation_assets.assets.metadata import DATA_VERSION_TAG
from validation_assets.assets.track import Track
from validation_assets.case.case import Case
from validation_assets.case.stamps import CasePart, case_stamps

RunAll = Callable[[dg.DagsterInstance], None]
"""What a run of the job `nightly` does if it names no case."""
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
            run_all(context.instance)
            return
        for part, stamp in case_stamps(track.catalog[context.partition_key]).items():
            if track.source(part) in context.selected_asset_keys:
                yield dg.MaterializeResult(asset_key=track.source(part), data_version=dg.DataVersion(stamp))

    return case


def edits_of(cases: Sequence[Case], instance: dg.DagsterInstance) -> Iterator[dg.AssetMaterialization]:
    """An event for each part that differs from when its case last ran."""
    for case in cases:
        for part, stamp in case_stamps(case).items():
            key = dg.AssetKey(["case", part])
            own = dg.AssetRecordsFilter(key, asset_partitions=[case.name])
            for record in instance.fetch_materializations(own, limit=1).records:
                last = record.asset_materialization
                if last and (last.tags or {}).get(DATA_VERSION_TAG) != stamp:
                    tags = {DATA_VERSION_TAG: stamp}
                    yield dg.AssetMaterialization(key, "It was edited.", partition=case.name, tags=tags)
