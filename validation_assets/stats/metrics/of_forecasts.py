"""Errors of counts, amounts and quantiles. Each equals scikit-learn's where it has one."""

from functools import partial

import numpy as np
from pydantic import Field, field_validator

from validation_assets.records.dataset import Array, Task
from validation_assets.records.long_arrays import rowwise
from validation_assets.stats.metrics.base import Allowance, Metric, UndefinedError
from validation_assets.stats.scorers import Mean, Ratio, RootMean, Scorer, absolute_errors, squared_errors


class ForecastError(Metric):
    tasks: tuple[Task, ...] = ("regression",)
    higher_is_better: bool = False
    bounds: tuple[float, float] = (0.0, np.inf)
    margin: float = 0.02
    needs_probabilities: bool = False
    relative: bool = True
    allowance: Allowance = "none"
    error_power: float = 1
    optional: bool = True


def _refuse(rows: Array, fault: str, remedy: str = "") -> None:
    if count := np.count_nonzero(rows):
        raise UndefinedError(f"{fault} in {count:,} of {len(rows):,} rows{remedy}")


class MapeMetric(ForecastError):
    """The mean of each absolute error as a share of its target: 0.1 is 10%."""

    name: str = "mape"
    label: str = "MAPE"
    position: int = 101

    def build(self, y: Array, prediction: Array) -> Scorer:
        _refuse(y == 0, "it divides by the target, which is zero", "; wape allows zeros")
        return Mean(rowwise(lambda truth, stated: np.abs((truth - stated) / truth), y, prediction))


class WapeMetric(ForecastError):
    """The sum of the absolute errors, as a share of the sum of the absolute targets."""

    name: str = "wape"
    label: str = "WAPE"
    position: int = 102

    def build(self, y: Array, prediction: Array) -> Scorer:
        if not y.any():
            raise UndefinedError("the target is zero in every row")
        return Ratio(absolute_errors(y, prediction), rowwise(np.abs, y))


class RmsleMetric(ForecastError):
    """The root of the mean squared error of log(1 + value)."""

    name: str = "rmsle"
    label: str = "RMSLE"
    position: int = 103

    def build(self, y: Array, prediction: Array) -> Scorer:
        _refuse(y <= -1, "the target is negative, at -1 or below,")
        _refuse(prediction <= -1, "the prediction is negative, at -1 or below,")
        return RootMean(squared_errors(rowwise(np.log1p, y), rowwise(np.log1p, prediction)))


class PoissonDevianceMetric(ForecastError):
    """The mean Poisson deviance, for counts and rates."""

    name: str = "poisson_deviance"
    label: str = "Poisson deviance"
    position: int = 104

    def build(self, y: Array, prediction: Array) -> Scorer:
        return Mean(_deviance(y, prediction, 1))


class TweedieDevianceMetric(ForecastError):
    """The mean Tweedie deviance. A power from 1 to 2 suits amounts that are often zero, such as claims."""

    name: str = "tweedie_deviance"
    parameter: float = Field(allow_inf_nan=False)
    """The power: 0 is the squared error, 1 is Poisson and 2 is gamma."""
    label: str = "Tweedie deviance"

    @field_validator("parameter")
    @classmethod
    def _has_a_distribution(cls, power: float) -> float:
        if 0 < power < 1:
            raise ValueError("no Tweedie distribution has a power between 0 and 1")
        return power

    def build(self, y: Array, prediction: Array) -> Scorer:
        return Mean(_deviance(y, prediction, self.parameter))


def _deviance(y: Array, mean: Array, power: float) -> Array:
    if power == 0:
        return squared_errors(y, mean)
    if power >= 1:
        _refuse(y < 0, "the target is negative")
    if power >= 2:
        _refuse(y == 0, "the target is zero")
    _refuse(mean <= 0, "the prediction is zero or negative")
    return rowwise(partial(_unit_deviance, power=power), y, mean)


def _unit_deviance(y: Array, mean: Array, power: float) -> Array:
    from scipy.special import xlogy

    if power == 1:
        return np.asarray(2 * (xlogy(y, y / mean) - y + mean))
    if power == 2:
        return np.asarray(2 * (np.log(mean / y) + y / mean - 1))
    one, two = 1 - power, 2 - power
    return np.asarray(2 * (np.maximum(y, 0) ** two / (one * two) - y * mean**one / one + mean**two / two))


class PinballMetric(ForecastError):
    """The mean loss of a forecast of a quantile."""

    name: str = "pinball"
    parameter: float = Field(gt=0, lt=1)
    """The quantile."""
    label: str = "pinball loss"

    def build(self, y: Array, prediction: Array) -> Scorer:
        errors = rowwise(np.subtract, y, prediction)
        return Mean(rowwise(lambda own: np.maximum(self.parameter * own, (self.parameter - 1) * own), errors))
