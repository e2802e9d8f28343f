"""An asset for each case, since Dagster's search finds assets and not partitions."""

from collections.abc import Iterator, Sequence

import dagster as dg

from validation_assets.assets.metadata import dagster_name, run_links, severity_of, verdict_sentence
from validation_assets.case.case import Case
from validation_assets.operations.alerts import Alerts
from validation_assets.records.verdict import Verdict
from validation_assets.resources.refusal import StageRefusal, plainly
from validation_assets.store.run import Run
from validation_assets.store.store import Store

_CHECK = "verdict"


def index_key(case: str) -> dg.AssetKey:
    return dg.AssetKey(["cases", case if case.isascii() else dagster_name(case)])


def case_index(cases: Sequence[Case], store: Store) -> dg.Definitions:
    specs = [
        dg.AssetSpec(index_key(case.name), description=_about(case), group_name="cases") for case in cases
    ]
    checks = [
        _last_verdict(number, case, store) for number, case in enumerate(cases) if not _only_watches(case)
    ]
    return dg.Definitions(assets=specs, asset_checks=checks)


def index_events(run: Run) -> Iterator[dg.AssetObservation | dg.AssetCheckEvaluation]:
    result, key = run.result, index_key(run.result.case)
    sentence, links = verdict_sentence(result), run_links(run)
    yield dg.AssetObservation(key, sentence, links)
    passed, severity = result.standing is Verdict.PASS, severity_of(result.standing)
    yield dg.AssetCheckEvaluation(key, _CHECK, passed, links, severity=severity, description=sentence)


def no_verdict_events(case: str, cause: str) -> Iterator[dg.AssetObservation | dg.AssetCheckEvaluation]:
    """Or a case that can no longer run would go on showing its last pass."""
    key, sentence = index_key(case), f"{case} has no verdict. {cause}"
    yield dg.AssetObservation(key, sentence, {"verdict": "CANNOT RUN"})
    yield dg.AssetCheckEvaluation(key, _CHECK, passed=False, description=sentence)


def _last_verdict(number: int, case: Case, store: Store) -> dg.AssetChecksDefinition:
    about = f"The verdict of the latest run of {case.name}. Executing this check validates nothing anew."
    spec = dg.AssetCheckSpec(_CHECK, asset=index_key(case.name), description=about)

    @dg.multi_asset_check(name=f"last_verdict_{number}", specs=[spec], can_subset=True)
    def last_verdict() -> Iterator[dg.AssetObservation | dg.AssetCheckEvaluation]:
        for each in Alerts(store).troubles():
            if (each.pack, each.case) == (case.pack, case.name):
                yield from no_verdict_events(case.name, each.cause)
                return
        if not (runs := store.runs(case.name)):
            raise StageRefusal(f"{case.name} has no run yet.")
        with plainly():
            yield from index_events(Run.open_verified(runs[-1]))

    return last_verdict


def _only_watches(case: Case) -> bool:
    return bool(case.watch and not case.backends)


def _about(case: Case) -> str:
    job = "validate" if case.backends else "validate_predictions"
    lines = [case.description]
    if case.monitor:
        lines.append(f"To judge its log, materialize the job `monitor_{dagster_name(case.name)}`.")
    elif not _only_watches(case):
        lines.append(f"To validate it, materialize the job `{job}` for the partition `{case.name}`.")
    if case.watch:
        lines.append("Its new model versions are partitions of `versions/verdict`.")
    return "\n\n".join(filter(None, lines))
