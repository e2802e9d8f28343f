"""python -m benchmarks.real_rates [--half tuning] [--kinds A,B] [--trials N] [--cache DIR] [--csv FILE]"""

import argparse
import sys
import warnings
from pathlib import Path

import joblib
import pandas as pd
from scipy.stats import binom
from threadpoolctl import threadpool_limits

from benchmarks.real_rates import attempts, study
from benchmarks.real_rates.populations import TablePopulation
from benchmarks.real_rates.tables import HALVES

MOST_FALSE_PASSES = 0.05


def population_of(table, cache):
    if cache is None:
        return TablePopulation.of(table)
    if not (path := cache / f"{table.name.replace('/', '.')}.joblib").exists():
        cache.mkdir(parents=True, exist_ok=True)
        joblib.dump(TablePopulation.of(table), path)
    return joblib.load(path)


def records_of(table, population, trials):
    for scenario in study.scenarios(table, population):
        yield scenario | study.fixed(table, population, trials, 0, **scenario)
    if population.y.dtype.kind == "f":
        yield from study.floors(table, population, trials)
    if table.kind == "skewed":
        yield from study.clear_gain(table, population)
    if table.kind == "series":
        yield from study.disagreement(table, population, trials)
    if table.kind == "classes":
        yield from study.cross_validated(table, trials)
    if study.designs_of(table) == ("rows",):
        yield from attempts.repeated(table, population, trials // 2)


def report(table):
    # Beyond simulation error: a true rate of 5% would give as many in fewer than one study in a hundred.
    passes = (table.false_pass * table.trials).round()
    table = table.assign(missed=binom.sf(passes - 1, table.trials, MOST_FALSE_PASSES) < 0.01)
    part = table.kind.where(table.design.isin(["rows", "groups"]), table.design)
    part = part.mask(table.metric == "disagreement", "disagreement, " + table.design)
    part = part.mask((table.metric == "rmse floor") & (table.design != "one stretch"), "rmse floor")
    apart = table.design.isin(["one stretch", *attempts.SETTINGS])
    for by in (part, table.design.where(apart, "all others")):
        figures = table.groupby(by.rename("scenarios of"), sort=False).agg(
            scenarios=("false_pass", "count"),
            mean_false_pass=("false_pass", "mean"),
            worst_false_pass=("false_pass", "max"),
            missed=("missed", "sum"),
            mean_false_fail=("false_fail", "mean"),
            worst_false_fail=("false_fail", "max"),
        )
        print(figures.round(3).to_string(), end="\n\n")
    shown = ["table", "design", "old", "new", "rows", "metric", "truth", "trials"]
    missed = table[table.missed & ~table.design.isin(["one stretch", "no attempts"])]
    print(missed[[*shown, "false_pass"]].round(3).to_string(index=False), end="\n\n")
    if "power" in table:
        print(table.dropna(subset="power")[[*shown, "power"]].round(3).to_string(index=False))
        print(f"A clear gain on a skewed target passes {table.power.mean():.0%} of the time.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=list(HALVES), default="held-out")
    parser.add_argument("--kinds", help="only tables of these kinds, such as skewed,series")
    parser.add_argument("--trials", type=int, default=400)
    parser.add_argument("--cache", type=Path, help="keep the learners' answers in this folder")
    parser.add_argument("--csv", type=Path, help="keep every scenario's figures here, and resume from them")
    options = parser.parse_args()
    records = pd.read_csv(options.csv).to_dict("records") if options.csv and options.csv.exists() else []
    done = {record["table"] for record in records}
    warnings.simplefilter("ignore")
    for table in HALVES[options.half]:
        if table.name not in done and (not options.kinds or table.kind in options.kinds.split(",")):
            with threadpool_limits(1):
                found = records_of(table, population_of(table, options.cache), options.trials)
                records += [{"table": table.name, "kind": table.kind} | record for record in found]
            print(table.name, file=sys.stderr, flush=True)
            if options.csv:
                pd.DataFrame(records).round(5).to_csv(options.csv, index=False)
    report(pd.DataFrame(records))


if __name__ == "__main__":
    main()
