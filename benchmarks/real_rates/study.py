"""One table's scenarios. The limit is the true drop, so each wrong verdict should come 2.5% of the time."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from sklearn.model_selection import KFold

from benchmarks.real_rates.populations import PAIRS, answers_of
from validation_assets import compare
from validation_assets.records.evidence import Fold
from validation_assets.records.hashing import stream
from validation_assets.records.verdict import Verdict, decide
from validation_assets.stats.gap import gap_interval, gap_verdict
from validation_assets.stats.metrics import METRICS
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.single import deciding_interval

SIZES = (300, 2000, 10_000)
CLEAR_GAIN, POWER_ROWS, _POWER_TRIALS = -0.08, 2000, 100
_CHANGED_SPREADS = (0.25, 1.0)
"""Two values differ beyond so many standard deviations of the target: the default, and a rarer change."""
_CROSS_VALIDATED_ROWS = 500


def designs_of(table):
    return {"series": ("blocks", "one stretch"), "groups": ("groups",)}.get(table.kind, ("rows",))


def scenarios(table, population):
    metrics = ("rmse", "mae") if population.y.dtype.kind == "f" else ("log_loss", "auc")
    for design, pair, rows in product(designs_of(table), PAIRS, SIZES):
        if table.kind == "series" and 2 * rows > len(population.y):
            continue
        # The second metric on one pair keeps the study short.
        for metric, (old, new) in product(metrics[: 1 + (pair == PAIRS[0])], (pair, pair[::-1])):
            yield {"design": design, "old": old, "new": new, "rows": rows, "metric": metric}


def fixed(table, population, trials, seed, design, old, new, rows, metric):
    """A PASS of the interval counts if the whole swap passes too. Prediction files cannot hold a series."""
    chosen, truth = METRICS[metric], true_drop(population, metric, old, new)
    samples = list(_samples(table, population, trials, seed, design, old, new, rows))
    drops = [gap_interval(chosen, sample) for sample in samples]

    def passes(sample, drop, limit):
        if gap_verdict(drop, sample.margin(chosen) if limit is None else limit) is not Verdict.PASS:
            return False
        return sample.periodic or swap_passes(sample, {"primary": metric, "max_quality_drop": limit})

    record = {
        "trials": trials,
        "truth": truth,
        "false_pass": np.mean([passes(*trial, truth) for trial in zip(samples, drops, strict=True)]),
        "false_fail": np.mean([gap_verdict(drop, truth) is Verdict.FAIL for drop in drops]),
    }
    if (table.kind, metric, rows) == ("skewed", "rmse", POWER_ROWS) and truth <= CLEAR_GAIN:
        tried = zip(samples[:_POWER_TRIALS], drops, strict=False)
        record["power"] = np.mean([passes(*trial, None) for trial in tried])
    return record


def clear_gain(table, population):
    """How often a gain of just 8% passes. The incumbent is the booster, blurred with other rows' answers."""
    booster = population.answers["booster"]
    others = stream(0, "blurred", table.name).permutation(booster)

    def blurred(share):
        return replace(population, answers={"old": booster + share * (others - booster), "new": booster})

    def excess(share):
        return true_drop(blurred(share), "rmse", "old", "new") - CLEAR_GAIN

    if excess(1) < 0:
        keys = {"design": "rows", "old": "old", "new": "new", "rows": POWER_ROWS, "metric": "rmse"}
        samples = _samples(
            table, blurred(brentq(excess, 0, 1)), _POWER_TRIALS, 0, "rows", "old", "new", POWER_ROWS
        )
        power = np.mean([swap_passes(sample, {}) for sample in samples])
        yield keys | {
            "old": "blurred",
            "new": "booster",
            "trials": _POWER_TRIALS,
            "truth": CLEAR_GAIN,
            "power": power,
        }


def disagreement(table, population, trials):
    for design, (old, new), rows, spreads in product(designs_of(table), PAIRS, SIZES[:2], _CHANGED_SPREADS):
        tolerance = spreads * population.y.std()
        truth = np.mean(np.abs(population.answers[old] - population.answers[new]) > tolerance)
        if truth and 2 * rows <= len(population.y):
            verdicts = [
                gap_verdict(sample.rate(np.abs(np.subtract(*sample.stacked[1:])) > tolerance, ""), truth)
                for sample in _samples(table, population, trials, 0, design, old, new, rows)
            ]
            keys = {"design": design, "old": old, "new": new, "rows": rows, "metric": "disagreement"}
            yield keys | _rates(verdicts, truth)


def floors(table, population, trials):
    """An absolute limit on one model's RMSE, set at its true value."""
    metric = METRICS["rmse"]
    for design, name, rows in product(designs_of(table), PAIRS[0], SIZES[:2]):
        if table.kind != "series" or 2 * rows <= len(population.y):
            truth = metric.scorer(population.y, population.answers[name]).linearised()[0]
            found = [
                deciding_interval(metric, sample)
                for sample in _samples(table, population, trials, 0, design, name, name, rows)
            ]
            verdicts = [decide(each.low, each.high, truth) for each in found]
            keys = {"design": design, "old": name, "new": name, "rows": rows, "metric": "rmse floor"}
            yield keys | _rates(verdicts, truth)


def cross_validated(table, trials):
    """A linear model and a tree under 3x2, refitted in every fold. The true drop is the mean over trials."""
    x, y, _ = table.load()
    rng, pair, samples = stream(0, "cross-validated", table.name), PAIRS[1], []
    while len(samples) < trials:
        drawn = rng.integers(len(y), size=_CROSS_VALIDATED_ROWS)
        splits = [
            split for seed in (0, 1) for split in KFold(3, shuffle=True, random_state=seed).split(drawn)
        ]
        if any(set(y[drawn[train]]) != set(y) for train, _ in splits):
            continue
        folds = []
        for number, (train, test) in enumerate(splits):
            fitted_on = x[drawn[train]], y[drawn[train]]
            answers = {name: answers_of(name, *fitted_on, x[drawn[test]]) for name in pair}
            folds.append(Fold(str(number), 0, test, len(train), answers))
        samples.append((y[drawn], folds))
    for old, new in (pair, pair[::-1]):
        drops = [
            gap_interval(METRICS["log_loss"], Pairing(*each, old, new, learners=True)) for each in samples
        ]
        truth = np.mean([drop.value for drop in drops])
        keys = {"design": "3x2", "old": old, "new": new, "rows": _CROSS_VALIDATED_ROWS, "metric": "log_loss"}
        yield keys | _rates([gap_verdict(drop, truth) for drop in drops], truth)


def true_drop(population, metric, old, new):
    chosen = METRICS[metric]
    before, after = (
        chosen.scorer(population.y, population.answers[name]).linearised()[0] for name in (old, new)
    )
    return (
        after / before - 1 if chosen.relative else (after - before) * (-1 if chosen.higher_is_better else 1)
    )


def swap_passes(sample, thresholds):
    tables = []
    for answers in sample.stacked[1:]:
        table = pd.DataFrame({"id": range(len(sample.y)), "y": sample.y})
        columns = ["prediction"] if answers.ndim == 1 else [f"p_{k}" for k in range(answers.shape[1])]
        table[columns] = answers.reshape(len(table), -1)
        tables.append(table if sample.groups is None else table.assign(group=sample.groups))
    task = "regression" if sample.y.dtype.kind == "f" else None
    return compare(*tables, thresholds=thresholds, task=task).verdict is Verdict.PASS


def _samples(table, population, trials, seed, design, old, new, rows):
    rng = stream(seed, table.name, design, old, new, rows)
    for _ in range(trials):
        drawn, groups = population.draw(design, rows, rng)
        order, answers = np.arange(len(drawn)), {name: population.answers[name][drawn] for name in (old, new)}
        sample = Pairing(population.y[drawn], [Fold("all", 0, order, 0, answers)], old, new, groups)
        yield sample.in_periods(order) if table.kind == "series" else sample


def _rates(verdicts, truth):
    shares = (verdicts.count(verdict) / len(verdicts) for verdict in (Verdict.PASS, Verdict.FAIL))
    return {"trials": len(verdicts), "truth": truth} | dict(
        zip(("false_pass", "false_fail"), shares, strict=True)
    )
