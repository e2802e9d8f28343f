"""A saved model that scores the log, and whether the logged predictions are its own."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from validation_assets.backends.base import Specimen
from validation_assets.backends.saved import Saved
from validation_assets.records.dataset import Array, Facts, Schema
from validation_assets.records.errors import InputError
from validation_assets.records.given import Given
from validation_assets.records.predictor import Predictor

_ROWS_AT_ONCE = 100_000
_ARITHMETIC = 1e-4
"""Of a prediction's size: what single precision, or another machine, may change."""
_DECIMALS = range(2, 5)


def load_predictor(model: Saved, facts: Facts, examples: pd.DataFrame, given: Given) -> Predictor:
    """Ready for rows in the reference's types. Raises `InputError`."""
    schema = Schema.model_validate(facts.model_dump(include=set(Schema.model_fields)))
    try:
        wrapped = model.wrap(model.load(), schema, given)
        wrapped.settle(Specimen(examples[list(given.frame)], given))
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"The model cannot score the reference: {type(error).__name__}: {error}") from error
    return wrapped


@dataclass(frozen=True)
class LogScorer:
    predictor: Predictor
    columns: tuple[str, ...]

    def answers(self, rows: pd.DataFrame) -> Array:
        """An unreadable number reaches the model as a gap."""
        features = rows[list(self.columns)].replace(np.inf, np.nan)
        parts = (features.iloc[at : at + _ROWS_AT_ONCE] for at in range(0, len(rows), _ROWS_AT_ONCE))
        return np.concatenate([self.predictor.predict(part.reset_index(drop=True)) for part in parts]).astype(
            float
        )


def mismatches(logged: Array, own: Array) -> Array:
    """Which rows differ by more than arithmetic, or the log's rounding to two to four decimals, explains."""
    rounded = (
        10.0**-digits / 2 for digits in _DECIMALS if np.allclose(logged, logged.round(digits), 0, 1e-7)
    )
    tolerance = next(rounded, 0.0) + _ARITHMETIC * np.maximum(np.abs(own), 0.01)
    return np.asarray(~(np.abs(logged - own) <= tolerance).reshape(len(own), -1).all(axis=1))
