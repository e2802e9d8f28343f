"""The last step of a validation. It fails unless the case passed, so that a green run means a pass."""

from collections.abc import Sequence
from typing import Any

import dagster as dg

from validation_assets.assets.case_index import index_events
from validation_assets.assets.edits import OWN_PREDICTIONS, predictions_part
from validation_assets.assets.launch import launch
from validation_assets.assets.metadata import run_metadata, tag_verdict, verdict_sentence
from validation_assets.assets.track import Track
from validation_assets.case.case import Case
from validation_assets.operations.alerts import Alerts
from validation_assets.operations.remembered import remember_origin
from validation_assets.records.execution import Execution
from validation_assets.records.verdict import Verdict
from validation_assets.resources.catalog import Catalog
from validation_assets.resources.refusal import plainly
from validation_assets.store.entry import Entry
from validation_assets.store.run import Run

UNATTENDED_TAG = "assay/unattended"
"""On a run that nobody is watching, whose ending must reach the webhook."""


class NotPassed(dg.Failure):
    def __init__(self, run: Run) -> None:
        super().__init__(verdict_sentence(run.result), run_metadata(run))
        self.run = run


def judged(run: Run) -> dg.MaterializeResult[Any]:
    if run.result.standing is not Verdict.PASS:
        raise NotPassed(run)
    return dg.MaterializeResult(metadata=run_metadata(run))


def verdict_asset(track: Track) -> dg.AssetsDefinition:
    catalog = track.catalog

    @track.asset("verdict", "validate", track.inputs("report"))
    def verdict(context: dg.AssetExecutionContext, report: Entry) -> dg.MaterializeResult:  # type: ignore[type-arg]
        """Materialized only for a case that passed."""
        with plainly():
            path = catalog.store.root / report.record["run"]
            run = Run.open(path) if catalog.is_command else Run.open_verified(path)
        tell(context, catalog[context.partition_key], run, catalog.execution)
        return judged(run)

    return verdict


def predictions_assets(cases: Sequence[Case], execution: Execution) -> list[dg.AssetsDefinition]:
    catalog = Catalog(cases, execution)
    partitions = dg.StaticPartitionsDefinition([case.name for case in cases])

    @dg.asset(partitions_def=partitions, deps=[OWN_PREDICTIONS], group_name="validate")
    def predictions_verdict(context: dg.AssetExecutionContext):  # type: ignore[no-untyped-def]
        """Cases that bring their own predictions. Materialized only for one that passed."""
        case = catalog[context.partition_key]
        with plainly():
            (result,) = launch([case], execution).cases
        run = Run.open(result.run_dir or catalog.store.root)
        remember_origin(case, catalog.store)
        tag_verdict(context, result)
        yield from index_events(run)
        tell(context, case, run, execution)
        yield judged(run)

    return [predictions_part(catalog, partitions), predictions_verdict]


def tell(context: dg.AssetExecutionContext, case: Case, run: Run, execution: Execution) -> None:
    alerts = Alerts.of(execution)
    alerts.clear(case.pack, case.name)
    if UNATTENDED_TAG in context.run.tags:
        alerts.nightly_result(case.pack, run.result, execution.release)
