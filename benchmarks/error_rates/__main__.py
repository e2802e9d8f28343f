"""python -m benchmarks.error_rates [--only PART] [--csv FILE]: over 10 CPU-minutes."""

import argparse
import sys
from itertools import product

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.error_rates.fixed import WORLDS
from benchmarks.error_rates.learners import BOOSTERS, LEARNERS, MEMORY
from benchmarks.error_rates.study import Scenario, measure, misses
from validation_assets.stats.metrics import METRICS, metrics_for

DESIGNS = [
    ("balanced", 50, False, "5x2"),
    ("balanced", 200, False, "10x1"),
    ("balanced", 600, False, "3x2"),
    ("balanced", 600, True, "5x1"),
    ("rare", 2000, False, "3x2"),
    ("regression", 200, True, "3x2"),
    ("regression", 2000, False, "5x1"),
]


def fixed():
    for world, grouped, rows in product(WORLDS, (False, True), (50, 100, 200, 1000, 5000, 20000)):
        usual = [name for name in metrics_for(WORLDS[world]) if not METRICS[name].optional]
        metrics = ["ece", "smooth_calibration", "f1", "accuracy"] if world == "calibrated" else usual
        yield Scenario(world, rows, grouped), metrics, 1000


def bootstrap():
    for grouped, rows in product((False, True), (50, 200)):
        yield Scenario("balanced", rows, grouped, "bootstrap"), ["log_loss", "auc", "accuracy", "f1"], 1000
        yield Scenario("regression", rows, grouped, "bootstrap"), ["rmse"], 1000
    yield Scenario("rare", 500, False, "bootstrap"), ["log_loss", "auc", "average_precision"], 1000


def learners():
    for models, (world, rows, grouped, scheme) in product(LEARNERS, DESIGNS):
        metrics = ["rmse", "mae", "r2"] if world == "regression" else ["log_loss", "auc", "accuracy", "brier"]
        yield Scenario(world, rows, grouped, models, scheme), metrics, 300
    for models in ("two linear", "linear, tree"):
        yield Scenario("regression", 20000, False, models, "3x1"), ["rmse", "mae", "r2"], 300


def boosters():
    for models in BOOSTERS:
        yield Scenario("balanced", 600, False, models, "3x1"), ["log_loss", "auc", "accuracy", "brier"], 300


def time():
    for memory in MEMORY:
        yield Scenario("balanced", 2000, False, "linear, tree", memory), ["log_loss", "auc"], 300
        yield Scenario("regression", 2000, False, "lost feature", memory), ["rmse", "mae"], 300
        yield Scenario("balanced", 2000, False, "fixed", memory), ["log_loss", "auc", "accuracy", "f1"], 1000
        yield Scenario("regression", 2000, False, "fixed", memory), ["rmse", "mae", "r2"], 1000


def run(scenario, metrics, trials):
    """A metric that misses is run again on four times as many new trials, and that result stands."""
    records = measure(
        scenario, metrics, trials, shortcuts=scenario.models in LEARNERS and scenario.scheme not in MEMORY
    )
    if doubtful := [record["metric"] for record in records if misses(record)]:
        again = {record["metric"]: record for record in measure(scenario, doubtful, 4 * trials, seed=1)}
        records = [record | again.get(record["metric"], {}) for record in records]
    print(scenario, file=sys.stderr, flush=True)
    return records


def summary(table, by):
    figures = table.groupby(by, sort=False).agg(
        scenarios=("metric", "size"),
        worst_false_pass=("false_pass", "max"),
        worst_false_fail=("false_fail", "max"),
        worst_coverage=("coverage", "min"),
        median_power=("power", "median"),
        median_width=("width", "median"),
        worst_width=("width", "max"),
        too_few=("too_few", "mean"),
    )
    return figures.round(3).to_string()


def main():
    parts = {part.__name__: part for part in (fixed, bootstrap, learners, boosters, time)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=list(parts))
    parser.add_argument("--csv", help="write every scenario's figures to this file")
    options = parser.parse_args()
    tables = []
    for name in [options.only] if options.only else parts:
        with threadpool_limits(1):
            table = pd.DataFrame([record for task in parts[name]() for record in run(*task)])
        tables.append(table)
        by = {"learners": "models", "boosters": "models", "time": ["scheme", "models"]}.get(name, "rows")
        print(f"\n{name}\n{summary(table, by)}")
        if name == "fixed":
            print(f"\nfixed, from 1,000 rows\n{summary(table[table.rows >= 1000], 'metric')}")
        if name == "learners":
            compared = table.dropna().filter(regex="coverage|width")
            print(f"\nagainst two shortcuts\n{compared.agg(['min', 'median', 'max']).round(3).T.to_string()}")
        missed = table[table.apply(misses, axis=1)]
        print(f"\n{len(missed)} of {len(table)} miss 4% or 93%")
        if len(missed):
            print(missed.round(3).to_string(index=False))
    if options.csv:
        pd.concat(tables).round(4).to_csv(options.csv, index=False)


if __name__ == "__main__":
    main()
