"""Work on long arrays: which metrics bear it, and a second core while NumPy lets other threads run."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from validation_assets.records.long_arrays import is_long
from validation_assets.stats.metrics import Metric

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

METRICS_IN_BLOCKS = (
    *("log_loss", "brier", "ece", "smooth_calibration", "auc", "average_precision", "ks", "lift"),
    *("accuracy", "balanced_accuracy", "f1", "precision", "recall", "specificity", "mcc", "expected_cost"),
    *("rmse", "mae", "r2", "mape", "wape", "rmsle", "capped_rmse"),
    *("poisson_deviance", "tweedie_deviance", "pinball"),
)
"""These take rows beyond memory, since they make no array as long but through `long_arrays`."""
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
