"""The cases that a set of definitions serves, and their partition keys."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from validation_assets.case.case import Case
from validation_assets.pipeline.plan import Slot, planned_slots
from validation_assets.pipeline.prepare import Prepared
from validation_assets.records.execution import Execution
from validation_assets.records.hashing import fingerprint
from validation_assets.store.store import Store


def cell_key(case: str, slot: Slot) -> str:
    return f"{case}/{slot[0]}/s{slot[1]}"


def slots_by_case(keys: Iterable[str]) -> dict[str, list[Slot]]:
    slots = defaultdict(list)
    for key in keys:
        case, split, seed = key.split("/")
        slots[case].append((split, int(seed.removeprefix("s"))))
    return slots


@dataclass
class Catalog:
    cases: Sequence[Case]
    execution: Execution
    preloaded: dict[str, Prepared] = field(default_factory=dict)
    """Data that a command has already read and split, to refuse bad input before it writes anything."""
    missing_only: bool = False
    """Run only cells that have no outcome on record."""
    is_command: bool = False
    """One process runs every stage, whereas in the UI days may lie between them."""

    def __getitem__(self, name: str) -> Case:
        return next(case for case in self.cases if case.name == name)

    @property
    def store(self) -> Store:
        return Store.of(self.execution)

    def cell_keys(self, case: Case) -> list[str]:
        return [cell_key(case.name, slot) for slot in planned_slots(case, smoke=self.execution.smoke)]

    @cached_property
    def versions(self) -> dict[str, str]:
        """Tells apart two definitions of a case that share a name and a store."""
        device = self.execution.device
        return {case.name: fingerprint(case.model_dump(mode="json"), device)[:16] for case in self.cases}
