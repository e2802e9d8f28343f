"""Examples, and what is known about them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field

from validation_assets.records.finding import Details
from validation_assets.records.given import Given, OwnColumns
from validation_assets.records.long_arrays import rowwise, where
from validation_assets.records.model import Model

Task = Literal["binary", "multiclass", "regression", "generation"]
ColumnKind = Literal["number", "category", "date", "text"]
Array = NDArray[Any]


class Schema(Model):
    """All that a backend may know of a dataset beyond its training rows."""

    target: str
    task: Task
    classes: tuple[str, ...] = ()
    """One list for all folds. In a binary task the positive class is the second."""
    features: dict[str, ColumnKind] = Field(default_factory=dict)
    """Numbers are float64, categories pandas categoricals of text, dates datetime64 without a zone."""

    @property
    def prediction_columns(self) -> list[str]:
        return [f"p_{label}" for label in self.classes] if self.task == "multiclass" else ["prediction"]

    def encode(self, y: pd.Series) -> Array:
        """Labels as positions in `classes`; other targets as floats."""
        if self.classes:
            return rowwise(
                lambda codes: codes.astype(np.int64), pd.Categorical(y, categories=self.classes).codes
            )
        return np.asarray(y, dtype=np.float64)


class Facts(Schema):
    group: str | None = None
    """The user's name for the independent unit, where it is not the row."""
    time: str | None = None
    weight: str | None = None
    """The user's name for the column of row weights."""
    left_out: dict[str, str] = Field(default_factory=dict)
    """Columns that are not features, each with the reason."""
    notes: tuple[str, ...] = ()
    """What reading the data did or assumed, a sentence each."""
    reading_notes: tuple[str, ...] = ()
    """Those of the notes that tell what was done to read a file. The terminal shows them too."""
    stamps: tuple[str, ...] = ()
    """Short warnings for the top of the dossier, such as "Synthetic data"."""
    scope: dict[str, str] = Field(default_factory=dict)
    """Headed statements for the dossier, such as the intended use."""
    sources: dict[str, str] = Field(default_factory=dict)
    """SHA-256 of each file, folder or query result that was read, by absolute path."""
    known: Details = Field(default_factory=dict)
    """What the source knows and checks need: planted truth, a rubric, a repository's commit."""

    @property
    def prepared_by(self) -> list[str]:
        """The function under test that made the table, once for each call. Empty for a table as it came."""
        return [trial["function"] for trial in self.known.get("trials", ())]


@dataclass(frozen=True)
class Dataset:
    """`examples` and `rows` have the same length and a plain index; a `row` is a position in both.

    `examples` holds the user's columns under their own names, features or not. `rows` holds ours: `id`
    (unique text), `y` (a categorical of labels, or floats) and, where declared, `group` (text), `time`
    and `weight`. `tables` holds any further evidence.
    A source that brings its own partitions puts them in `splits`.
    """

    facts: Facts
    examples: pd.DataFrame
    rows: pd.DataFrame
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    given: Given | None = None
    """The same rows as the user gave them. Only where a backend `takes_given`."""

    def features(self, rows: Array, own: OwnColumns | None = None) -> pd.DataFrame:
        """To ask a predictor about `rows`, pass its `own_columns`."""
        own = own or {}
        frame = self.examples.take(rows)[list({**self.facts.features, **own})].reset_index(drop=True)
        for name, source in own.items():
            if self.given and source == "given":
                frame[name] = self.given.frame[name].take(rows).reset_index(drop=True)
        return frame


def weighted_rows(rows: pd.DataFrame, chosen: Array) -> tuple[Array, Array | None]:
    """Those of the `chosen` rows that count, and their weights with a mean of 1, if there are any."""
    if "weight" not in rows or not len(chosen):
        return chosen, None
    weights = rows["weight"].to_numpy(np.float64)[chosen]
    if not weights.any():
        raise ValueError("Every training row has the weight 0.")
    return chosen[weights > 0], weights[weights > 0] / weights[weights > 0].mean()


def splits_table(partitions: Mapping[str, tuple[Array, Array]]) -> pd.DataFrame:
    """The `splits` table (`split`, `side`, `row`) from each split's training and test rows."""
    sides = [rows for pair in partitions.values() for rows in pair]
    part = np.repeat(np.arange(len(sides), dtype=np.int32), [len(rows) for rows in sides])
    return pd.DataFrame(
        {
            "split": pd.Categorical.from_codes(part // 2, list(partitions)),
            "side": pd.Categorical.from_codes(part % 2, ["train", "test"]),
            "row": np.concatenate(sides or [np.empty(0)]).astype(np.int32),
        }
    )


def partitions_of(splits: pd.DataFrame) -> dict[str, tuple[Array, Array]]:
    """Each split's training and test rows: the inverse of `splits_table`."""
    rows, is_train = splits["row"].to_numpy(), (splits["side"] == "train").to_numpy()
    members = {str(name): (splits["split"] == name).to_numpy() for name in splits["split"].unique()}
    return {
        name: (where(rows, member & is_train), where(rows, member & ~is_train))
        for name, member in members.items()
    }
