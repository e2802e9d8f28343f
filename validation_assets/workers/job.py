"""Work for one worker process, and how its result is read back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from validation_assets.backends.base import Backend
from validation_assets.config.user_code import is_unchanged
from validation_assets.records.cell import Cell
from validation_assets.records.verdict import Outcome
from validation_assets.store.entry import Entry
from validation_assets.store.store import Store


@dataclass(frozen=True)
class Workplace:
    inputs: tuple[Entry, ...]
    """The job's inputs, as this machine holds them."""
    folder: Path
    """What is written here becomes the cell's entry."""
    journal: Path
    threads: int


@dataclass(frozen=True)
class Job:
    cell: Cell
    work: Callable[[Cell, Workplace], Cell]
    """Picklable. It returns the cell with what it measured; an exception becomes the cell's outcome."""
    inputs: tuple[Entry, ...]
    """The entries that it reads."""
    live: bool = False
    siblings: int = 1
    """How many like it the case has. They share the cores, however many of them are left to run."""
    journal_of: tuple[str, str] | None = None
    """A probe's journal lies in its fit's, under the probe's identity, so that it outlives new answers."""
    portable: tuple[Backend, str] | None = None
    """For work that another machine may do: the backend, and the identity that it must have there too."""
    turn: int = 0
    """Its place among its siblings, if their costs are not compared. The last few then share all cores."""


RunJobs = Callable[[Sequence[Job]], list[Entry]]
"""Gives one entry a job, in the same order, whether the job failed or not."""


def cell_of(entry: Entry, planned: Cell) -> Cell:
    """The recorded cell under this case's names: the same work may first have been done for another."""
    cell = Cell.model_validate(entry.record["cell"])
    device = cell.device.model_copy(update={"requested": planned.device.requested})
    return cell.model_copy(update={"backend": planned.backend, "reused": entry.reused, "device": device})


def is_current(entry: Entry) -> bool:
    """No fingerprint can know beforehand which of the user's modules a pickle or an estimator will import."""
    return is_unchanged(entry.record.get("code", {}))


def is_reusable(entry: Entry, *, retry_failed: bool, missing_only: bool = False) -> bool:
    """Results and a model's own errors are; a lost worker, a timeout or a storage failure is not."""
    if retry_failed and entry.record["cell"]["outcome"] != Outcome.OK:
        return False
    return (missing_only or bool(entry.record["reusable"])) and is_current(entry)


def reusable_entries(
    jobs: Sequence[Job], store: Store, *, retry_failed: bool, missing_only: bool = False
) -> dict[str, Entry]:
    """By fingerprint, the entries of those jobs that need not run again."""
    return {
        key: entry
        for key in dict.fromkeys(job.cell.fingerprint for job in jobs)
        if (entry := store.find(key))
        and is_reusable(entry, retry_failed=retry_failed, missing_only=missing_only)
    }
