"""The cases that a set of assets serves, and their partition keys."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from validation_assets.case.case import Case
from validation_assets.operations.selection import Selection
from validation_assets.pipeline.gather import LoadedTables
from validation_assets.pipeline.plan import Slot, planned_slots
from validation_assets.pipeline.prepare import Prepared
from validation_assets.records.execution import Execution
from validation_assets.resources.refusal import StageRefusal
from validation_assets.store.run import Run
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
    selection: Selection = field(default_factory=Selection)
    """The cells that a backfill asks for."""
    is_command: bool = False
    """One process runs every stage, whereas in the UI days may lie between them."""
    await_head_start: Callable[[], object] | None = None
    """Returns when the work that a command began before the graph has ended."""
    loaded: LoadedTables = field(default_factory=dict, repr=False)
    """What a command's stages have read of its cells."""

    def __getitem__(self, key: str) -> Case:
        for case in self.cases:
            if case.name == key:
                return case
        raise StageRefusal(f"The case {key} is gone, or no longer loads. See the asset malformed_cases.")

    @property
    def store(self) -> Store:
        return Store.of(self.execution)

    def cell_keys(self, case: Case) -> list[str]:
        return [cell_key(case.name, slot) for slot in planned_slots(case, smoke=self.execution.smoke)]

    def frozen(self, key: str, freeze: Callable[[str | None], Run]) -> Run:
        """The partition's run. `freeze` makes one under the release that it is given."""
        return freeze(self.execution.release)
