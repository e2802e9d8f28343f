"""The nightly schedule: every configured case, then the hub."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import dagster as dg

from validation_assets.assets.launch import launch
from validation_assets.case.pack import Loaded
from validation_assets.operations.publish import publish
from validation_assets.operations.webhook import call_webhook, turned_bad
from validation_assets.records.execution import Execution
from validation_assets.records.hashing import fingerprint
from validation_assets.records.result import CaseResult
from validation_assets.records.verdict import Verdict
from validation_assets.store.store import Store

MALFORMED = "malformed_cases"


def nightly_definitions(packs: Loaded, execution: Execution, *, running: bool) -> dg.Definitions:
    store = Store.of(execution)

    def tell(pack: str | None, result: CaseResult) -> None:
        """Compares with what was last told, so neither a run by hand nor a failed call swallows an alert."""
        note = store.root / "nightly" / f"{fingerprint(pack, result.case)[:16]}.txt"
        before = None
        with suppress(OSError):  # an object store that is down is a reason to call, too
            before = store.read_note(note)
        if turned_bad(result, _bare(result.case, Verdict(before)) if before else None):
            call_webhook(execution.webhook_env, result, execution.release)
        store.write_note(note, result.standing.value)

    # Each case is its usual three runs. One process starts them all, which saves a chain of sensors.
    @dg.op
    def run_cases_and_rebuild_hub(context: dg.OpExecutionContext) -> None:
        """A case that cannot run fails this step, but only after the other cases and the hub."""
        problems = list(packs.problems)

        @contextmanager
        def noting(name: str) -> Iterator[None]:
            try:
                yield
            except Exception as error:
                context.log.exception(f"{name} broke")
                problems.append(f"{name}: {error}")

        for case in (case for case in packs.cases if case.backends or not case.watch):
            result = _bare(case.name, Verdict.INCONCLUSIVE)
            with noting(case.name):
                result = launch([case], execution, instance=context.instance).cases[0]
                context.log.info(f"{case.name}: {result.standing}. {result.dossier}")
            with noting(case.name):
                tell(case.pack, result)
        with noting(MALFORMED):
            tell(None, _bare(MALFORMED, Verdict.INCONCLUSIVE if packs.problems else Verdict.PASS))
        with noting("The hub"):
            if store.runs():
                publish(store.root, store.root / "hub")
                context.add_output_metadata({"hub": dg.MetadataValue.path(store.root / "hub" / "index.html")})
        if problems:
            raise dg.Failure("\n".join(problems))

    @dg.job(executor_def=dg.in_process_executor)
    def nightly() -> None:
        """Runs every case of the configured packs, then rebuilds the hub."""
        run_cases_and_rebuild_hub()

    if schedule_problems(execution):
        return dg.Definitions(jobs=[nightly])
    status = dg.DefaultScheduleStatus.RUNNING if running else dg.DefaultScheduleStatus.STOPPED
    schedule = dg.ScheduleDefinition(
        job=nightly, cron_schedule=execution.nightly, execution_timezone="UTC", default_status=status
    )
    return dg.Definitions(jobs=[nightly], schedules=[schedule])


def schedule_problems(execution: Execution) -> list[str]:
    try:
        dg.ScheduleDefinition(job_name="nightly", cron_schedule=execution.nightly)
    except dg.DagsterInvalidDefinitionError:
        return [f'The profile\'s nightly, "{execution.nightly}", is not a cron line such as "30 1 * * *".']
    return []


def _bare(case: str, verdict: Verdict) -> CaseResult:
    """The standing of a case without a run."""
    return CaseResult(case=case, verdict=verdict, complete=False, rows=0)
