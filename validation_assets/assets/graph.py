"""The whole graph for a catalog of cases: assets, jobs and resources."""

import warnings

import dagster as dg

from validation_assets.assets.cell_reports import PREDICT, fit_key
from validation_assets.assets.cells import all_cells_asset, cell_assets
from validation_assets.assets.conclude import conclude_assets
from validation_assets.assets.edits import RunAll, case_parts
from validation_assets.assets.partitions import Partitions
from validation_assets.assets.prepare import prepare_assets
from validation_assets.assets.track import Track
from validation_assets.assets.verdict import verdict_asset
from validation_assets.resources.catalog import Catalog
from validation_assets.resources.device import DevicePolicy
from validation_assets.resources.liveness import LANE_TAG, alive_lock
from validation_assets.resources.parquet_io import parquet_io
from validation_assets.resources.workers import Workers

WHOLE_CASE = dg.AssetSelection.groups("prepare", "conclude") | dg.AssetSelection.assets(
    "all_cells", "verdict"
)
CASE_LANE = {LANE_TAG: "cases"}


def build_definitions(
    catalog: Catalog, *, shared_cells: bool = False, run_all: RunAll | None = None
) -> dg.Definitions:
    partitions, execution = Partitions(catalog, shared_cells=shared_cells), catalog.execution
    # Partitioned asset checks and range backfills work as used here; the notices would only alarm users.
    warnings.filterwarnings("ignore", category=dg.PreviewWarning)
    warnings.filterwarnings("ignore", category=dg.BetaWarning)
    track = Track(catalog, partitions.cases)
    assets = [
        case_parts(track, run_all),
        *prepare_assets(track),
        all_cells_asset(track),
        *cell_assets(catalog, partitions),
        *conclude_assets(track, partitions.cells_to_case()),
        verdict_asset(track),
    ]
    # A job cannot mix partition sets. `predict` fits the backends that only some of the cases have.
    common = [fit_key(name) for name in partitions.backends if partitions.cells(name) == partitions.cells()]
    jobs = {
        "validate": (WHOLE_CASE, "Start here: a case from its data to its verdict, in one run."),
        "prepare": (dg.AssetSelection.groups("prepare"), "Step 1 of 3: load, split and screen a case."),
        "cells": (dg.AssetSelection.assets(*common, PREDICT), "Step 2 of 3: fit and probe chosen cells."),
        "conclude": (dg.AssetSelection.groups("conclude"), "Step 3 of 3: check the cells, and freeze a run."),
    }
    return dg.Definitions(
        assets=assets,
        jobs=[
            dg.define_asset_job(name, selection, description=about, tags=CASE_LANE)
            for name, (selection, about) in jobs.items()
        ],
        resources={
            "alive": alive_lock(catalog.store),
            "io_manager": parquet_io(catalog),
            "device": DevicePolicy.of(execution),
            "workers": Workers(execution, catalog.selection.missing_only),
        },
        # Workers give the isolation; a process for each step would only add seconds of imports.
        executor=dg.in_process_executor,
    )
