"""Arithmetic on arrays of any length, a block of rows at a time.

A block's intermediate results stay in the processor's cache. A result too large for memory goes to a
temporary file, and comes back as an ordinary array that maps the file.
"""

import math
import mmap
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from validation_assets.records import limits
from validation_assets.records.errors import InputError

Array = NDArray[Any]

BLOCK = 1 << 16
_SECONDS_RESIDENT, _BYTES_RESIDENT = 0.03, 1 << 27


def is_long(rows: int) -> bool:
    """More rows than a table in memory may have."""
    return rows > limits.ROWS


def blocks(rows: int) -> Iterator[slice]:
    """At least one, so that no rows still give a result of the right type."""
    return (slice(start, min(start + BLOCK, rows)) for start in range(0, max(rows, 1), BLOCK))


def by_block(work: Callable[..., Any], *arrays: Any) -> Iterator[Any]:
    """`work` of each block of the arrays. None stands for an array that is absent."""
    for block in blocks(len(arrays[0])):
        yield work(*(None if each is None else each[block] for each in arrays))


def rowwise(work: Callable[..., Any], *arrays: Any) -> Array:
    """`work(*arrays)`, where each row of the result depends on that row of the arrays alone."""
    if len(arrays[0]) <= BLOCK:
        return np.asarray(work(*arrays))
    return gathered(by_block(work, *arrays), len(arrays[0]))


def total(work: Callable[..., Any], *arrays: Any) -> Any:
    """`work(*arrays)`, where that is one or more sums over the rows."""
    return np.sum(list(by_block(work, *arrays)), axis=0)


def running(work: Callable[..., Any], *arrays: Any) -> Array:
    """The cumulative sum of `rowwise`, in floats."""

    def sums() -> Iterator[Array]:
        so_far = np.zeros(1)
        for part in by_block(work, *arrays):
            yield (so_far := np.cumsum(np.concatenate([so_far[-1:], part])))[1:]

    return gathered(sums(), len(arrays[0]))


def where_true(mask: Array) -> Array:
    return gathered(
        (np.flatnonzero(mask[block]) + block.start for block in blocks(len(mask))),
        int(np.count_nonzero(mask)),
    )


def where(values: Array, mask: Array) -> Array:
    """`values[mask]`. Where that is all of many values, they are not copied."""
    if len(values) > BLOCK and mask.all():
        return values
    return gathered(by_block(lambda own, kept: own[kept], values, mask), int(np.count_nonzero(mask)))


def picked(values: Array, rows: Array) -> Array:
    """`values[rows]`. Where that is all of many values, they are not copied."""
    if BLOCK < len(rows) == len(values) and rows[0] == 0 and is_rising(rows):
        return values
    if not is_long(values.nbytes // 8):
        return rowwise(values.__getitem__, rows)
    return rowwise(partial(_read_by_stretch, values), rows)


def _read_by_stretch(values: Array, rows: Array) -> Array:
    """Reading a row maps its neighbours too, so a few rows far apart would map the whole file at once."""
    stretch = max(_BYTES_RESIDENT * len(values) // values.nbytes, 1)
    if not len(rows) or np.ptp(rows) < stretch:
        return np.asarray(values[rows])
    found, stretches = np.empty((len(rows), *values.shape[1:]), values.dtype), rows // stretch
    for each in np.unique(stretches):
        here = stretches == each
        found[here] = values[rows[here]]
        _MAPPED.release()
    return found


def joined(arrays: Sequence[Array]) -> Array:
    """End to end. One long array is not copied."""
    if len(arrays) == 1 and len(arrays[0]) > BLOCK:
        return arrays[0]
    if not is_long(sum(own.nbytes for own in arrays) // 8):
        return np.concatenate(arrays)
    kind = np.result_type(*arrays)
    parts = (own[block].astype(kind, copy=False) for own in arrays for block in blocks(len(own)))
    return gathered(parts, sum(map(len, arrays)))


def reordered(values: Array, order: Array) -> Array:
    """`values[order]`. Reading a file in random order would fetch each of its pages many times."""
    return rowwise((np.array(values) if is_long(values.nbytes // 8) else values).take, order)


def times(values: Array, factor: float | Array) -> Array:
    if np.ndim(factor):
        return rowwise(np.multiply, values, factor)
    return rowwise(lambda own: own * factor, values)


def divided(values: Array, divisor: float) -> Array:
    return rowwise(lambda own: own / divisor, values)


def as_floats(values: Array) -> Array:
    values = np.asarray(values)
    return values if values.dtype == np.float64 else rowwise(lambda own: own.astype(np.float64), values)


def is_rising(rows: Array) -> bool:
    return all(by_block(lambda later, earlier: (later > earlier).all(), rows[1:], rows[:-1]))


def ones(rows: int) -> Array:
    return np.broadcast_to(1.0, rows) if is_long(rows) else np.ones(rows)


def row_numbers(rows: int) -> Array:
    return gathered((np.arange(block.start, block.stop, dtype=np.int32) for block in blocks(rows)), rows)


def shuffled(count: int, random: np.random.Generator) -> Array:
    """`random.permutation(count)` in half the memory."""
    order = np.arange(count, dtype=np.int32)
    random.shuffle(order)
    return order


def gathered(parts: Iterable[Array], rows: int) -> Array:
    """The parts end to end, which have so many `rows` in all and one type."""
    first = np.asarray(next(rest := iter(parts)))
    if len(first) == rows:
        return first
    # A table in memory may have one number of eight bytes for each of its rows.
    if first.dtype != object and is_long(rows * first.itemsize * math.prod(first.shape[1:]) // 8):
        return on_disk(chain([first], rest)).reshape(rows, *first.shape[1:])
    whole, end = np.empty((rows, *first.shape[1:]), first.dtype), 0
    for part in chain([first], rest):
        whole[end : (end := end + len(part))] = part
    assert end == rows
    return whole


def stored(values: Array) -> Array:
    """The same values, on disk if they are many."""
    return rowwise(np.asarray, values) if is_long(values.nbytes // 8) else values


def on_disk(parts: Iterable[Array]) -> Array:
    """The parts end to end, in a file without a name, which goes when the array or the process does."""
    with Spill() as spill:
        for part in parts:
            spill.add(part)
        return spill.array()


class Spill:
    """Collects the parts of one array in a temporary file."""

    def __enter__(self) -> "Spill":
        self._file = tempfile.TemporaryFile(prefix="assay-")
        self._dtype: np.dtype[Any] | None = None
        return self

    def __exit__(self, *_: object) -> None:
        self._file.raw.close()  # Closing the buffer would try again what a full disk has refused.

    def add(self, part: Array) -> None:
        self._dtype = part.dtype if self._dtype is None else self._dtype
        try:
            self._file.write(np.ascontiguousarray(part, self._dtype).reshape(-1).view(np.uint8).data)
            self._file.flush()
        except OSError as error:
            raise InputError(
                f"So many rows are kept in {tempfile.gettempdir()}, which takes no more: {error.strerror}. "
                "Name a folder on a larger disk in TMPDIR."
            ) from error

    def array(self) -> Array:
        if not self._file.tell():
            return np.empty(0, self._dtype)
        mapped = mmap.mmap(self._file.fileno(), 0)
        _MAPPED.add(mapped)
        return np.frombuffer(mapped, self._dtype)


class _Mapped:
    """Hands the pages that were read back to the system, which would count them as the process's own."""

    def __init__(self) -> None:
        self._files: list[weakref.ref[mmap.mmap]] = []
        self._lock = threading.Lock()

    def add(self, mapped: mmap.mmap) -> None:
        with self._lock:
            if not self._files:
                threading.Thread(target=self._release_while_any, daemon=True).start()
            self._files.append(weakref.ref(mapped))

    def _release_while_any(self) -> None:
        # Not time.sleep: this thread outlives its caller, and would spin where a test has replaced that.
        pause = threading.Event()
        while self.release():
            pause.wait(_SECONDS_RESIDENT)

    def release(self) -> bool:
        """False once no file is left."""
        with self._lock:
            alive = [mapped for file in self._files if (mapped := file()) is not None]
            for mapped in alive:
                mapped.madvise(mmap.MADV_DONTNEED)
            self._files = list(map(weakref.ref, alive))
            return bool(alive)


_MAPPED = _Mapped()
