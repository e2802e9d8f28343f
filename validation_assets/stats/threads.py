"""A second core for independent computations on long arrays, during which NumPy lets other threads run."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from validation_assets.records.long_arrays import is_long
from validation_assets.stats.metrics import Metric

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

THREADED_FROM_ROWS = 200_000
_THREADS = 2
"""Each holds several arrays as long as the table, so more would cost more memory than they save time."""


def bears_threads(metric: Metric) -> bool:
    """Other people's code may not. A metric that is resampled may be theirs, and has threads of its own."""
    return type(metric).__module__.startswith(f"{__package__}.") and not metric.resampled


def side_by_side(work: Callable[[Item], Outcome], items: Iterable[Item], rows: int) -> list[Outcome]:
    """`work` of each item, in order. `rows` is the length of the arrays that it handles."""
    if rows < THREADED_FROM_ROWS or is_long(rows):
        return [work(item) for item in items]
    pool = ThreadPoolExecutor(_THREADS)
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)
