"""Starting rows: their values as numbers, whether they lie in the domain, and the answers near them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from validation_assets.capabilities.rules.domain.arithmetic import codes_of, derive, evaluate
from validation_assets.capabilities.rules.domain.formula import code_of, parse_formula
from validation_assets.capabilities.rules.domain.schema import Domain, Variable
from validation_assets.records.dataset import Array, Dataset, Schema
from validation_assets.records.grouping import derive_group, row_contents, spelled
from validation_assets.records.predictor import Predictor

_BATCH_POINTS, _BATCH_VALUES = 2**16, 2**21


@dataclass(frozen=True)
class Starts:
    domain: Domain
    schema: Schema
    predictor: Predictor
    table: pd.DataFrame
    """The columns that the model or the domain reads, with a plain index."""
    inputs: pd.DataFrame | None = None
    """The same rows as the model takes them, where that is not as in `table`."""

    def __len__(self) -> int:
        return len(self.table)

    @property
    def batch(self) -> int:
        """The most points that are held at once."""
        return min(_BATCH_POINTS, _BATCH_VALUES // self.table.shape[1])

    def take(self, rows: Array) -> "Starts":
        inputs = None if self.inputs is None else self.inputs.take(rows).reset_index(drop=True)
        return replace(self, table=self.table.take(rows).reset_index(drop=True), inputs=inputs)

    @cached_property
    def values(self) -> dict[str, Array]:
        """The domain's columns as numbers. Derived ones are recomputed, or rounding would be a move."""
        derived = self.domain.derived
        values = {name: codes_of(self.table[name]) for name in self.domain.columns if name not in derived}
        for name in derived:
            values[name] = derive(self.domain.variables[name], values, len(self))
        return values

    @cached_property
    def answers(self) -> Array:
        derived = {name: self.values[name] for name in self.domain.derived}
        parts = np.array_split(np.arange(len(self)), len(self) // self.batch + 1)
        return np.concatenate([self.ask(rows, {n: v[rows] for n, v in derived.items()}) for rows in parts])

    def faults(self) -> Iterator[tuple[str, Array]]:
        """Each range and constraint, with the rows that it puts outside the domain. A blank is in range."""
        for name, variable in self.domain.inputs.items():
            yield (
                range_name(name, variable),
                ~admits(variable, self.values[name]) & ~np.isnan(self.values[name]),
            )
        for name, constraint in self.domain.constraints.items():
            yield name, ~holds(constraint.formula, self.values, len(self))

    def ask(self, rows: Array, changes: Mapping[str, Array]) -> Array:
        """The answers for `rows` with `changes`: a column a class, or one for a regression."""
        if not len(rows):
            return np.empty((0, len(self.schema.classes) or 1))
        changes = {name: self.values[name][rows] for name in self.domain.derived} | dict(changes)
        unchanged = self.table if self.inputs is None else self.inputs
        columns = {
            name: self.as_column(name, changes[name])
            if name in changes
            else pd.Series(unchanged[name].array.take(rows), dtype=unchanged[name].dtype, copy=False)
            for name in self.schema.features
        }
        answers = np.asarray(self.predictor.predict(pd.DataFrame(columns, copy=False)), dtype=np.float64)
        if self.schema.task == "binary":
            return np.column_stack([1 - answers, answers])
        return answers.reshape(len(rows), -1)

    def as_column(self, name: str, codes: Array) -> Array | pd.Categorical:
        """Numbers as they are; a category's codes as its levels, spelled as in the table."""
        if name not in self._levels:
            return codes
        levels = self._levels[name]
        return pd.Categorical.from_codes(levels.index.get_indexer(codes), pd.Index(levels.to_numpy()))

    @cached_property
    def _levels(self) -> dict[str, pd.Series]:
        levels = {}
        for name, variable in self.domain.inputs.items():
            column = self.table.get(name)
            if variable.type == "CAT" and (column is None or column.dtype.kind not in "biuf"):
                own = () if column is None else column.astype("category").cat.categories
                levels[name] = pd.Series({code_of(v): spelled(v) for v in (*variable.values, *own)})
        return levels


def starts_of(domain: Domain, dataset: Dataset, predictor: Predictor) -> Starts:
    """Every row of the dataset, with the features cut down to those that a saved model reads."""
    facts, examples = dataset.facts, dataset.examples
    read = predictor.settings.get("columns", facts.features)
    features = {name: kind for name, kind in facts.features.items() if name in read}
    columns = {name: examples[name] for name in features}
    # A saved model may read a column that is no feature, such as the time or free text.
    own = predictor.own_columns
    features |= {
        name: "number" if examples[name].dtype.kind in "biuf" else "category"
        for name in own
        if name not in features
    }
    for name in (name for name in (*domain.columns, *own) if name in examples and name not in columns):
        numeric = examples[name].dtype.kind in "biuf"
        columns[name] = (
            codes_of(examples[name]) if numeric else derive_group(examples[name], None).astype("category")
        )
    schema = Schema(target=facts.target, task=facts.task, classes=facts.classes, features=features)
    inputs = dataset.features(np.arange(len(examples)), own) if own else None
    return Starts(domain, schema, predictor, pd.DataFrame(columns, copy=False), inputs)


def holds(formula: str, values: Mapping[str, Array], count: int) -> Array:
    return np.broadcast_to(np.abs(evaluate(parse_formula(formula), values)) > 0, count)


def admits(variable: Variable, values: Array) -> Array:
    if variable.values:
        return np.isin(values, variable.codes)
    inside = (values >= variable.bounds[0]) & (values <= variable.bounds[1])
    return np.asarray(inside & (values == np.rint(values)) if variable.type == "INT" else inside)


def range_name(name: str, variable: Variable) -> str:
    return (
        f"{'values' if variable.values else 'whole range' if variable.type == 'INT' else 'range'} of {name}"
    )


def row_keys(starts: Starts, copies: Array | None = None) -> tuple[Array, Array]:
    """A key for each row that follows its content into other tables, and which copy of that content it is.

    Only what the model reads counts, so that a new rule about another column leaves the keys as they were.
    """
    content = row_contents(starts.table[sorted(starts.schema.features)])
    copies = content.groupby(content.to_numpy()).cumcount().to_numpy() if copies is None else copies
    return content.to_numpy().view(np.int64) + copies, copies
