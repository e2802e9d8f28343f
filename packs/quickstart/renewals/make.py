"""Writes the synthetic reference and log that lie beside this file."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

WEEKS, ROWS_A_DAY, FIRST_BROKEN_WEEK = 12, 28, 8
random = np.random.default_rng(0)


def churn_risk(rows: pd.DataFrame) -> pd.Series:
    return expit(
        (45 - rows["age"]) / 12 - 1.2 * np.log(rows["income"] / 40) + (rows["plan"] == "basic") - 0.8
    )


def customers(count: int) -> pd.DataFrame:
    rows = pd.DataFrame(
        {
            "age": random.integers(18, 75, count),
            "income": random.lognormal(3.7, 0.5, count).round().astype(int),
            "plan": random.choice(["basic", "plus", "pro"], count, p=[0.5, 0.3, 0.2]),
        }
    )
    return rows.assign(churned=(random.random(count) < churn_risk(rows)).astype(int))


if __name__ == "__main__":
    reference, log = customers(1200), customers(WEEKS * 7 * ROWS_A_DAY)
    days = np.arange(len(log)) // ROWS_A_DAY
    log["at"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D")
    log.loc[days >= 7 * FIRST_BROKEN_WEEK, "income"] *= 1000
    for name, rows in (("reference", reference), ("log", log)):
        scored = rows.assign(score=churn_risk(rows).clip(0.001, 0.999).round(3))
        scored.to_csv(Path(__file__).with_name(f"{name}.csv"), index=False)
