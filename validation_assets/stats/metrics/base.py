"""What a metric declares about itself. The intervals read these fields, and never its name."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Literal, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from validation_assets.records.dataset import Array, Task
from validation_assets.records.evidence import Fold
from validation_assets.records.long_arrays import by_block, divided, picked
from validation_assets.records.model import Model
from validation_assets.stats.predictions import are_probabilities, as_certain
from validation_assets.stats.scorers import Scorer, mean_over_classes
from validation_assets.stats.scorers import UndefinedError as UndefinedError

CLASSIFICATION: tuple[Task, ...] = ("binary", "multiclass")

Allowance = Literal["any_unit", "agreeing_units", "rare_class_misses", "overconfidence", "flips", "none"]
LimitingUnits = Literal["rarest_class", "minority_classes", "all"]
PairedMethod = Literal["delong", "tango", "pearson_score"]

LABELS_ONLY = "the model gives labels, not probabilities"
_SHARE_OF_CONSTANT = 0.1
"""A default margin is at most this share of a constant answer's error. A policy, which no study set."""


class Metric(Model):
    """A subclass gives each required field a default and implements `build`.

    A field called `parameter` is written after the name, as in `pinball@0.9`. The optional fields start
    at their cautious values, so an interval is narrowed only by what its metric declares.
    """

    model_config = ConfigDict(validate_default=True)

    name: str = Field(min_length=1)
    """On an instance, as the user wrote it: with its parameter."""
    label: str = Field(min_length=1)
    """Its name in a sentence."""
    tasks: tuple[Task, ...] = Field(min_length=1)
    higher_is_better: bool
    bounds: tuple[float, float]
    """The least and the greatest value. Either may be infinite."""
    margin: float
    """The drop that a swap tolerates by default."""
    needs_probabilities: bool
    """False if any score, or a regression value, will do."""
    relative: bool
    """A drop is a share of the incumbent's value, as suits an error in the target's units."""

    allowance: Allowance = "any_unit"
    """The harm that a sample can have missed, for which the interval leaves room. `any_unit`: units as bad
    as can be. `agreeing_units`: the same, for a mean of scores, but fading as its units vary.
    `rare_class_misses`: misses in the rarer class, fading as some are seen. `overconfidence`: the log loss
    of outcomes that a model all but rules out. `flips`: a few rows decided the other way, each worth the
    scorer's `step`. `none`: the sample's own spread is enough."""
    limiting_units: LimitingUnits = "rarest_class"
    """In classification, the units of which a PASS needs ten: those that hold the `rarest_class`, those
    that hold any of the `minority_classes`, or `all`."""
    paired_method: PairedMethod | None = None
    """A method for two fixed models that holds for one statistic only: `delong` for AUC, `tango` for the
    accuracy of the likeliest class, `pearson_score` for its F1."""
    takes_labels: bool = False
    """It judges the classes that a threshold decides. `build` gets them as probabilities of 0 and 1."""
    counts_one_error: bool = False
    """It sees false positives or false negatives alone, so it follows every shift of a refitted model."""
    resampled: bool = False
    """Its scorer has no useful derivatives, so its variance comes from a bootstrap over units."""
    optional: bool = False
    """Unless it is named, a result leaves it out where no backend has a value."""
    on_request: bool = False
    """A result holds it only where it is named."""
    ranks_only: bool = False
    """Predictions in the same order have the same value."""
    error_power: float = 2
    """In regression, the power of a row's absolute error with which the row counts."""
    rewards_constant: bool = False
    """A constant answer scores perfectly, so a gain over a baseline is judged by the task's default."""
    position: int = 1000
    """Orders Assay's own metrics in a result. Those of other packages follow, by name."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if not (self.bounds[0] < self.bounds[1] and 0 < self.margin < np.inf):
            raise ValueError(f"needs rising bounds and a positive margin, not {self.bounds}, {self.margin}.")
        if len(set(self.tasks)) > 1 and set(self.tasks) != set(CLASSIFICATION):
            raise ValueError(f"cannot serve all of {', '.join(self.tasks)}: their targets differ in kind.")
        if self.relative and (self.higher_is_better or self.bounds[0] < 0):
            raise ValueError('"relative" is for an error: never negative, and better when lower.')
        for_shares = self.paired_method or self.allowance in ("agreeing_units", "rare_class_misses")
        if for_shares and not (self.higher_is_better and self.bounds == (0, 1)):
            raise ValueError('its "allowance" or "paired_method" is for a score that rises from 0 to 1.')
        if self.allowance == "overconfidence" and (self.relative or not self.needs_probabilities):
            raise ValueError('"overconfidence" is for a loss of probabilities whose drop is not relative.')
        return self

    @abstractmethod
    def build(self, y: Array, prediction: Array) -> Scorer:
        """The metric on one or more rows of finite predictions. May raise `UndefinedError`.

        `y` holds class positions or the regression target. `prediction` is the positive class's
        probability, one column a class, or the value.
        """

    def constant_error(self, class_shares: Array) -> float | None:
        """How far from perfect a model is that always answers `class_shares`, if that limits the margin."""
        return None

    @property
    def on_classes(self) -> bool:
        return self.tasks[0] in CLASSIFICATION

    @property
    def allows_for_flips(self) -> bool:
        return self.allowance == "flips" or (
            self.allowance == "any_unit" and bool(np.isfinite(self.bounds).all())
        )

    def for_task(self, task: Task) -> "Metric":
        """Itself, unless it must be told what kind of target it scores."""
        return self

    def margin_for(self, y: Array, weights: Array | None = None) -> float:
        """Where a class is rare, even a constant answer errs by less than the usual margin."""
        if not self.on_classes or not len(y):
            return self.margin
        sizes = np.bincount(y, weights)
        shares = sizes / sizes.sum()
        if (error := self.constant_error(shares[shares > 0])) is None:
            return self.margin
        return min(self.margin, float(f"{_SHARE_OF_CONSTANT * error:.2g}")) or self.margin

    def answers(self, fold: Fold, backend: str) -> Array:
        """What it judges of the backend's answers in one fold. May raise `UndefinedError`."""
        prediction = fold.predictions[backend]
        if not self.takes_labels or not _are_finite(prediction):
            return prediction
        if obstacle := fold.obstacle(backend):
            raise UndefinedError(obstacle)
        return as_certain(fold.decisions(backend), prediction)

    def unweighted_in(self, fold: Fold, y: Array, backend: str) -> Scorer:
        """Overridden by a metric that needs more of the fold than answers. `y` is that of its rows."""
        return self.scorer(y, self.answers(fold, backend))

    def scorer_in(self, fold: Fold, y: Array, backend: str) -> Scorer:
        """Under the fold's weights, threshold and costs. `y` covers all rows of the dataset."""
        if self.on_classes and not self.takes_labels and fold.rule(backend).source == "labels":
            raise UndefinedError(LABELS_ONLY)
        scorer, weights = self.unweighted_in(fold, picked(y, fold.rows), backend), fold.weights
        return scorer if weights is None else scorer.reweighted(divided(weights, weights.mean()))

    def scorer(self, y: Array, prediction: Array) -> Scorer:
        """Raises `UndefinedError` where these rows give the metric no value."""
        if not len(prediction):
            raise UndefinedError("there are no rows")
        if not _are_finite(prediction):
            raise UndefinedError("some predictions are missing or infinite")
        if self.needs_probabilities and not are_probabilities(prediction):
            raise UndefinedError("the predictions are scores, not probabilities from 0 to 1")
        return self.build(y, prediction)


def _are_finite(prediction: Array) -> bool:
    return all(by_block(lambda own: np.isfinite(own).all(), prediction))


def one_vs_rest(scorer: Callable[[Array, Array], Scorer], y: Array, prediction: Array) -> Scorer:
    """`scorer(is_positive, scores)` of two classes, or its mean over many. Every class needs a row."""
    counts = np.bincount(y, minlength=2 if prediction.ndim == 1 else prediction.shape[1])
    if not counts.all():
        one = np.count_nonzero(counts) == 1
        raise UndefinedError("the rows hold one class only" if one else "a class has no rows")
    if prediction.ndim == 1:
        return scorer(y == 1, prediction)
    return mean_over_classes(
        lambda label: scorer(y == label, prediction[:, label]), range(len(counts)), len(y)
    )
