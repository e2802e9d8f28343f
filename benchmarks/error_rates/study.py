"""Runs one scenario's trials through the swap's own interval and verdict, and tallies them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from benchmarks.error_rates.fixed import population
from benchmarks.error_rates.learners import MEMORY, cross_validate, later_period, walk_forward
from validation_assets.records.hashing import stream
from validation_assets.records.verdict import Verdict
from validation_assets.stats.gap import gap_interval, gap_verdict
from validation_assets.stats.metrics import METRICS

MOST_WRONG, LEAST_COVERAGE = 0.04, 0.93


@dataclass(frozen=True)
class Scenario:
    world: str
    rows: int
    grouped: bool = False
    models: str = "fixed"
    """`fixed`, `bootstrap` (fixed models by the method of `paired_interval`), or a pair of learners."""
    scheme: str = ""
    """`KxR` for learners, or a key of `MEMORY` for a split by time."""

    def trials(self, count, seed):
        rng = stream(seed, "trials", self)
        for _ in range(count):
            if self.scheme in MEMORY and self.models == "fixed":
                yield later_period(self.world, self.rows, self.scheme, rng)
            elif self.scheme in MEMORY:
                yield walk_forward(self.models, self.world, self.rows, self.scheme, rng)
            elif self.scheme:
                yield cross_validate(self.models, self.world, self.rows, self.grouped, self.scheme, rng)
            else:
                yield population(self.world, self.grouped).sample(self.rows, rng)


def measure(scenario, metrics, trials, seed=0, shortcuts=False):
    """One record a metric. The limit is the true drop, so each wrong verdict should come 2.5% of the time."""
    resamples = 256 if scenario.models == "bootstrap" else 0
    gaps = {name: [] for name in metrics}
    rivals = {name: [] for name in metrics}
    for trial, pairing in enumerate(scenario.trials(trials, seed)):
        for name in metrics:
            gaps[name].append(gap_interval(METRICS[name], pairing, resamples=resamples, seed=trial))
        if shortcuts:
            rivals[metrics[0]].append(_shortcuts(METRICS[metrics[0]], pairing))
    return [
        vars(scenario) | {"metric": name} | _tally(scenario, name, gaps[name], rivals[name])
        for name in metrics
    ]


def misses(record):
    return max(record["false_pass"], record["false_fail"]) > MOST_WRONG or record["coverage"] < LEAST_COVERAGE


def _tally(scenario, name, gaps, rivals):
    bounded = np.array([(gap.value, gap.low, gap.high) for gap in gaps if gap.low is not None])
    value, low, high = bounded.T
    # A cross-validated drop is unbiased for the learners' expected drop, so its mean is the truth.
    truth = value.mean() if scenario.scheme else population(scenario.world, scenario.grouped).true_drop(name)
    error = value.std(ddof=1)

    def share(verdict, limit):
        return np.mean([gap_verdict(gap, limit) is verdict for gap in gaps])

    record = {
        "trials": len(gaps),
        "false_pass": share(Verdict.PASS, truth),
        "false_fail": share(Verdict.FAIL, truth),
        "coverage": np.mean((low <= truth) & (truth <= high)),
        # An oracle that knew the true standard error would pass 80% of the time at this limit.
        "power": share(Verdict.PASS, truth + 2.8 * error),
        "width": np.mean(high - low) / (3.92 * error),
        "too_few": np.mean([bool(gap.reason) for gap in gaps]),
    }
    for rival in rivals[0] if rivals else ():
        low, high = np.array([trial[rival] for trial in rivals], dtype=float).T
        record[f"{rival}_coverage"] = np.mean((low <= truth) & (truth <= high))
        record[f"{rival}_width"] = np.nanmean(high - low) / (3.92 * error)
    return record


def _shortcuts(metric, pairing):
    """What two other methods give: an interval that ignores retraining, and Nadeau and Bengio's own."""
    as_fitted = gap_interval(metric, replace(pairing, learners=False))
    drops = np.array([gap_interval(metric, replace(pairing, folds=[fold])).value for fold in pairing.folds])
    first, count = pairing.folds[0], len(drops)
    reach = stdtrit(count - 1, 0.975) * np.sqrt(
        (1 / count + len(first.rows) / first.train_size) * drops.var(ddof=1)
    )
    return {
        "as_fitted": (as_fitted.low, as_fitted.high),
        "nadeau_bengio": (drops.mean() - reach, drops.mean() + reach),
    }
