"""The assets that turn a case's cells into a verdict and a dossier."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any, get_args

import dagster as dg

from validation_assets.assets import metadata
from validation_assets.assets.partitions import Partitions
from validation_assets.pipeline import conclude
from validation_assets.pipeline.assess import Assessment
from validation_assets.pipeline.bootstrap import estimate_metrics
from validation_assets.pipeline.contrast import run_contrasts
from validation_assets.pipeline.gather import Gathered, gather
from validation_assets.pipeline.plan import Plan
from validation_assets.records.errors import InputError
from validation_assets.records.finding import Family
from validation_assets.records.hashing import fingerprint
from validation_assets.resources.catalog import Catalog
from validation_assets.resources.workers import Workers
from validation_assets.store.entry import Bundle, Entry
from validation_assets.tables.sources import has_changed
from validation_assets.workers.progress import Progress, announce

ASSERT = dg.AssetKey("assert")
_GROUP = "conclude"


def conclude_assets(catalog: Catalog, partitions: Partitions) -> list[dg.AssetsDefinition]:
    ins = {name: dg.AssetIn(dagster_type=Entry) for name in ("data", "split", "screen")}
    ins["predict"] = dg.AssetIn(partition_mapping=partitions.cells_to_case)

    def begin(
        context: dg.AssetExecutionContext, stage: str, upstream: dict[str, Any], *derived: Entry
    ) -> tuple[Plan, Gathered]:
        """`derived` entries must stem from the present cells, which the UI lets one materialize apart."""
        case = catalog[context.partition_key]
        announce(Progress(case.name, stage))
        plan = Plan(case, upstream["data"], upstream["split"], upstream["screen"])
        if not catalog.is_command:
            _refuse_changed_sources(plan)
        contrasts = next((entry for entry in derived if "cells" in entry.record), None)
        gathered = gather(plan, chain(*upstream["predict"].values()), catalog.store, contrasts)
        if any(entry.record["basis"] != gathered.basis for entry in derived):
            raise InputError(f"The cells of {case.name} have changed. Materialize the job conclude again.")
        return plan, gathered

    @dg.asset(ins=ins, partitions_def=partitions.cases, group_name=_GROUP)
    def bootstrap(context: dg.AssetExecutionContext, **upstream: Any) -> Bundle:
        """Every metric with its interval, on the splits that all backends finished."""
        plan, gathered = begin(context, "bootstrap", upstream)
        metrics = estimate_metrics(gathered.evidence, plan.case.metrics_named)
        context.add_output_metadata(metadata.metrics_metadata(metrics))
        return Assessment(metrics=metrics).bundle(basis=gathered.basis)

    @dg.asset(ins=ins, partitions_def=partitions.cases, group_name=_GROUP)
    def contrast(
        context: dg.AssetExecutionContext, workers: dg.ResourceParam[Workers], **upstream: Any
    ) -> Bundle:
        """Extra cells that show what a finding costs. Empty when nothing was found."""
        plan, gathered = begin(context, "contrast", upstream)
        run_jobs = partial(workers.run, case=plan.case.name, stage="contrast")
        return run_contrasts(plan, gathered, catalog.store, run_jobs)

    # Subsetting is allowed only so that a family without findings shows as not run, never as passed.
    @dg.multi_asset(
        ins=ins,
        outs={"findings": dg.AssetOut(key=ASSERT, is_required=False, description="The case's findings.")},
        check_specs=[
            dg.AssetCheckSpec(name, asset=ASSERT, partitions_def=partitions.cases)
            for name in ("verdict", *get_args(Family))
        ],
        can_subset=True,
        partitions_def=partitions.cases,
        group_name=_GROUP,
    )
    def assert_checks(
        context: dg.AssetExecutionContext, bootstrap: Entry, contrast: Entry, **upstream: Any
    ) -> Iterator[dg.Output[Bundle] | dg.AssetCheckResult]:
        plan, gathered = begin(context, "assert", upstream, bootstrap, contrast)
        assessment = conclude.assess_case(
            plan.case,
            gathered.evidence,
            smoke=plan.smoke,
            screened=Assessment.of(plan.screen),
            metrics=Assessment.of(bootstrap).metrics,
        )
        bundle = assessment.bundle(basis=gathered.basis)
        if ASSERT in context.selected_asset_keys:
            yield dg.Output(
                bundle, "findings", metadata=metadata.findings_metadata(bundle.record["findings"])
            )
        result = conclude.result_of(plan.case, gathered.evidence, assessment, smoke=plan.smoke)
        selected = {key.name for key in context.selected_asset_check_keys}
        yield from (check for check in metadata.asset_checks(ASSERT, result) if check.check_name in selected)

    @dg.asset(ins=ins | {"findings": dg.AssetIn(ASSERT)}, partitions_def=partitions.cases, group_name=_GROUP)
    def report(
        context: dg.AssetExecutionContext, findings: Entry, contrast: Entry, **upstream: Any
    ) -> Bundle:
        """The frozen run and its dossier."""
        plan, gathered = begin(context, "report", upstream, findings, contrast)
        run = conclude.report(
            plan.case,
            gathered.evidence,
            Assessment.of(findings),
            catalog.store,
            gathered.models,
            smoke=plan.smoke,
            release=catalog.execution.release,
        )
        for cell in run.result.cells if run.result.complete else ():
            catalog.store.drop_journal(cell.fingerprint)
        context.add_output_metadata(metadata.run_metadata(run))
        record = {"run": catalog.store.name_of(run.path)}
        return Bundle(fingerprint("report", record), record)

    return [bootstrap, contrast, assert_checks, report]


def _refuse_changed_sources(plan: Plan) -> None:
    """A run with today's date must not rest on what a file held last week."""
    for name, digest in plan.facts.sources.items():
        if has_changed(name, digest):
            raise InputError(f"{name} changed after it was read. Materialize data, split and screen again.")
