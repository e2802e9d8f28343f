"""The cells that a backfill asks for, and what it would do with each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from validation_assets.case.case import Case
from validation_assets.case.identity import backend_identities
from validation_assets.pipeline.assess import assess
from validation_assets.pipeline.lint import unsaved_evidence
from validation_assets.pipeline.plan import Slot, fit_fingerprint
from validation_assets.pipeline.prepare import preflight
from validation_assets.records.cell import DeviceUse
from validation_assets.records.errors import InputError, unknown_name
from validation_assets.records.execution import Execution
from validation_assets.records.verdict import Outcome
from validation_assets.store.store import Store
from validation_assets.workers.job import is_reusable


@dataclass(frozen=True)
class Selection:
    """An empty tuple means all."""

    splits: tuple[str, ...] = ()
    seeds: tuple[int, ...] = ()
    backends: tuple[str, ...] = ()
    missing_only: bool = False

    def covers(self, slot: Slot) -> bool:
        return slot[0] in (self.splits or slot[:1]) and slot[1] in (self.seeds or slot[1:])

    def backends_of(self, case: Case) -> list[str]:
        return [each.name for each in case.backends if not self.backends or each.name in self.backends]

    def narrow(self, cases: Sequence[Case]) -> list[Case]:
        """The cases that have a selected cell. A name that no case has is an error."""
        slots = [slot for case in cases for slot in case.slots]
        choices: dict[str, tuple[Sequence[object], Sequence[object]]] = {
            "a split": (self.splits, [split for split, _ in slots]),
            "a seed": (self.seeds, [seed for _, seed in slots]),
            "a backend": (self.backends, [each.name for case in cases for each in case.backends]),
        }
        problems = [
            unknown_name(name, f"{noun} of these cases", dict.fromkeys(map(str, known)))
            for noun, (asked, known) in choices.items()
            for name in asked
            if name not in known
        ]
        chosen = [case for case in cases if self.backends_of(case) and any(map(self.covers, case.slots))]
        if problems or not chosen:
            raise InputError(*problems or ["No case has a cell with that split, seed and backend together."])
        return chosen


@dataclass(frozen=True)
class Forecast:
    case: str
    backend: str
    split: str
    seed: int
    outcome: Outcome
    """What is on record."""
    would_run: bool


def forecast(case: Case, selection: Selection, device: DeviceUse, execution: Execution) -> Iterator[Forecast]:
    """Fits nothing."""
    prepared, identities, store = preflight(case), backend_identities(case), Store.of(execution)
    evidence, data, split = unsaved_evidence(case, prepared), prepared.data, prepared.split
    halted = any(finding.halts for finding in assess(case, evidence, ["data"]).findings)
    for backend in (each for each in case.backends if each.name in selection.backends_of(case)):
        for slot in filter(selection.covers, case.slots):
            entry = store.find(fit_fingerprint(data, split, slot, identities[backend.name], device, backend))
            if halted or device.resolved not in backend.devices:
                outcome, would_run = Outcome.HALTED if halted else Outcome.EXCLUDED, False
            elif entry:
                outcome = Outcome(entry.record["cell"]["outcome"])
                would_run = not is_reusable(
                    entry, retry_failed=execution.retry_failed, missing_only=selection.missing_only
                )
            else:
                outcome, would_run = Outcome.MISSING, True
            yield Forecast(case.name, backend.name, *slot, outcome, would_run)
