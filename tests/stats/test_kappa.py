import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from benchmarks.kappa import simulate
from validation_assets.stats.kappa import grades_needed, kappa, kappa_interval


@st.composite
def ratings(draw):
    top = draw(st.integers(1, 5))
    pairs = draw(st.lists(st.tuples(st.integers(0, top), st.integers(0, top)), min_size=1, max_size=60))
    return top, *np.array(pairs).T


@settings(deadline=None, max_examples=150)
@given(ratings())
def test_equals_scikit_learn(rated):
    top, first, second = rated
    with warnings.catch_warnings(action="ignore"):
        weights = None if top == 1 else "quadratic"
        expected = cohen_kappa_score(first, second, labels=range(top + 1), weights=weights)
    assert kappa(first / top, second / top) == (
        None if np.isnan(expected) else pytest.approx(expected, abs=1e-9)
    )


def test_one_score_throughout_is_no_agreement():
    estimate = kappa_interval(np.ones(200), np.ones(200), np.arange(200) % 20)
    assert (estimate.value, estimate.low) == (None, None) and "chance" in estimate.reason


@pytest.mark.parametrize(
    ("cases", "zeros", "clears"),
    [(20, 100, True), (20, 1, False), (3, 100, False)],
    ids=["ample", "one zero", "few cases"],
)
def test_perfect_agreement_clears_the_limit_only_on_enough_evidence(cases, zeros, clears):
    scores = (np.arange(200) >= zeros).astype(float)
    estimate = kappa_interval(scores, scores, np.arange(200) % cases)
    assert estimate.value == 1 and estimate.low < 1
    assert (estimate.low >= 0.6) is clears


def test_a_judge_at_the_limit_seldom_passes_and_a_good_one_mostly_does():
    random, items = np.random.default_rng(0), grades_needed(0.6, np.arange(100) >= 20)
    assert sum(simulate(random, 0.6, 0.2, 20, items) == "PASS" for _ in range(150)) <= 6
    assert sum(simulate(random, 0.87, 0.2, 20, items) == "PASS" for _ in range(50)) >= 35
