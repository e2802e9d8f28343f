"""Small generated cases, and prepare functions that misbehave in ways that no benchmark pipeline does."""

import os
import sys

import numpy as np
import pandas as pd

from benchmarks.planted_truth.direct import run_directly, screen
from validation_assets import prepare_table
from validation_assets.capabilities.truth.generated import Generated
from validation_assets.case.translate import build_case

TABLE = {
    "shape": "table",
    "rows": 1500,
    "features": {"tenure": {}, "plan": {"categories": ["a", "b", "c"]}},
    "irrelevant": 2,
    "outcome": {"effects": [{"linear": "tenure", "weight": 2}, {"category": "plan", "weights": {"a": 2.5}}]},
}
EVENTS = {
    "shape": "events",
    "rows": 800,
    "events": {"orders": {"amount": {"mean": 50, "sd": 10, "decimals": 2}}},
    "label_from": "orders",
    "outcome": {"effects": [{"linear": "orders_count_30d"}, {"linear": "orders_amount_sum_90d"}]},
}
LEDGER = {"shape": "ledger", "rows": 60, "totals": {"retail": [1000.5, 1200], "public": [300, 410.25]}}
PANEL = TABLE | {"shape": "panel", "rows": 200}
DEGENERATE = TABLE | {"outcome": {"rate": 0}}


def planted(settings, seed=0):
    return Generated(generate=settings).generate.plant(seed)


def case_of(generate, prepare=None, checks=(), data=None, **settings):
    path = prepare and f"{prepare.__module__}:{prepare.__name__}"
    usual = {"name": "case", "backends": ["linear"], "default_checks": False, "checks": list(checks)}
    source = {"generate": generate, "prepare": path} | (data or {})
    return build_case(usual | {"data": source, "split": {} if data else {"cv": "2x1"}} | settings)


def screened(case):
    """The findings before any fit, by check."""
    return by_check(screen(case)[-1].findings)


def fitted(case):
    return by_check(run_directly(case).findings)


def by_check(findings):
    return {name: [each for each in findings if each.check == name] for name in (f.check for f in findings)}


def verdicts(findings):
    return {str(finding.verdict) for finding in findings}


def crashes(tables, task):
    raise KeyError("signup_date")


def exits(tables, task):
    sys.exit(0)


def is_cancelled(tables, task):
    raise GeneratorExit


def moves_house(tables, task):
    os.chdir("..")
    return prepare_table(tables, task)


def prints(tables, task):
    print("joining")
    return prepare_table(tables, task)


def mutates(tables, task):
    tables[task.entities]["extra"] = 1
    return prepare_table(tables, task)


def returns_nothing(tables, task):
    prepare_table(tables, task)


def no_target(tables, task):
    return prepare_table(tables, task).drop(columns=task.target)


def only_the_target(tables, task):
    return prepare_table(tables, task)[[task.key, task.target]]


def gaps_in_the_target(tables, task):
    table = prepare_table(tables, task)
    return table.assign(**{task.target: table[task.target].where(table.index > 3)})


def column_twice(tables, task):
    table = prepare_table(tables, task)
    return pd.concat([table, table.iloc[:, 1]], axis=1)


def shuffled_without_keys(tables, task):
    return without_keys(tables, task).sample(frac=1, random_state=0)


def no_rows(tables, task):
    return prepare_table(tables, task).head(0)


def one_lost_one_repeated(tables, task):
    table = prepare_table(tables, task)
    return pd.concat([table.iloc[1:], table.tail(1)])


def without_keys(tables, task):
    return prepare_table(tables, task).drop(columns=task.row_key)


def key_in_the_index(tables, task):
    return prepare_table(tables, task).set_index(task.row_key).iloc[::-1]


def truth_values(tables, task):
    return prepare_table(tables, task).astype({task.target: bool})


def yes_and_no(tables, task):
    table = prepare_table(tables, task)
    return table.assign(**{task.target: table[task.target].map({0: "no", 1: "yes"})})


def yes_and_no_without_keys(tables, task):
    return yes_and_no(tables, task).drop(columns=task.row_key)


def binned_and_clipped(tables, task):
    table = prepare_table(tables, task)
    spent, count = table.pop("orders_amount_sum_90d"), table.pop("orders_count_30d")
    return table.assign(spent=pd.qcut(spent, 10, duplicates="drop").astype(str), count=count.clip(upper=4))


def one_order_a_day(tables, task):
    return prepare_table(tables | {"orders": tables["orders"].drop_duplicates([task.key, "date"])}, task)


def as_of_the_last_cutoff(tables, task):
    table = prepare_table(tables, task)
    return table.assign(paid=table.groupby(task.key)["payments_amount_sum_30d"].transform("last"))


def mean_of_all_snapshots(tables, task):
    """Scaled too, so that the rows of all entities move."""
    table = prepare_table(tables, task)
    usual = table.groupby(task.key)["tenure"].transform("mean")
    return table.assign(usual=usual / usual.std())


def mean_of_earlier_snapshots(tables, task):
    table = prepare_table(tables, task)
    usual = table.groupby(task.key)["tenure"].cumsum() / (table.groupby(task.key).cumcount() + 1)
    return table.assign(usual=usual / usual.std(), band=pd.qcut(usual, 5, labels=list("vwxyz")))


def without_lookups(tables, task):
    return prepare_table(tables, task.model_copy(update={"lookups": ()}))


def single_precision(tables, task):
    table = prepare_table(tables, task)
    return table.astype(dict.fromkeys(table.select_dtypes("number"), "float32"))


def transformed(tables, task):
    table = prepare_table(tables, task)
    tenure = table.pop("tenure")
    return table.assign(
        band=pd.qcut(tenure, 5, labels=list("vwxyz")), squared=tenure**2, steep=np.exp(tenure)
    )


def unseeded(tables, task):
    table = prepare_table(tables, task)
    return table.assign(jitter=np.random.default_rng().random(len(table)))


def includes_the_cutoff_day(tables, task):
    table = prepare_table(tables, task)
    entities = tables[task.entities]
    later = entities.assign(cutoff=entities["cutoff"] + pd.Timedelta(days=1))
    features = prepare_table(tables | {task.entities: later}, task)
    return features.assign(cutoff=table["cutoff"], **{task.target: table[task.target]})


def label_in_the_noise(tables, task):
    table = prepare_table(tables, task)
    return table.assign(noise_1=table["noise_1"] + 0.9 * table[task.target], tenure=0.0)
