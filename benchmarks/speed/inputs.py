"""Seeded prediction files, and tables of awkward shapes."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow.csv import CSVWriter
from pyarrow.parquet import ParquetWriter
from scipy.special import expit

from benchmarks.measure import table

REGIONS, PLANS = pa.array(f"region {number}" for number in range(12)), pa.array(["free", "basic", "pro"])
ROW_GROUP = 2**20
Columns = dict[str, np.ndarray]
Design = Callable[[np.ndarray, np.ndarray, np.ndarray], Columns]
"""From the ids, an outcome of 0 or 1 and a model's chance of it, to a file's target and answers."""


def write(frame: pd.DataFrame, path: Path) -> Path:
    (frame.to_parquet if path.suffix == ".parquet" else frame.to_csv)(path, index=False)
    return path


def two_classes(ids: np.ndarray, y: np.ndarray, chance: np.ndarray) -> Columns:
    return {"y": y.astype(int), "prediction": chance}


def amounts_in_groups(ids: np.ndarray, y: np.ndarray, chance: np.ndarray) -> Columns:
    """With a long tail, in groups of 20 rows."""
    luck = ids * 2654435761 % 1000003 / 1000003
    return {"group": ids // 20, "y": np.exp(y) * (luck + 1e-6) ** -0.25, "prediction": 1.33 * np.exp(chance)}


def weighted_classes(ids: np.ndarray, y: np.ndarray, chance: np.ndarray) -> Columns:
    third = np.full(len(ids), 0.2)
    shares = {"p_0": 0.8 * (1 - chance), "p_1": 0.8 * chance, "p_2": third}
    return {"y": np.where(ids % 5, y, 2), "w": 1.0 + ids % 7, **shares}


def prediction_files(folder: Path, rows: int, suffix: str, design: Design = two_classes) -> list[Path]:
    """Two models that are about as good, with two columns to slice by. The candidate's rows are shuffled."""
    rng = np.random.default_rng(0)
    logit = 1.5 * rng.normal(size=rows) - 1
    y = (rng.random(rows) < expit(logit)).astype(np.int8)
    region, plan = (rng.integers(0, len(names), rows).astype(np.int8) for names in (REGIONS, PLANS))
    old, new = (expit(logit + noise * rng.normal(size=rows)) for noise in (0.3, 0.35))
    del logit

    def parts(prediction: np.ndarray, ids: np.ndarray) -> Iterator[pa.Table]:
        for own in np.split(ids, range(ROW_GROUP, rows, ROW_GROUP)):
            columns = {"region": REGIONS.take(region[own]), "plan": PLANS.take(plan[own])}
            yield pa.table({"id": own, **columns, **design(own, y[own], prediction[own])})

    files = {
        folder / f"old{suffix}": parts(old, np.arange(rows)),
        folder / f"new{suffix}": parts(new, rng.permutation(rows)),
    }
    for path, own in files.items():
        first = next(own)
        with (ParquetWriter if suffix == ".parquet" else CSVWriter)(path, first.schema) as writer:
            for part in chain([first], own):
                writer.write_table(part)
    return list(files)


def wide(columns: int) -> pd.DataFrame:
    return table(300, columns)


def many_groups(groups: int) -> pd.DataFrame:
    return table(4 * groups, 10).assign(unit=np.arange(4 * groups) // 4)


def giant_group(rows: int) -> pd.DataFrame:
    """Half of the rows are one unit, and the others come in tens."""
    return table(rows, 10).assign(unit=np.maximum(np.arange(rows) - rows // 2, 0) // 10)


def many_classes(classes: int) -> pd.DataFrame:
    """A hundred rows a class, scattered around its centre."""
    rng = np.random.default_rng(0)
    y = rng.integers(0, classes, 100 * classes)
    features = rng.normal(size=(classes, 10))[y] + rng.normal(size=(len(y), 10))
    return pd.DataFrame(features).add_prefix("x").assign(y=[f"class {label}" for label in y])
