"""Seeded prediction files, and tables of awkward shapes."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.measure import table


def write(frame: pd.DataFrame, path: Path) -> Path:
    (frame.to_parquet if path.suffix == ".parquet" else frame.to_csv)(path, index=False)
    return path


def prediction_files(folder: Path, rows: int, suffix: str) -> list[Path]:
    """Two models that are about as good, with two columns to slice by. The candidate's rows are shuffled."""
    rng = np.random.default_rng(0)
    logit = 1.5 * rng.normal(size=rows) - 1
    shared = pd.DataFrame({"id": np.arange(rows), "y": (rng.random(rows) < expit(logit)).astype(int)})
    shared["region"] = np.array([f"region {number}" for number in range(12)], object)[
        rng.integers(0, 12, rows)
    ]
    shared["plan"] = np.array(["free", "basic", "pro"], object)[rng.integers(0, 3, rows)]
    old, new = (
        shared.assign(prediction=expit(logit + noise * rng.normal(size=rows))) for noise in (0.3, 0.35)
    )
    return [
        write(old, folder / f"old{suffix}"),
        write(new.take(rng.permutation(rows)), folder / f"new{suffix}"),
    ]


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
