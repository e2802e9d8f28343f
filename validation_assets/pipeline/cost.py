"""What a fit and its predictions cost. docs/concepts.md defines each figure."""

import re
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import psutil

from validation_assets.records.cell import Cost
from validation_assets.records.predictor import Predictor

_SINGLE_ROW_CALLS = (7, 40)
_SINGLE_ROW_SECONDS = 0.015
_CPU_SHARE_WHEN_ALONE = 0.8
_STATUS = Path("/proc/self/status")


@dataclass(frozen=True)
class Timings:
    seconds: list[float]
    contended: bool


class Stopwatch:
    def __init__(self) -> None:
        self._wall, self._cpu = time.perf_counter(), time.process_time()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._wall

    @property
    def contended(self) -> bool:
        return time.process_time() - self._cpu < _CPU_SHARE_WHEN_ALONE * self.seconds - 0.001


class FitMeter:
    """Time and peak memory of a block. `ru_maxrss` will not do: a child inherits its parent's."""

    def __enter__(self) -> Self:
        self._process, self._done = psutil.Process(), threading.Event()
        self.baseline = self.peak = self._process.memory_info().rss
        self._kernel_counts = False
        with suppress(OSError):
            Path("/proc/self/clear_refs").write_text("5")  # restarts VmHWM from the present
            self._kernel_counts = True
        if not self._kernel_counts:
            threading.Thread(target=self._sample, daemon=True).start()
        self._watch = Stopwatch()
        return self

    def __exit__(self, *_error: object) -> None:
        self.seconds, self.contended = self._watch.seconds, self._watch.contended
        self._done.set()
        high_water = re.search(r"VmHWM:\s*(\d+)", _STATUS.read_text()) if self._kernel_counts else None
        self.peak = max(
            self.peak, int(high_water[1]) * 1024 if high_water else self._process.memory_info().rss
        )

    def cost(self, planned: Cost, batch_seconds_per_row: float, single_rows: Timings | None) -> Cost:
        p50, p95 = np.quantile(single_rows.seconds, [0.5, 0.95]) if single_rows else (None, None)
        return Cost(
            fit_seconds=self.seconds,
            batch_seconds_per_row=batch_seconds_per_row,
            single_row_p50_seconds=p50,
            single_row_p95_seconds=p95,
            peak_memory_bytes=self.peak - self.baseline,
            baseline_memory_bytes=self.baseline,
            threads=planned.threads,
            concurrent_jobs=planned.concurrent_jobs,
            contended=self.contended or bool(single_rows and single_rows.contended),
        )

    def _sample(self) -> None:
        while not self._done.wait(0.005):
            self.peak = max(self.peak, self._process.memory_info().rss)


def of_calls(planned: Cost, seconds: pd.Series, batch_seconds_per_row: float) -> Cost:
    """A service's cost. The client's fit, memory and idle core say nothing of it."""
    timed = {
        "batch_seconds_per_row": batch_seconds_per_row,
        "single_row_p50_seconds": seconds.median(),
        "single_row_p95_seconds": seconds.quantile(0.95),
    }
    return Cost(threads=planned.threads, concurrent_jobs=planned.concurrent_jobs, **timed)


def time_single_rows(predictor: Predictor, test: pd.DataFrame) -> Timings:
    fewest, most = _SINGLE_ROW_CALLS
    watch, seconds = Stopwatch(), list[float]()
    while len(seconds) < fewest or (len(seconds) < most and watch.seconds < _SINGLE_ROW_SECONDS):
        row = test.iloc[[len(seconds) % len(test)]].reset_index(drop=True)
        started = time.perf_counter()
        predictor.predict(row)
        seconds.append(time.perf_counter() - started)
    return Timings(seconds, watch.contended)


def peak_gpu_allocation() -> int | None:
    """PyTorch's own peak, if the backend used it on a GPU. Asking must not wake a GPU."""
    torch = sys.modules.get("torch")
    return int(torch.cuda.max_memory_allocated()) if torch and torch.cuda.is_initialized() else None
