"""The stand-in: the real split, with rows exchanged between its sides as the experiment's arm asks.

Sizes, types, order, repeatability and, where it can, the balance of classes stay as they were, so that a test
of those does not pass for a guard.
"""

from __future__ import annotations

import functools
import json
import re
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

_HOME = Path(__file__).resolve().parents[1]
_ATTEMPTS = 20
_MOST_CLASSES = 10
_MOST_BALANCED_COLUMNS = 6


def stand_in(function: Any) -> Any:
    settings = json.loads((_HOME / "leak.json").read_bytes())

    @functools.wraps(function)
    def split(*arguments: Any, **keywords: Any) -> Any:
        result = function(*arguments, **keywords)
        frames = [each for each in (*arguments, *keywords.values()) if isinstance(each, pd.DataFrame)]
        note = {}
        try:
            result = rearranged(result, frames[0] if frames else None, settings)
        except Exception as error:  # a test must never fail because of the stand-in itself
            note = {"unable": str(error)}
        with (_HOME / "leaks.jsonl").open("a", encoding="utf-8") as log:
            log.write(json.dumps(note) + "\n")
        return result

    return split


def rearranged(result: Any, frame: pd.DataFrame | None, settings: dict[str, Any]) -> Any:
    if not isinstance(result, (tuple, list)) or len(result) != 2:
        raise TypeError("it did not return train and test")
    train, test = result
    if isinstance(train, pd.DataFrame):
        pool = rows = pd.concat([train, test])
        labels = list(pool.get(settings["id"], pool.index))
    else:
        labels = [label for side in result for label in _in_order(side)]
        pool, rows = pd.concat(result) if isinstance(train, pd.Series) else labels, pd.DataFrame(index=labels)
    positions = _positions(labels, frame, settings["id"])
    if settings["arm"] == "group_only" and positions is not None and frame is not None:
        late = _with_late_rows(test, frame, positions, len(train), settings)
        if late is not None:
            return _paired_like(result, [train, late])
    has_keys = all(key in rows for key in (settings["group"], settings["time"]) if key)
    if frame is not None and positions is not None and not has_keys:
        rows = frame.iloc[positions]
    rng = np.random.default_rng(zlib.crc32(repr(labels).encode()))
    exchanged = _sides(rows.reset_index(drop=True), len(train), rng, settings)
    sides = []
    for like, own, moved in zip(result, (slice(len(train)), slice(len(train), None)), exchanged):  # noqa: B905
        chosen = moved
        if _is_sorted(labels[own]):
            chosen = np.array(sorted(chosen, key=labels.__getitem__))
        elif positions is not None and _is_sorted(list(positions[own])):
            chosen = chosen[np.argsort(positions[chosen])]
        sides.append(_shaped_like(like, pool, chosen))
    return _paired_like(result, sides)


def _paired_like(result: Any, sides: list[Any]) -> Any:
    kind: Any = type(result)
    return getattr(kind, "_make", kind)(sides)


def _in_order(side: Any) -> list[Any]:
    return sorted(side) if isinstance(side, (set, frozenset)) else list(side[:])


def _is_sorted(values: list[Any]) -> bool:
    return bool(pd.Index(values).is_monotonic_increasing)


def _positions(labels: list[Any], frame: pd.DataFrame | None, id_column: str) -> Any:
    """Where the labels are in the frame, by its index or its id column. None if they are in neither."""
    for keys in [] if frame is None else [frame.index, frame.get(id_column, [])]:
        index = pd.Index(keys).astype(str)
        if index.is_unique and ((found := index.get_indexer(list(map(str, labels)))) >= 0).all():
            return found
    return None


def _sides(rows: pd.DataFrame, size: int, rng: Any, settings: dict[str, Any]) -> Any:
    """New training and test positions. The first `size` rows are the real training side."""
    arm, groups = settings["arm"], _groups(rows, settings)
    codes = [
        pd.factorize(column.astype(str))[0] for name, column in rows.items() if name != settings["group"]
    ]
    classes = sorted((each for each in codes if 0 < each.max() < _MOST_CLASSES), key=np.max)
    classes = classes[:_MOST_BALANCED_COLUMNS]
    if arm == "control":
        # In time order, no other split of these sizes is sound.
        if settings["time"] or groups is None or not (sides := _traded(groups, size, rng, classes)):
            raise ValueError("there is no other sound split like it")
        return sides
    if arm != "leaky" and (groups is None or settings["time"] not in rows):
        raise ValueError("it was not given both the group and the time")
    if arm == "time_only":
        everything = np.arange(len(rows))
        traded = _traded(groups, size, rng, classes) or _traded(groups, size, rng, [])
        return traded or (everything[size:], everything[:size])
    # Where no cut in time parts a group, a guard of the order guards the groups too.
    if arm == "group_only" and (sides := _cut_through(groups, _times(rows, settings), size)):
        return sides
    return np.split(_shuffled(len(rows), groups, size, rng, classes), [size])


def _shuffled(count: int, groups: Any, size: int, rng: Any, classes: list[Any]) -> Any:
    """An order of the rows whose first `size` are a training side that leaks."""

    def leakage(order: Any) -> int:
        if groups is None:
            return int((order[:size] >= size).sum())
        return len(np.intersect1d(groups[order[:size]], groups[order[size:]]))

    plain = max((rng.permutation(count) for _ in range(_ATTEMPTS)), key=leakage)
    if not leakage(plain):
        raise ValueError("one side is empty, or no group has two rows")
    for kept in range(len(classes), 0, -1):
        for _ in range(3):
            order = np.empty(count, dtype=int)
            order[np.lexsort(classes[:kept])] = np.lexsort([rng.random(count), *classes[:kept]])
            if 2 * leakage(order) >= leakage(plain):
                return order
    return plain


def _traded(groups: Any, size: int, rng: Any, classes: list[Any]) -> Any:
    """Whole groups change sides with others of the same size and classes. None if no two match."""
    kinds = np.column_stack([np.zeros_like(groups), *classes])
    alike: dict[bytes, tuple[list[Any], list[Any]]] = {}
    for members in pd.Series(groups).groupby(groups).indices.values():
        if members.max() < size or members.min() >= size:
            ordered = members[np.lexsort(kinds[members].T)]
            alike.setdefault(kinds[ordered].tobytes(), ([], []))[int(members[0] >= size)].append(ordered)
    order = np.arange(len(groups))
    for in_train, in_test in alike.values():
        for at, other in zip(rng.permutation(len(in_train)), in_test):  # noqa: B905
            order[in_train[at]], order[other] = other, in_train[at]
    return np.split(order, [size]) if (order[:size] >= size).any() else None


def _with_late_rows(test: Any, frame: pd.DataFrame, used: Any, size: int, settings: dict[str, Any]) -> Any:
    """The test side with the training groups' later rows that the split left out. None if it left none."""
    times, groups = _times(frame, settings), _groups(frame, settings)
    is_late = (times >= times[used[size:]].min()) & np.isin(groups, groups[used[:size]])
    if (late := frame.iloc[np.setdiff1d(np.flatnonzero(is_late), used)]).empty:
        return None
    if isinstance(test, pd.DataFrame):
        return pd.concat([test, late.filter(list(test.columns))])
    own = _in_order(test)
    labels = [*own, *(late.index if own[0] in frame.index else late[settings["id"]])]
    return _shaped_like(
        test, pd.Series(labels) if isinstance(test, pd.Series) else labels, np.arange(len(labels))
    )


def _cut_through(groups: Any, times: Any, size: int) -> Any:
    """The nearest cut in time that leaves a group on both sides. None if there is none."""
    cuts = times[times < pd.Series(times).groupby(groups).transform("max").to_numpy()]
    if not len(cuts):
        return None
    early = times <= cuts[np.abs(cuts - size).argmin()]
    return np.flatnonzero(early), np.flatnonzero(~early)


def _times(rows: pd.DataFrame, settings: dict[str, Any]) -> Any:
    """For each row, how many rows are no later."""
    column = rows[settings["time"]]
    if (values := pd.to_numeric(column, errors="coerce")).isna().any():
        values = pd.to_datetime(column, format=settings["date_format"], utc=True)
    return values.rank(method="max").to_numpy()


def _groups(rows: pd.DataFrame, settings: dict[str, Any]) -> Any:
    if settings["group"] not in rows:
        return None
    names = rows[settings["group"]].astype(str)
    if settings["pattern"]:
        finder = re.compile(settings["pattern"])
        names = names.map(lambda name: found[finder.groups] if (found := finder.search(name)) else name)
    return pd.factorize(names)[0]


def _shaped_like(like: Any, pool: Any, chosen: Any) -> Any:
    if isinstance(like, (pd.DataFrame, pd.Series)):
        was_renumbered = not pool.index.is_unique and like.index.equals(pd.RangeIndex(len(like)))
        return pool.iloc[chosen].reset_index(drop=True) if was_renumbered else pool.iloc[chosen]
    labels = [pool[at] for at in chosen]
    if isinstance(like, pd.Index):
        return pd.Index(labels, dtype=like.dtype, name=like.name)
    if isinstance(like, np.ndarray):
        return np.array(labels, dtype=None if like.dtype.kind in "US" else like.dtype)
    if isinstance(like, pd.api.extensions.ExtensionArray):
        return pd.array(labels, dtype=like.dtype)
    return labels if isinstance(like, range) else type(like)(labels)
