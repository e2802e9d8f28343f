"""The assets that turn a case's cells into a verdict and a dossier."""

from collections.abc import Iterator
from functools import partial
from typing import Any, get_args

import dagster as dg

from validation_assets.assets import metadata
from validation_assets.assets.case_index import index_events
from validation_assets.assets.cells import ALL_CELLS
from validation_assets.assets.track import PREPARED, Track
from validation_assets.operations.remembered import remember_origin
from validation_assets.pipeline import conclude
from validation_assets.pipeline.assess import Assessment
from validation_assets.pipeline.bootstrap import metrics_of
from validation_assets.pipeline.contrast import run_contrasts
from validation_assets.pipeline.gather import Gathered, gather
from validation_assets.pipeline.plan import Plan
from validation_assets.records.finding import Family
from validation_assets.records.hashing import fingerprint
from validation_assets.records.verdict import Outcome
from validation_assets.resources.refusal import StageRefusal, plainly
from validation_assets.resources.workers import Workers
from validation_assets.store.entry import Bundle, Entry
from validation_assets.store.run import Run
from validation_assets.tables.sources import has_changed
from validation_assets.workers.progress import Progress, announce

_GROUP = "conclude"
_VERDICT = "Whether the case passes, with the findings that stand in the way."


def conclude_assets(
    track: Track, cells_to_case: dg.PartitionMapping | None = None
) -> list[dg.AssetsDefinition]:
    catalog, assert_key = track.catalog, track.key("assert")
    answers = {ALL_CELLS: dg.AssetIn(track.key(ALL_CELLS))}
    answers |= {"predict": dg.AssetIn(partition_mapping=cells_to_case)} if cells_to_case else {}
    ins = track.inputs(*PREPARED) | answers

    def begin(
        context: dg.AssetExecutionContext, stage: str, upstream: dict[str, Any], *derived: Entry
    ) -> tuple[Plan, Gathered]:
        """`derived` entries must stem from the present cells, which the UI lets one materialize apart."""
        case = catalog[context.partition_key]
        announce(Progress(case.name, stage))
        with plainly():
            plan = Plan(case, *(upstream[name] for name in PREPARED))
        contrasts = next((entry for entry in derived if "cells" in entry.record), None)
        # `all_cells` goes last and so prevails: only it knows whether this run reused a cell.
        cells = (entry for name in reversed(answers) for each in upstream[name].values() for entry in each)
        gathered = gather(
            plan, cells, catalog.store, contrasts, catalog.loaded if catalog.is_command else None
        )
        if not catalog.is_command:
            _refuse_gaps(plan, gathered)
        if any(entry.record["basis"] != gathered.basis for entry in derived):
            raise StageRefusal(f"The cells of {case.name} have changed. Materialize the job conclude again.")
        return plan, gathered

    @track.asset("bootstrap", _GROUP, ins)
    def bootstrap(context: dg.AssetExecutionContext, **upstream: Any) -> dg.Output[Bundle]:
        """Every metric with its interval, on the splits that all backends finished."""
        plan, gathered = begin(context, "bootstrap", upstream)
        metrics = metrics_of(plan, gathered, catalog.store)
        bundle = Assessment(metrics=metrics).bundle(basis=gathered.basis)
        return metadata.versioned(bundle, metadata.metrics_metadata(metrics))

    @track.asset("contrast", _GROUP, ins)
    def contrast(
        context: dg.AssetExecutionContext, workers: dg.ResourceParam[Workers], **upstream: Any
    ) -> dg.Output[Bundle]:
        """Extra cells that show what a finding costs. Empty when nothing was found."""
        plan, gathered = begin(context, "contrast", upstream)
        run_jobs = partial(workers.run, case=plan.case.name, stage="contrast")
        return metadata.versioned(run_contrasts(plan, gathered, catalog.store, run_jobs))

    checks = {"verdict": _VERDICT} | {
        family: f'Whether the required findings of the family "{family}" pass.' for family in get_args(Family)
    }
    findings_out = dg.AssetOut(
        key=assert_key,
        is_required=False,
        description="The case's findings.",
        io_manager_key=track.io_manager_key,
    )

    # Subsetting is allowed only so that a family without findings shows as not run, never as passed.
    @dg.multi_asset(
        name="_".join([*assert_key.path, "checks"]),
        ins=ins | track.inputs("bootstrap", "contrast"),
        deps=[track.source("settings")],
        outs={"findings": findings_out},
        check_specs=[
            dg.AssetCheckSpec(name, asset=assert_key, partitions_def=track.partitions, description=text)
            for name, text in checks.items()
        ],
        can_subset=True,
        partitions_def=track.partitions,
        group_name=track.group(_GROUP),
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
            store=catalog.store,
        )
        bundle = assessment.bundle(basis=gathered.basis)
        if assert_key in context.selected_asset_keys:
            yield metadata.versioned(
                bundle, metadata.findings_metadata(bundle.record["findings"]), "findings"
            )
        result = conclude.result_of(plan.case, gathered.evidence, assessment, smoke=plan.smoke)
        selected = {key.name for key in context.selected_asset_check_keys}
        yield from (
            check for check in metadata.asset_checks(assert_key, result) if check.check_name in selected
        )

    @track.asset("report", _GROUP, ins | track.inputs("contrast") | {"findings": dg.AssetIn(assert_key)})
    def report(  # type: ignore[no-untyped-def]
        context: dg.AssetExecutionContext, findings: Entry, contrast: Entry, **upstream: Any
    ):
        """The frozen run and its dossier."""
        plan, gathered = begin(context, "report", upstream, findings, contrast)

        def freeze(release: str | None) -> Run:
            evidence, assessment = gathered.evidence, Assessment.of(findings)
            return conclude.report(
                plan.case,
                evidence,
                assessment,
                catalog.store,
                gathered.models,
                smoke=plan.smoke,
                release=release,
            )

        run = catalog.frozen(context.partition_key, freeze)
        remember_origin(plan.case, catalog.store)
        for cell in run.result.cells if run.result.complete else ():
            catalog.store.drop_journal(cell.fingerprint)
        metadata.tag_verdict(context, run.result)
        if not track.of_versions:
            yield from index_events(run)
        record = {"run": catalog.store.name_of(run.path)}
        yield metadata.versioned(Bundle(fingerprint("report", record), record), metadata.run_metadata(run))

    return [bootstrap, contrast, assert_checks, report]


def _refuse_gaps(plan: Plan, gathered: Gathered) -> None:
    """A run with today's date must rest neither on what a file held last week, nor on cells never tried."""
    for name, digest in plan.facts.sources.items():
        if has_changed(name, digest):
            raise StageRefusal(f"{name} changed after it was read. Run the job validate.")
    if missing := [cell for cell in gathered.evidence.cells if cell.outcome is Outcome.MISSING]:
        raise StageRefusal(
            f"{len(missing)} of the cells of {plan.case.name} have not run, so there is nothing to conclude. "
            "Run the job cells first, or the job validate for everything."
        )
