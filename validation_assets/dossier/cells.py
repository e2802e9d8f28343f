"""Which cells ran, what they cost and how they were set, as blocks."""

import json
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from statistics import median
from typing import TypeVar

from validation_assets.dossier.blocks import Block, Grid, ListEntry, Pairs
from validation_assets.dossier.wording import ABSENT, counted, number, seconds
from validation_assets.records.cell import Cell
from validation_assets.records.errors import listed
from validation_assets.records.verdict import Outcome, Verdict

Key = TypeVar("Key", bound=Hashable)


def _grouped(cells: Iterable[Cell], key: Callable[[Cell], Key]) -> dict[Key, list[Cell]]:
    groups: dict[Key, list[Cell]] = {}
    for cell in cells:
        groups.setdefault(key(cell), []).append(cell)
    return groups


def without_result(cells: Iterable[Cell], title: str) -> Grid:
    groups = _grouped(cells, lambda cell: (cell.backend, cell.step, cell.outcome, cell.reason))
    return Grid(
        title=title,
        columns=["Backend", "Outcome", "Splits and seeds", "Reason"],
        rows=[
            [
                ListEntry(backend, step, "name"),
                ListEntry(outcome.value, style="badge", tone=Verdict.FAIL if same[0].failed else None),
                ListEntry(f"{len(same):,}", listed((f"{cell.split}/s{cell.seed}" for cell in same), 3)),
                ListEntry(reason),
            ]
            for (backend, step, outcome, reason), same in groups.items()
        ],
    )


def cell_blocks(fits: Sequence[Cell], extra: Sequence[Cell]) -> Iterator[Block]:
    cells = [*fits, *extra]
    steps = _grouped(cells, lambda cell: (cell.backend, cell.step))
    yield Grid(
        title="Participation",
        caption="Each backend runs once for each split and seed, which is a cell. Every cell is counted.",
        columns=["Backend", "Step", "Finished", "Reused", "Device", "Other outcomes"],
        rows=[_participation(same) for same in steps.values()],
    )
    withdrawn = (cell for cell in cells if cell.outcome is not Outcome.OK and not cell.failed)
    yield without_result(withdrawn, "Work that was not started")
    finished = _grouped((cell for cell in fits if cell.outcome is Outcome.OK), lambda cell: cell.backend)
    yield _costs(finished)
    for backend, same in finished.items():
        yield Pairs(title=f"Effective settings of {backend}", folded=True, pairs=list(_settings(same)))


def _participation(cells: list[Cell]) -> list[ListEntry]:
    outcomes = Counter(cell.outcome for cell in cells)
    finished = outcomes.pop(Outcome.OK, 0)
    tone = Verdict.FAIL if any(cell.failed for cell in cells) else None
    used = {cell.device.effective or cell.device.attempted for cell in cells}
    asked = {cell.device.requested for cell in cells}
    return [
        ListEntry(cells[0].backend, style="name"),
        ListEntry(cells[0].step),
        ListEntry(f"{finished:,} of {len(cells):,}", style="number", tone=tone),
        ListEntry(f"{sum(cell.reused for cell in cells):,}", style="number"),
        ListEntry(
            listed(sorted(filter(None, used))) or ABSENT,
            "" if asked >= used - {None} else f"asked for {listed(sorted(asked))}",
        ),
        ListEntry(
            ", ".join(f"{count:,} {name.value}" for name, count in outcomes.items()) or ABSENT, tone=tone
        ),
    ]


def _mebibytes(value: float | None) -> str:
    return ABSENT if value is None else f"{number(value / 2**20)} MiB"


_COSTS: dict[str, tuple[Callable[[Cell], float | None], Callable[[float | None], str]]] = {
    "Fit": (lambda cell: cell.cost.fit_seconds if cell.learns else None, seconds),
    "Batch, a row": (lambda cell: cell.cost.batch_seconds_per_row, seconds),
    "One row, p50": (lambda cell: cell.cost.single_row_p50_seconds, seconds),
    "One row, p95": (lambda cell: cell.cost.single_row_p95_seconds, seconds),
    "Peak memory": (lambda cell: cell.cost.peak_memory_bytes, _mebibytes),
    "GPU memory": (lambda cell: cell.device.peak_allocated_bytes, _mebibytes),
}


def _costs(finished: dict[str, list[Cell]]) -> Grid:
    cells = [cell for same in finished.values() for cell in same]
    measured = {name: cost for name, cost in _COSTS.items() if any(cost[0](c) is not None for c in cells)}
    rows = []
    for backend, same in finished.items() if measured else ():
        contended = sum(cell.cost.contended for cell in same)
        row = [ListEntry(backend, f"{contended:,} of {len(same):,} contended" if contended else "", "name")]
        for read, show in measured.values():
            values = [value for value in map(read, same) if value is not None]
            row.append(ListEntry(show(median(values) if values else None), style="number"))
        rows.append(row)
    threads = counted(max((cell.cost.threads for cell in cells), default=1), "thread")
    jobs = counted(max((cell.cost.concurrent_jobs for cell in cells), default=1), "worker")
    caption = f"Medians over finished cells, with up to {threads} a worker and {jobs} at a time."
    if any(cell.cost.contended for cell in cells):
        caption += " A contended worker had to wait for a core, so its times overstate the cost."
    return Grid(title="Cost", caption=caption, columns=["Backend", *measured], rows=rows)


def _settings(cells: list[Cell]) -> Iterator[tuple[str, ListEntry]]:
    for name in dict.fromkeys(name for cell in cells for name in cell.settings):
        values = dict.fromkeys(json.dumps(cell.settings.get(name), ensure_ascii=False) for cell in cells)
        yield name, ListEntry(listed(values, 3), "differs between cells" if len(values) > 1 else "", "code")
