"""What makes a partition invalid. Nothing else can be measured on one that is."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence

_EXAMPLES = 5


@dataclass(frozen=True)
class Fault:
    kind: str
    """`no_split`, `empty_side`, `unknown_ids`, `repeated_ids`, `lost_ids` or `blank_groups`."""
    split: str | None
    text: str


def partition_faults(evidence: Evidence) -> list[Fault]:
    if "partition_faults" not in evidence.memo:
        evidence.memo["partition_faults"] = list(_faults(evidence))
    return list(evidence.memo["partition_faults"])


def _faults(evidence: Evidence) -> Iterator[Fault]:
    if not evidence.partitions:
        yield Fault("no_split", None, "no row is on either side")
        return
    # A split with two empty sides has no line in the table, only a category.
    for name in evidence.tables["splits"]["split"].astype("category").cat.categories:
        if str(name) not in evidence.partitions:
            yield Fault("empty_side", str(name), "both sides are empty")
    for name, (train, test) in evidence.partitions.items():
        yield from (Fault(kind, name, text) for kind, text in _of_one_split(evidence, train, test))
    if evidence.groups is not None and (blank := evidence.groups < 0).any():
        yield Fault("blank_groups", None, f"{evidence.facts.group} is blank in {_rows(evidence, blank)}")


def _of_one_split(evidence: Evidence, train: Array, test: Array) -> Iterator[tuple[str, str]]:
    count = len(evidence.rows)
    known = [rows[(rows >= 0) & (rows < count)] for rows in (train, test)]
    for side, rows in (("training", train), ("test", test)):
        if not len(rows):
            yield "empty_side", f"the {side} side is empty"
    if unknown := len(train) + len(test) - sum(map(len, known)):
        yield "unknown_ids", f"{unknown:,} {'id is' if unknown == 1 else 'ids are'} not in the data"
    in_train, in_test = (np.bincount(rows, minlength=count) for rows in known)
    if (both := (in_train > 0) & (in_test > 0)).any():
        yield "repeated_ids", f"both sides hold {_rows(evidence, both)}"
    if (twice := (in_train > 1) | (in_test > 1)).any():
        yield "repeated_ids", f"one side repeats {_rows(evidence, twice)}"
    if (unused := in_train + in_test == 0).any() and (lost := unused & ~_spared(evidence, *known)).any():
        yield "lost_ids", f"neither side holds {_rows(evidence, lost)}"


def _spared(evidence: Evidence, train: Array, test: Array) -> Array:
    """Rows that a split in time leaves out by design, such as the purge gap and later folds' test rows."""
    if "sweep" in evidence.facts.known:  # each split is a dataset of its own
        return np.ones(len(evidence.rows), dtype=bool)
    if "time" not in evidence.rows or not (len(train) and len(test)):
        return np.zeros(len(evidence.rows), dtype=bool)
    times = evidence.rows["time"].to_numpy()
    too_late, too_early = times > times[train].max(), times < times[test].min()
    spared = too_late & too_early
    if evidence.split_by == "time":
        spared |= times > times[test].max()
    elif (groups := evidence.groups) is not None and not np.isin(groups[test], groups[train]).any():
        # New groups at later times: these rows would leak on either side.
        spared |= too_late & np.isin(groups, groups[train]) | too_early & np.isin(groups, groups[test])
    return np.asarray(spared)


def _rows(evidence: Evidence, chosen: Array) -> str:
    positions = np.flatnonzero(chosen)
    ids = listed(evidence.rows["id"].take(positions[:_EXAMPLES]))
    more = ", ..." if len(positions) > _EXAMPLES else ""
    return f"{len(positions):,} {'row' if len(positions) == 1 else 'rows'} ({ids}{more})"
