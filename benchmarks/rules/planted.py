"""Models with planted faults. Both environments import this file, so it needs nothing from Assay."""

import time

import lightgbm
import numpy as np
import pandas as pd

POP_SIZE, MAX_ITERS = 50, 20
PIT_AT, PIT_SIDE, PIT_DEPTH = 0.7, 0.02, 3.0
TOLERANCE = 0.01
RAW_BATCH = 200_000
COLUMNS = ["a", "b", "c", "d", "e", "f"]


def domain(moved: list[str]) -> dict:
    variables = {name: {"type": "FLOAT", "range": [0, 1]} for name in COLUMNS}
    variables["y"] = {"type": "FLOAT", "range": [-10, 10], "insignificant_variation": TOLERANCE / 20}
    rule = {"description": "", "premises": dict.fromkeys(moved, "inc"), "conclusion": {"y": "nodec"}}
    return {"variables": variables, "constraints": {}, "rules": {"rises": rule}}


def starting_rows(count: int, seed: int = 0) -> pd.DataFrame:
    return pd.DataFrame(np.random.default_rng(seed).random((count, len(COLUMNS))), columns=COLUMNS)


def in_pit(x: np.ndarray, centre: float | np.ndarray = PIT_AT) -> np.ndarray:
    return (np.abs(x[:, 0] - centre) < PIT_SIDE / 2) & (np.abs(x[:, 1] - centre) < PIT_SIDE / 2)


def can_reach_pit(x: np.ndarray, centre: float | np.ndarray = PIT_AT) -> np.ndarray:
    return (x[:, :2].max(axis=1) < centre + PIT_SIDE / 2) & ~in_pit(x, centre)


class Pitted:
    """A monotone LightGBM model less a square pit over 0.04% of the range of `a` and `b`.

    It counts the points that it is asked about, and notes the `c` of those in the pit. No rule moves `c`, so
    that names the starting row, and every tool is scored by what the model saw.
    """

    def __init__(self, depth: float = PIT_DEPTH) -> None:
        x = starting_rows(5_000, seed=1).to_numpy()
        settings = {"monotone_constraints": [1] * len(COLUMNS), "verbose": -1, "num_threads": 1}
        self.trees = lightgbm.train(settings, lightgbm.Dataset(x, x.sum(axis=1)), 100)
        self.depth, self.points, self.hits, self.asked = depth, 0, set(), []

    def predict(self, features: pd.DataFrame | np.ndarray) -> np.ndarray:
        x = np.asarray(features, dtype=float)
        pit = in_pit(x)
        if self.points < RAW_BATCH:
            self.asked.append(x.copy())
        self.points += len(x)
        self.hits.update(x[pit, 2].round(5))
        return self.trees.predict(x, num_threads=1) - self.depth * pit

    def share_found(self, rows: pd.DataFrame) -> float:
        violable = rows["c"].to_numpy()[can_reach_pit(rows.to_numpy())]
        return float(np.isin(violable.round(5), list(self.hits)).mean())

    def raw_rate(self) -> float:
        """Points a CPU-second, in one batch of those asked about, since similar rows are faster."""
        batch, started = np.ascontiguousarray(np.concatenate(self.asked)), time.process_time()
        self.trees.predict(batch, num_threads=1)
        return len(batch) / (time.process_time() - started)


def numbered_rows(count: int, seed: int = 0) -> pd.DataFrame:
    return starting_rows(count, seed).assign(c=(np.arange(count) / count).round(5))
