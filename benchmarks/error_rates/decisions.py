"""Weights, thresholds other than 0.5, costs and forecasts: the drop in each metric, and a floor on it.

python -m benchmarks.error_rates.decisions [WORLD... | --refitted] [--csv FILE] [--seconds S]
The file gains each setting as it ends, and a second run goes on from there.
"""

import argparse
import sys
import time
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import logit
from threadpoolctl import threadpool_limits

from benchmarks.error_rates.fairness import REFITTED
from benchmarks.error_rates.fixed import population
from benchmarks.error_rates.study import MOST_WRONG
from validation_assets.records.decision import DecisionRule, Stakes
from validation_assets.records.evidence import Fold
from validation_assets.records.hashing import stream
from validation_assets.records.verdict import decide
from validation_assets.stats.gap import gap_interval
from validation_assets.stats.metrics import metric_named
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.single import deciding_interval

OF_DECISIONS = [
    "accuracy",
    "f1",
    "precision",
    "recall",
    "specificity",
    "balanced_accuracy",
    "mcc",
    "expected_cost",
]
OF_SCORES = ["log_loss", "auc", "average_precision", "brier", "ece", "ks", "lift@0.1"]
OF_FORECASTS = ["rmse", "mae", "r2", "mape", "wape", "rmsle", "poisson_deviance", "tweedie_deviance@1.5"]
OF_FORECASTS += ["pinball@0.9", "interval_coverage", "interval_score@0.9"]
OWN = "benchmarks.error_rates.decisions:root_mean_error"
WORLDS = {
    "balanced": OF_DECISIONS + OF_SCORES,
    "rare": OF_DECISIONS + OF_SCORES,
    "multiclass": OF_DECISIONS,
    "demand": OF_FORECASTS,
}
RESAMPLED = {"balanced": "recall_at_precision@0.8", "demand": OWN}
DESIGNS = [(200, False, "none"), (1000, True, "none"), (2000, False, "heavy"), (600, True, "heavy")]
INTERVALS = {"drop": gap_interval, "floor": deciding_interval}
THRESHOLDS = {"balanced": (0.3, 0.35), "rare": (0.1, 0.1)}
WEIGHT_SPREADS = {"none": 0.0, "heavy": 1.5}
"""Of the weights' logarithm. Heavy ones leave a tenth of the rows' worth; 1% hold a fifth of the weight."""


def root_mean_error(y, prediction, sample_weight=None):
    """Stands for a user's own function."""
    return np.average(np.abs(y - prediction) ** 0.5, weights=sample_weight) ** 2


@dataclass(frozen=True)
class Setting:
    world: str
    rows: int
    grouped: bool
    weights: str


@cache
def everyone(world, grouped, weights):
    """The whole population as one pairing. A row's weight follows the incumbent's answer a little."""
    base = population("regression" if world == "demand" else world, grouped)
    rng, rows = stream(0, "stakes", world, grouped), len(base.y)
    y, answers, intervals, costs = base.y, {"old": base.incumbent, "new": base.candidate}, {}, None
    if world == "demand":
        y, answers = 20 * np.exp(y / 5), {name: 20 * np.exp(own / 5) for name, own in answers.items()}
        intervals = {name: np.outer(own, [0.67, 1.5]) for name, own in answers.items()}
        lead = np.log(answers["old"])
    elif world == "multiclass":
        costs, lead = np.array([[0, 1, 2], [3, 0, 1], [8, 4, 0]])[y], logit(answers["old"][:, 0])
    else:
        amount = rng.lognormal(1 if world == "balanced" else 2, 0.6, rows)
        costs, lead = np.column_stack([amount * y, 1 - y]), logit(answers["old"])
    noise = 0.3 * (lead - lead.mean()) / lead.std() + np.sqrt(0.91) * rng.normal(size=rows)
    row_weights = np.exp(WEIGHT_SPREADS[weights] * noise) if WEIGHT_SPREADS[weights] else None
    rules = {
        name: DecisionRule(cut, "set") for name, cut in zip(answers, THRESHOLDS.get(world, ()), strict=False)
    }
    fold = Fold("all", 0, np.arange(rows), 0, answers, rules, Stakes(row_weights, costs), intervals)
    return replace(base, y=np.arange(rows)), y, fold


def sample(setting, rng):
    numbered, y, whole = everyone(setting.world, setting.grouped, setting.weights)
    drawn = numbered.sample(setting.rows, rng)
    taken = drawn.y
    fold = replace(
        whole.take(taken),
        rows=np.arange(len(taken)),
        stakes=Stakes(*(None if part is None else part[taken] for part in vars(whole.stakes).values())),
        intervals={name: ends[taken] for name, ends in whole.intervals.items()},
    )
    return Pairing(y[taken], [fold], "old", "new", drawn.groups)


@cache
def truths(world, grouped, weights, name):
    """The true drop, and the candidate's true value."""
    _, y, whole = everyone(world, grouped, weights)
    metric = metric_of(world, name)
    scorers = [metric.scorer_in(whole, y, side) for side in ("old", "new")]
    old, new = (
        np.abs(each.gaps).sum() / len(y) if name == "ece" else each.linearised()[0] for each in scorers
    )
    return new / old - 1 if metric.relative else old - new if metric.higher_is_better else new - old, new


def metric_of(world, name):
    return metric_named(name).for_task(
        {"demand": "regression", "multiclass": "multiclass"}.get(world, "binary")
    )


def measure_decisions(setting, names, trials, seed=0, only=None):
    """Two records a metric. Each limit is the truth, so each wrong verdict should come 2.5% of the time."""
    rng, metrics = stream(seed, "trials", setting), {name: metric_of(setting.world, name) for name in names}
    found = {key: [] for key in only or product(names, INTERVALS)}
    for _ in range(trials):
        pairing = sample(setting, rng)
        for (name, check), estimates in found.items():
            estimates.append(INTERVALS[check](metrics[name], pairing))
    records = []
    for (name, check), estimates in found.items():
        truth = truths(setting.world, setting.grouped, setting.weights, name)[check == "floor"]
        at_least = check == "floor" and metrics[name].higher_is_better
        records.append(vars(setting) | {"metric": name, "check": check} | _tally(estimates, truth, at_least))
    return records


def measure_refitted(scenario, trials):
    """Under cross-validation. The truth is the learners' expected figure: the mean of the trials."""
    rng, found = stream(1, "refitted", scenario), {key: [] for key in product(OF_DECISIONS, INTERVALS)}
    for pairing, _ in (scenario.cross_validated(rng) for _ in range(trials)):
        for (name, check), estimates in found.items():
            estimates.append(INTERVALS[check](metric_named(name), pairing))
    for (name, check), estimates in found.items():
        truth = np.mean([each.value for each in estimates if each.value is not None])
        at_least = check == "floor" and metric_named(name).higher_is_better
        about = {"world": "refitted", "weights": "none", "metric": name, "check": check}
        yield vars(scenario) | about | _tally(estimates, truth, at_least)


def _tally(estimates, truth, at_least):
    bounded = [(each.value, each.low, each.high) for each in estimates if each.low is not None]
    value, low, high = np.array(bounded).T
    error = value.std(ddof=1)

    def share(verdict, limit):
        return np.mean(
            [
                decide(each.low, each.high, limit, at_least=at_least) == verdict
                and not (each.reason and verdict == "PASS")
                for each in estimates
            ]
        )

    return {
        "trials": len(estimates),
        "false_pass": share("PASS", truth),
        "false_fail": share("FAIL", truth),
        "coverage": np.mean((low <= truth) & (truth <= high)),
        "power": share("PASS", truth + 2.8 * error * (-1 if at_least else 1)),
        "width": np.mean(high - low) / (3.92 * error),
        "too_few": np.mean([bool(each.reason) for each in estimates]),
    }


def misses(record):
    return max(record["false_pass"], record["false_fail"]) > MOST_WRONG


def tasks(world):
    yield from ((Setting(world, *design), WORLDS[world], 400) for design in DESIGNS)
    if world in RESAMPLED:
        yield from ((Setting(world, *design), [RESAMPLED[world]], 200) for design in DESIGNS[::3])


def run(setting, names, trials):
    """A check that misses is run again on four times as many new trials, and that result stands."""
    records = {(each["metric"], each["check"]): each for each in measure_decisions(setting, names, trials)}
    if doubtful := [key for key, record in records.items() if misses(record)]:
        again = measure_decisions(setting, names, 4 * trials, seed=1, only=doubtful)
        records |= dict(zip(doubtful, again, strict=True))
    return list(records.values())


def study(worlds, csv, seconds):
    """The saved records, and those of the settings that begin within so many CPU seconds."""
    records = pd.read_csv(csv).to_dict("records") if csv and csv.exists() else []
    start = time.process_time()
    for setting, names, trials in (task for world in worlds for task in tasks(world)):
        wanted = vars(setting) | {"metric": names[0]}
        if any(wanted.items() <= record.items() for record in records):
            continue
        if time.process_time() - start > seconds:
            print(f"UNFINISHED: out of time before {setting}. Run it again with the same --csv.")
            break
        records += run(setting, names, trials)
        if csv:
            pd.DataFrame(records).to_csv(csv, index=False)
        print(f"{time.process_time() - start:.0f} s: {setting}", file=sys.stderr, flush=True)
    return pd.DataFrame([record for record in records if record["world"] in worlds])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("worlds", nargs="*", default=list(WORLDS))
    parser.add_argument("--csv", type=Path, help="keep every scenario's figures in this file")
    parser.add_argument("--seconds", type=float, default=np.inf, help="begin no setting after this CPU time")
    parser.add_argument("--refitted", action="store_true", help="learners under cross-validation instead")
    options = parser.parse_args()
    with threadpool_limits(1):
        if options.refitted:
            table = pd.DataFrame(record for each in REFITTED for record in measure_refitted(each, 400))
        else:
            table = study(options.worlds, options.csv, options.seconds)
    figures = {
        "metric": "size",
        "false_pass": "max",
        "false_fail": "max",
        "power": "median",
        "width": "median",
    }
    print(table.groupby(["world", "check", "weights"]).agg(figures).round(3).to_string())
    missed = table[table.apply(misses, axis=1)]
    print(f"{len(missed)} of {len(table)} miss 4%\n{missed.round(3).to_string(index=False)}")


if __name__ == "__main__":
    main()
