"""The predict stage: probes put further questions to the saved models, each inside a worker."""

from collections.abc import Iterator, Mapping, Sequence

from validation_assets.backends.base import Backend
from validation_assets.backends.metered import MeteredBackend
from validation_assets.case.identity import probe_code
from validation_assets.pipeline.fitting import MODEL_FILE
from validation_assets.pipeline.plan import Plan, Slot
from validation_assets.pipeline.probing import Probing
from validation_assets.records.cell import Cell
from validation_assets.records.hashing import fingerprint, library_version
from validation_assets.records.history import Probed
from validation_assets.records.probe import Probe
from validation_assets.records.verdict import Outcome
from validation_assets.store.entry import Entry
from validation_assets.workers.job import Job


def probe_jobs(plan: Plan, fits: Mapping[str, Entry], slots: Sequence[Slot]) -> list[Job]:
    """`fits` holds entries by fingerprint."""
    return [
        Job(
            cell,
            Probing(probe),
            (plan.data, plan.split, fit),
            probe.live,
            2,
            journal_of=(fit.fingerprint, fingerprint(probe.identity(), probe_code(probe))),
        )
        for probe, fit, cell in planned_probes(plan, fits, slots)
    ]


def planned_probes(
    plan: Plan, fits: Mapping[str, Entry], slots: Sequence[Slot]
) -> Iterator[tuple[Probe, Entry, Cell]]:
    """Each probe with each finished fit that it applies to, and its cell before it runs."""
    for probe in plan.case.all_probes():
        code = probe_code(probe)
        for backend in (each for each in plan.case.backends if not isinstance(each, MeteredBackend)):
            for slot in slots if probe.every_cell else [slot for slot in slots if slot == plan.slots[0]]:
                cell = plan.cell(backend, slot)
                fit = fits.get(cell.fingerprint)
                if cell.outcome is Outcome.MISSING and fit and fit.record["cell"]["outcome"] == Outcome.OK:
                    # The answers count as well, since a live model gives new ones under the same fingerprint.
                    answers = [digest for name, digest in fit.files.items() if name != MODEL_FILE]
                    fitted = fingerprint(fit.fingerprint, answers)
                    informed = probe
                    if probe.recalls:
                        informed = probe.informed(plan.earlier_runs, _probed(plan, backend, fitted))
                    own = fingerprint(informed.identity(), code, fitted)
                    yield informed, fit, cell.model_copy(update={"step": probe.probe, "fingerprint": own})


def _probed(plan: Plan, backend: Backend, fitted: str) -> Probed:
    version = fitted
    if not (backend.learns or backend.live):
        # With another positive class, the same model's answer means the opposite.
        positive = plan.facts.classes[-1] if plan.facts.task == "binary" else None
        version = fingerprint(backend.model_identity() or plan.identities[backend.name], positive)
    installed = [f"{name} {release}" for name in backend.libraries if (release := library_version(name))]
    return Probed(backend.name, version, fitted, next(iter(installed), backend.backend), backend.learns)
