"""Two fixed models. Trials draw units from a finite population, so the true drop is known exactly."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit, softmax

from validation_assets.records.evidence import Fold
from validation_assets.records.hashing import stream
from validation_assets.stats.calibration import CalibrationError
from validation_assets.stats.metrics import METRICS
from validation_assets.stats.pairing import Pairing

POPULATION = 400_000
WORLDS = {
    "balanced": "binary",
    "rare": "binary",
    "calibrated": "binary",
    "multiclass": "multiclass",
    "regression": "regression",
    "scores": "generation",
}


@dataclass(frozen=True)
class Population:
    y: np.ndarray
    incumbent: np.ndarray
    candidate: np.ndarray
    sizes: np.ndarray
    starts: np.ndarray

    def sample(self, rows, rng):
        drawn = rng.integers(len(self.sizes), size=round(rows * len(self.sizes) / len(self.y)))
        sizes = self.sizes[drawn]
        groups = np.arange(len(drawn)).repeat(sizes)
        positions = np.arange(len(groups))
        taken = (self.starts[drawn] - (np.cumsum(sizes) - sizes))[groups] + positions
        fold = Fold("all", 0, positions, 0, {"old": self.incumbent[taken], "new": self.candidate[taken]})
        return Pairing(self.y[taken], [fold], "old", "new", groups if len(self.sizes) < len(self.y) else None)

    def true_drop(self, name):
        metric = METRICS[name]
        scorers = [metric.scorer(self.y, side) for side in (self.incumbent, self.candidate)]
        # A population has no noise to take out of its calibration error.
        old, new = (
            np.abs(each.gaps).sum() / len(self.y)
            if isinstance(each, CalibrationError)
            else each.linearised()[0]
            for each in scorers
        )
        return new / old - 1 if metric.relative else old - new if metric.higher_is_better else new - old


@cache
def population(world, grouped):
    """Groups hold 1 to 9 rows, and share half of the variance of the signal and of each model's error."""
    rng = stream(0, "population", world, grouped)
    sizes = rng.integers(1, 10, POPULATION // 5) if grouped else np.ones(POPULATION, dtype=int)
    rows = sizes.sum()

    def noise(*shape):
        shared = rng.normal(size=(len(sizes), *shape)).repeat(sizes, axis=0)
        return (shared + rng.normal(size=(rows, *shape))) / np.sqrt(2)

    if world == "regression":
        signal = 2 * noise()
        y = signal + noise() * np.exp(0.4 * noise())
        old, new = signal + 0.4 * noise(), signal + 0.5 * noise()
    elif world == "multiclass":
        logit = 1.3 * noise(3) + [0.8, 0, -0.8]
        y = (logit + rng.gumbel(size=logit.shape)).argmax(axis=1)
        old, new = (softmax(logit + spread * noise(3), axis=1) for spread in (0.3, 0.55))
    elif world == "scores":
        ease, y = 1.5 + noise(), np.zeros(rows)
        old, new = (rng.binomial(4, expit(ease + 0.7 * noise() - harm)) / 4 for harm in (0, 0.3))
    else:
        logit = 1.6 * noise() - (3.95 if world == "rare" else 0)
        y = (rng.random(rows) < expit(logit)).astype(int)
        old, new = expit(logit + 0.4 * noise()), expit(logit + 0.7 * noise() + 0.1)
        if world == "calibrated":  # The hard case for ECE: no error at all against a small one in every bin.
            old, new = expit(logit), expit(logit + 0.15)
    return Population(y, old, new, sizes, np.cumsum(sizes) - sizes)
