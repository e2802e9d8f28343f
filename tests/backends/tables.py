"""Small tables with a planted signal, and shortcuts for fitting on them."""

import pickle
import tempfile
from pathlib import Path

import cloudpickle
import numpy as np
import pandas as pd

from validation_assets.backends.base import BACKENDS, Training
from validation_assets.records.dataset import Schema

CLASSES = {"binary": ("no", "yes"), "multiclass": ("a", "b", "c"), "regression": ()}


def kinds(table):
    return {
        name: {"f": "number", "M": "date"}.get(dtype.kind, "category") for name, dtype in table.dtypes.items()
    }


def schema_of(table, task="binary", classes=None):
    classes = CLASSES[task] if classes is None else classes
    return Schema(target="y", task=task, classes=classes, features=kinds(table))


def plain(task="binary", rows=300, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "net income": random.normal(size=rows),
            "plan": pd.Categorical(random.choice(["basic", "plus", "pro"], rows)),
            "debt": random.normal(size=rows),
        }
    )
    signal = (table["net income"] - table["debt"] / 2 + 1.5 * (table["plan"] == "pro")).to_numpy()
    return table, target(signal + random.normal(0, 0.3, rows), task)


def awkward(task, rows=240, seed=0):
    """Every awkward column at once. The signal is in `a b`, `MDVP:Fo(Hz)` and `größe`."""
    random = np.random.default_rng(seed)
    table, y = plain(task, rows, seed)
    table.columns = ["a b", "größe", "MDVP:Fo(Hz)"]
    first_half = np.arange(rows) < rows // 2
    return table.assign(
        **{
            "a_b": random.normal(size=rows),
            "km, total": np.where(np.arange(rows) % 10, random.normal(size=rows), np.inf),
            'y["<b>"]': pd.Categorical(random.choice(np.array(["1", "2", None]), rows)),
            "empty": np.nan,
            "no levels": pd.Categorical([None] * rows, categories=["only in the test rows"]),
            "constant": 1.0,
            "early": np.where(first_half, random.normal(size=rows), np.nan),
            "late": np.where(first_half, np.nan, random.normal(size=rows)),
            "when": (pd.Timestamp("2024-01-01") + pd.to_timedelta(pd.Series(range(rows)) * 7, "h")).mask(
                np.arange(rows) == 3
            ),
        }
    ), y


def target(signal, task):
    cuts = {"binary": [0.5], "multiclass": [0.0, 1.0]}
    return np.digitize(signal, cuts[task]) if task in cuts else 1000 + 50 * signal


def fit(settings, table, y, task="binary", *, seed=0, device="cpu", classes=None):
    backend = BACKENDS.parse(settings)
    backend.identity()
    with tempfile.TemporaryDirectory() as journal:
        schema = schema_of(table, task, classes)
        return backend.fit(Training(schema, table, y, seed, 1, device, Path(journal)))


def reloaded(predictor):
    return pickle.loads(cloudpickle.dumps(predictor))


def loss(answers, y, task):
    """Squared error, which for classes is the Brier score."""
    return np.mean((answers - (np.eye(3)[y] if task == "multiclass" else y)) ** 2)
