"""What the pipeline's benchmarks share: a seeded table, and the cost of a command."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import psutil

ASSAY = [sys.executable, "-m", "validation_assets"]
_VERDICTS = (0, 1, 3)


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_gb: float
    """Proportional set size of the command and its workers together, sampled five times a second."""
    cpu_seconds: float
    """With the workers' where memory is measured, up to the last sample."""
    resident_gb: float
    """The command's own peak as the kernel counts it, which misses no moment."""


def table(rows: int, columns: int) -> pd.DataFrame:
    """Numeric features, of which ten matter, and a binary target `y`."""
    rng = np.random.default_rng(0)
    features = rng.normal(size=(rows, columns)).round(5)
    signal = features[:, :8] @ rng.normal(size=8) * 0.5 + features[:, 8] * features[:, 9]
    frame = pd.DataFrame(features, columns=[f"x{number}" for number in range(columns)])
    return frame.assign(y=(signal + rng.logistic(size=rows) > 0).astype(int))


def measure(command: list[object], *, memory: bool = False) -> Measured:
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    started, peak, of_workers = time.perf_counter(), 0, 0.0
    process = subprocess.Popen(list(map(str, command)), env=environment, stdout=subprocess.DEVNULL)
    while not (ended := os.wait4(process.pid, os.WNOHANG if memory else 0))[0]:
        with suppress(psutil.Error):
            family = [root := psutil.Process(process.pid), *root.children(recursive=True)]
            peak = max(peak, sum(member.memory_full_info().pss for member in family))
            of_workers = max(of_workers, sum(sum(member.cpu_times()[:4]) for member in family[1:]))
        time.sleep(0.2)
    _, status, usage = ended
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (_VERDICTS if command[: len(ASSAY)] == ASSAY else (0,)):
        raise SystemExit(f"{command} exited with {process.returncode}")
    resident = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Measured(
        time.perf_counter() - started,
        peak / 1e9,
        usage.ru_utime + usage.ru_stime + of_workers,
        resident / 1e9,
    )
