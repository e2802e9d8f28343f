"""python -m benchmarks.swap_speed: the bootstrap against two peers.

rapidstats is measured where it is installed.
"""

import time
from functools import partial

import numpy as np
from scipy import stats
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from validation_assets import paired_interval

ROWS, RESAMPLES, PEER_RESAMPLES = 100_000, 2000, 100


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


if __name__ == "__main__":
    for digits in (3, 6):
        bootstrap(digits)
