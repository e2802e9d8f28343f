"""python -m benchmarks.fairness_speed: CPU time against fairlearn's bootstrap, in about a minute."""

from time import process_time

import numpy as np
import pandas as pd
from fairlearn.metrics import MetricFrame, selection_rate
from scipy.special import expit

from validation_assets import compare

ROWS, GROUPS, RESAMPLES = 20_000, 6, 200


def main():
    rng = np.random.default_rng(0)
    risk = rng.normal(-1, 1, ROWS)
    old = pd.DataFrame({"id": range(ROWS), "y": (rng.random(ROWS) < expit(risk)).astype(int)})
    old = old.assign(band=rng.choice(list("abcdefgh"[:GROUPS]), ROWS), prediction=expit(risk))
    new = old.assign(prediction=expit(risk + rng.normal(0, 0.2, ROWS)))
    fairness = {"groups": ["band"], "favourable": 0}
    compare(old[:500], new[:500], fairness=fairness)  # so that neither side pays for imports

    started = process_time()
    compare(old, new, fairness=fairness)
    ours, started = process_time() - started, process_time()
    MetricFrame(
        metrics=selection_rate,
        y_true=new["y"],
        y_pred=(new["prediction"] > 0.5).astype(int),
        sensitive_features=new["band"],
        n_boot=RESAMPLES,
        ci_quantiles=[0.025, 0.975],
        random_state=0,
    )
    theirs = process_time() - started
    print(f"Assay, a whole swap with every fairness check: {ours:.2f} s")
    print(f"fairlearn, one rate of one model: {theirs:.1f} s, {theirs / ours:.0f} times as much")


if __name__ == "__main__":
    main()
