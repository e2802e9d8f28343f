"""python -m benchmarks.error_rates.changes: limits on disagreement under cross-validation."""

from itertools import product

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.error_rates.learners import LEARNERS
from benchmarks.error_rates.study import Scenario
from validation_assets.stats.gap import gap_verdict

DESIGNS = [
    ("balanced", 600, False, "3x2"),
    ("balanced", 300, False, "10x1"),
    ("balanced", 900, True, "3x1"),
    ("regression", 1000, False, "5x1"),
]
_TOLERANCES = {"two linear": 0.15, "two penalties": 0.025}
"""Values differ beyond 0.5, or beyond these for learners that are seldom so far apart."""


def measure_changes(scenario, trials):
    """The limit is the learners' expected share of changed answers: the mean over the trials."""
    rates = []
    for pairing in scenario.trials(trials, 0):
        _, old, new = pairing.stacked
        if scenario.world == "regression":
            rates.append(pairing.rate(np.abs(old - new) > _TOLERANCES.get(scenario.models, 0.5), ""))
        else:
            rates.append(pairing.rate((old > 0.5) != (new > 0.5), ""))
    value, low, high = np.array([(rate.value, rate.low, rate.high) for rate in rates]).T
    verdicts = [gap_verdict(rate, value.mean()) for rate in rates]
    return vars(scenario) | {
        "false_pass": verdicts.count("PASS") / trials,
        "false_fail": verdicts.count("FAIL") / trials,
        "width": np.mean(high - low) / (3.92 * value.std(ddof=1)),
    }


def main():
    with threadpool_limits(1):
        table = pd.DataFrame(
            measure_changes(Scenario(world, rows, grouped, models, scheme), 300)
            for models, (world, rows, grouped, scheme) in product(LEARNERS, DESIGNS)
        )
    print(table.round(3).to_string(index=False))
    print(table.filter(regex="false|width").agg(["mean", "median", "max"]).round(3))


if __name__ == "__main__":
    main()
