"""One small clean table, and the ways to load a changed copy of it."""

import numpy as np
import pandas as pd

from validation_assets.data.table import TableFile


def customers(rows=60):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "city": rng.choice(["Zürich", "New York", "St Louis, MO"], rows),
            "amount": rng.normal(1500, 2000, rows).round(2),
            "visits": rng.integers(0, 3000, rows),
            "churn": rng.choice(["yes", "no"], rows, p=[0.3, 0.7]),
        }
    )


def saved(folder, content, name="table.csv"):
    content = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def load(folder, content, **settings):
    return TableFile(file=saved(folder, content), **({"target": "churn"} | settings)).load()


def dataset_of(frame, **settings):
    return TableFile(file="unread.csv", **({"target": "churn"} | settings)).dataset(frame)


def assert_same(one, other):
    assert one.facts.features == other.facts.features
    pd.testing.assert_frame_equal(one.examples, other.examples)
    pd.testing.assert_frame_equal(one.rows, other.rows)
