"""The stages from data to report exist twice: once by case, and once by new model version."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import dagster as dg

from validation_assets.case.stamps import CasePart
from validation_assets.resources.catalog import Catalog
from validation_assets.store.entry import Entry

PREPARED = ("data", "split", "screen")
VERSIONS = "versions"


@dataclass(frozen=True)
class Track:
    catalog: Catalog
    partitions: dg.PartitionsDefinition[str]
    of_versions: bool = False

    @property
    def io_manager_key(self) -> str:
        return "version_io" if self.of_versions else "io_manager"

    def key(self, stage: str) -> dg.AssetKey:
        return dg.AssetKey([VERSIONS, stage] if self.of_versions else stage)

    def group(self, name: str) -> str:
        return VERSIONS if self.of_versions else name

    def source(self, part: CasePart) -> dg.AssetKey:
        """The asset whose change makes a stage stale."""
        return self.key("model") if self.of_versions else dg.AssetKey(["case", part])

    def inputs(self, *stages: str) -> dict[str, dg.AssetIn]:
        return {stage: dg.AssetIn(self.key(stage), dagster_type=Entry) for stage in stages}

    def asset(
        self,
        stage: str,
        group: str,
        ins: dict[str, dg.AssetIn],
        part: CasePart = "settings",
        deps: Sequence[dg.AssetDep] = (),
    ) -> Callable[[Callable[..., Any]], dg.AssetsDefinition]:
        return dg.asset(
            key=self.key(stage),
            ins=ins,
            deps=[self.source(part), *deps],
            partitions_def=self.partitions,
            group_name=self.group(group),
            io_manager_key=self.io_manager_key,
        )
