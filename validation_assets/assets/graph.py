"""The whole graph for a catalog of cases: assets, the three jobs, and resources."""

import warnings

import dagster as dg

from validation_assets.assets.cells import cell_assets
from validation_assets.assets.conclude import conclude_assets
from validation_assets.assets.partitions import Partitions
from validation_assets.assets.prepare import prepare_assets
from validation_assets.resources.catalog import Catalog
from validation_assets.resources.device import DevicePolicy
from validation_assets.resources.parquet_io import ParquetIOManager
from validation_assets.resources.workers import Workers

JOBS = ("prepare", "cells", "conclude")


def build_definitions(catalog: Catalog) -> dg.Definitions:
    partitions, execution = Partitions(catalog), catalog.execution
    # Partitioned asset checks and range backfills work as used here; the notices would only alarm users.
    warnings.filterwarnings("ignore", category=dg.PreviewWarning)
    warnings.filterwarnings("ignore", category=dg.BetaWarning)
    assets = [
        asset
        for stage in (prepare_assets, cell_assets, conclude_assets)
        for asset in stage(catalog, partitions)
    ]
    return dg.Definitions(
        assets=assets,
        jobs=[dg.define_asset_job(name, dg.AssetSelection.groups(name)) for name in JOBS],
        resources={
            "io_manager": ParquetIOManager(catalog),
            "device": DevicePolicy.of(execution),
            "workers": Workers(execution, catalog.missing_only),
        },
        # Workers give the isolation; a process for each step would only add seconds of imports.
        executor=dg.in_process_executor,
    )


def range_tags(keys: list[str]) -> dict[str, str]:
    """The tags that make one run cover adjacent partitions."""
    return {"dagster/asset_partition_range_start": keys[0], "dagster/asset_partition_range_end": keys[-1]}
