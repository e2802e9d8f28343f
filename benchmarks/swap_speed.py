"""python -m benchmarks.swap_speed: the bootstrap against two peers, and a whole swap on a million rows.

rapidstats is measured where it is installed.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from validation_assets import paired_interval

ROWS, RESAMPLES, PEER_RESAMPLES, SWAP_ROWS = 100_000, 2000, 100, 1_000_000


def two_models(rows, digits):
    rng = np.random.default_rng(0)
    logit = 1.5 * rng.normal(size=rows) - 1
    y = (rng.random(rows) < expit(logit)).astype(int)
    return y, *(expit(logit + noise * rng.normal(size=rows)).round(digits) for noise in (0.3, 0.35))


def cpu_ms(work, resamples):
    started = time.process_time()
    work(resamples)
    return 1000 * (time.process_time() - started) / resamples


def bootstrap(digits):
    y, old, new = data = two_models(ROWS, digits)

    def ours(resamples):
        paired_interval(y, old, new, metric="auc", resamples=resamples)

    def scipy(resamples):
        def drop(y, old, new):
            return roc_auc_score(y, old) - roc_auc_score(y, new)

        options = {"paired": True, "vectorized": False, "method": "percentile", "batch": 10}
        stats.bootstrap(data, drop, n_resamples=resamples, **options)

    def rapidstats(resamples, sampling):
        from rapidstats import Bootstrap

        # It has no paired form, so the two models are resampled one after the other.
        for scores in (old, new):
            Bootstrap(iterations=resamples, seed=0, sampling_method=sampling).roc_auc(y.astype(bool), scores)

    ours(64)  # loads the compiled kernel
    own = cpu_ms(ours, RESAMPLES)
    print(f"\nPaired AUC, {ROWS:,} rows, {len(np.unique(old)):,} distinct scores; CPU ms a resample")
    print(f"  {'paired_interval':23}  {own:7.3f}")
    peers = {f"rapidstats, {way}": partial(rapidstats, sampling=way) for way in ("multinomial", "poisson")}
    for name, peer in ({"scipy": scipy} | peers).items():
        try:
            peer(2)
        except ModuleNotFoundError:
            print(f"  {name} is not installed")
            continue
        cost = cpu_ms(peer, PEER_RESAMPLES)
        print(f"  {name:23}  {cost:7.3f}  {cost / own:.0f} times as much")


def write_predictions(folder):
    y, old, new = two_models(SWAP_ROWS, 6)
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"id": np.arange(SWAP_ROWS), "y": y})
    table["region"] = rng.choice([f"region {number}" for number in range(12)], SWAP_ROWS)
    table["plan"] = rng.choice(["free", "basic", "pro"], SWAP_ROWS)
    table["age"] = np.where(rng.random(SWAP_ROWS) < 0.05, np.nan, rng.integers(18, 90, SWAP_ROWS))
    table["spend"] = rng.lognormal(3, 1, SWAP_ROWS).round(2)
    table.assign(prediction=old).to_csv(folder / "old.csv", index=False)
    table.assign(prediction=new).sample(frac=1, random_state=0).to_csv(folder / "new.csv", index=False)


def whole_swap():
    with tempfile.TemporaryDirectory() as name:
        write_predictions(Path(name))
        command = [sys.executable, "-c", "from validation_assets.cli.main import main; main()", "swap"]
        command += ["--incumbent", f"{name}/old.csv", "--candidate", f"{name}/new.csv"]
        command += ["--slices", "region,age", "--out", f"{name}/out"]
        for metric in ("log_loss", "auc"):
            child = subprocess.Popen([*command, "--metric", metric], stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
            print(
                f"assay swap by {metric}, two CSV files of {SWAP_ROWS:,} rows with four columns to slice by: "
                f"exit {os.waitstatus_to_exitcode(status)}, {usage.ru_utime + usage.ru_stime:.1f} CPU s, "
                f"peak {peak / 1e9:.2f} GB"
            )


if __name__ == "__main__":
    whole_swap()
    for digits in (3, 6):
        bootstrap(digits)
