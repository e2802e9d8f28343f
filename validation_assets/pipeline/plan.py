"""The plan of a case: its screened inputs, and the cells that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from validation_assets.backends.base import Backend
from validation_assets.case.case import Case
from validation_assets.case.identity import backend_identities
from validation_assets.pipeline.assess import Assessment
from validation_assets.pipeline.history import earlier_runs
from validation_assets.pipeline.screening import screened
from validation_assets.records.cell import Cell, DeviceUse
from validation_assets.records.dataset import Facts
from validation_assets.records.errors import InputError
from validation_assets.records.hashing import fingerprint
from validation_assets.records.history import EarlierRun
from validation_assets.records.verdict import Outcome
from validation_assets.store.entry import GIVEN, Bundle, Entry
from validation_assets.store.store import Store

Slot = tuple[str, int]


def screen(
    case: Case,
    data: Entry,
    split: Entry,
    device: DeviceUse,
    *,
    smoke: bool,
    earlier: Sequence[str] = (),
    store: Store | None = None,
) -> Bundle:
    """Run the checks that need no model, and fix what every cell of the case will obey."""
    return screened(case, data, split, store).bundle(
        data=data.fingerprint,
        split=split.fingerprint,
        device=device.model_dump(mode="json"),
        backends=backend_identities(case),
        smoke=smoke,
        earlier_runs=list(earlier),
    )


@dataclass(frozen=True)
class Plan:
    case: Case
    data: Entry
    split: Entry
    screen: Entry

    def __post_init__(self) -> None:
        # In the Dagster UI one stage can be materialized without those before it.
        record = self.screen.record
        chained = record["data"] == self.split.record["data"] == self.data.fingerprint
        if not chained or record["split"] != self.split.fingerprint or record["backends"] != self.identities:
            raise InputError(
                f"The data, models or libraries of {self.case.name} changed after it was prepared. "
                "Materialize data, split and screen again."
            )

    @cached_property
    def identities(self) -> dict[str, str]:
        return backend_identities(self.case)

    @cached_property
    def facts(self) -> Facts:
        return Facts.model_validate(self.data.record["facts"])

    @cached_property
    def screened(self) -> Assessment:
        return Assessment.of(self.screen)

    @cached_property
    def device(self) -> DeviceUse:
        return DeviceUse.model_validate(self.screen.record["device"])

    @cached_property
    def earlier_runs(self) -> list[EarlierRun]:
        return earlier_runs(self.screen.record["earlier_runs"])

    @property
    def smoke(self) -> bool:
        return bool(self.screen.record["smoke"])

    @cached_property
    def slots(self) -> list[Slot]:
        return planned_slots(self.case, smoke=self.smoke)

    def cell(self, backend: Backend, slot: Slot) -> Cell:
        """The cell before it runs: `missing`, unless a halt or the device policy rules it out."""
        outcome, reason = Outcome.MISSING, "It has not run."
        if halt := next((finding for finding in self.screened.findings if finding.halts), None):
            outcome, reason = Outcome.HALTED, f"{halt.check} stopped the case before any fit."
        elif self.device.resolved not in backend.devices:
            outcome, reason = Outcome.EXCLUDED, f"{backend.backend} cannot run on {self.device.resolved}."
        identity = self.identities[backend.name]
        return Cell(
            backend=backend.name,
            split=slot[0],
            seed=slot[1],
            outcome=outcome,
            reason=reason,
            fingerprint=fit_fingerprint(self.data, self.split, slot, identity, self.device, backend),
            learns=backend.learns,
            device=self.device,
        )


def fit_fingerprint(
    data: Bundle | Entry,
    split: Bundle | Entry,
    slot: Slot,
    identity: str,
    device: DeviceUse,
    backend: Backend,
) -> str:
    given = [data.record.get(GIVEN)] if backend.takes_given else []
    return fingerprint(
        "fit", data.record["content"], split.record["content"], slot, identity, device.resolved, *given
    )


def planned_slots(case: Case, *, smoke: bool) -> list[Slot]:
    return case.slots[:1] if smoke else case.slots
