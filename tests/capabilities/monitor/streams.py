"""A small world whose truth is known, and a model that knows it."""

import numpy as np
import pandas as pd
from scipy.special import expit

from validation_assets import monitor

START = pd.Timestamp("2024-01-01")


def true_score(rows):
    return expit(
        (rows["age"] - 45) / 12 - np.log(rows["income"] / 40_000) * 1.2 + (rows["plan"] == "basic") - 0.8
    )


def people(count, seed=0):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "age": random.integers(18, 75, count),
            "income": random.lognormal(10.6, 0.5, count).round(),
            "plan": random.choice(["basic", "plus", "pro"], count, p=[0.5, 0.3, 0.2]),
            "visits": np.where(random.random(count) < 0.05, np.nan, random.gamma(2, 3, count).round(1)),
        }
    )
    rows["score"] = true_score(rows)
    return rows.assign(churned=(random.random(count) < rows["score"]).astype(float))


def log(days=12, rows=500, seed=1):
    table = people(days * rows, seed)
    return table.assign(at=START + pd.to_timedelta(np.arange(len(table)) // rows, "D"))


def since(table, day):
    return table["at"] >= START + pd.Timedelta(days=day)


def date(day):
    return str((START + pd.Timedelta(days=day)).date())


def flipped(table, chosen, share=0.3):
    flips = chosen & (np.random.default_rng(7).random(len(table)) < share)
    return table.assign(churned=table["churned"].where(~flips, 1 - table["churned"]))


def watch(out, production, reference=None, **more):
    reference = people(5000) if reference is None else reference
    given = {"target": "churned", "prediction": "score", "time": "at", "period": "day"} | more
    return monitor(reference, production, out=out, **given)


def found(result, check):
    return next(finding for finding in result.findings if finding.check == check)
