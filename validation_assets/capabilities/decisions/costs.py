"""What each kind of error costs."""

from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from validation_assets.checks.paired import Limit
from validation_assets.data.weights import amounts, column_named
from validation_assets.records.dataset import Array, Facts
from validation_assets.records.decision import DecisionRule
from validation_assets.records.errors import InputError, listed, unknown_name
from validation_assets.records.long_arrays import rowwise, stored
from validation_assets.records.model import Label, Model

Amount = Annotated[Limit, Field(ge=0)]
Column = Annotated[str, Field(strict=True)]


class ErrorCosts(Model):
    """Both kinds of error between two classes, or a matrix. A right decision costs nothing by default."""

    false_positive: Amount | Column | None = None
    """The cost of deciding positive wrongly: a number, or a column such as the margin that is lost."""
    false_negative: Amount | Column | None = None
    """The cost of deciding negative wrongly: a number, or a column such as the amount at stake."""
    matrix: dict[Label, dict[Label, Amount]] | None = None
    """By true class, then by decided class. Every error needs its cost."""

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        given = [cost is not None for cost in (self.false_positive, self.false_negative)]
        if any(given) if self.matrix is not None else not all(given):
            raise ValueError('needs both "false_positive" and "false_negative", or else "matrix".')
        return self

    def in_words(self) -> str:
        if self.matrix is not None:
            return "Errors are priced by a cost matrix."
        false_positive, false_negative = (
            f'its row\'s "{cost}"' if isinstance(cost, str) else f"{cost:,.10g}"
            for cost in (self.false_positive, self.false_negative)
        )
        return f"A false positive costs {false_positive}, and a false negative {false_negative}."

    def by_row(self, facts: Facts, examples: pd.DataFrame, y: Array) -> Array:
        """Rows by classes: the cost of each decision, given the row's class. Raises `InputError`."""
        if self.matrix is not None:
            return rowwise(self._matrix(facts).__getitem__, y)

        def priced(own: Array, false_positive: Array, false_negative: Array) -> Array:
            return np.column_stack([false_negative * (own == 1), false_positive * (own == 0)])

        return rowwise(priced, y, *self._errors(facts, examples))

    def implied_rule(self, facts: Facts, examples: pd.DataFrame, weights: Array | None) -> DecisionRule:
        """The decision of least expected cost for calibrated probabilities (Elkan, 2001).

        A column counts by its mean. A threshold for each row would read the outcome from a column of losses.
        """
        if self.matrix is None:
            false_positive, false_negative = (
                float(np.average(cost, weights=weights)) if np.ptp(cost) else float(cost[0])
                for cost in self._errors(facts, examples)
            )
        elif len(matrix := self._matrix(facts)) > 2:
            return DecisionRule(source="costs", cost_matrix=tuple(map(tuple, matrix.tolist())))
        else:
            false_positive, false_negative = matrix[0, 1] - matrix[0, 0], matrix[1, 0] - matrix[1, 1]
        return DecisionRule(float(false_positive / (false_positive + false_negative)), "costs")

    def _errors(self, facts: Facts, examples: pd.DataFrame) -> list[Array]:
        if facts.task != "binary":
            raise InputError(
                'costs: several classes need a "matrix", by true class and then by decided class.'
            )
        costs = [
            stored(amounts(column_named(cost, "costs", examples, facts.left_out), "cost"))
            if isinstance(cost, str)
            else np.broadcast_to(np.float64(cost), len(examples))
            for cost in (self.false_positive, self.false_negative)
        ]
        if not any(cost.any() for cost in costs):
            raise InputError("costs: no error costs anything.")
        return costs

    def _matrix(self, facts: Facts) -> Array:
        given, classes = self.matrix or {}, facts.classes
        for label in (*given, *(decided for line in given.values() for decided in line)):
            if label not in classes:
                raise InputError(f"costs: {unknown_name(label, 'a class', classes)}")
        errors = [(true, decided) for true in classes for decided in classes if true != decided]
        if absent := [
            f"{true} decided as {other}" for true, other in errors if other not in given.get(true, {})
        ]:
            raise InputError(f"costs: the matrix has no cost for {listed(absent)}.")
        matrix = np.array([[given[true].get(decided, 0.0) for decided in classes] for true in classes])
        regret = matrix - matrix.diagonal()[:, np.newaxis]
        if (regret < 0).any() or not regret.any():
            raise InputError(
                "costs: an error must cost at least as much as the right decision, and some more."
            )
        return matrix
