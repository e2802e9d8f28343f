import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from scipy.special import expit
from sklearn.metrics import f1_score, roc_auc_score

from tests.stats.builders import binary, noisy
from validation_assets import InputError, paired_interval
from validation_assets.stats import bootstrap, ranking
from validation_assets.stats.calibration import calibration_line
from validation_assets.stats.means import clustered_rate_interval, mean_interval, rate_interval
from validation_assets.stats.metrics import METRICS, metrics_for
from validation_assets.stats.paired_f1 import f1_interval
from validation_assets.stats.tango import tango_interval

NEED_MORE = ("expected_cost", "mape", "poisson_deviance", "interval_coverage")
"""Costs, targets other than 0, prediction intervals."""


@pytest.mark.parametrize(
    "metric", [m for m in metrics_for("binary") + metrics_for("regression") if m not in NEED_MORE]
)
def test_a_worse_candidate_has_a_positive_drop(metric):
    y, logit = binary(1500)
    good, bad = expit(logit), noisy(logit, 3)
    if metric in metrics_for("regression"):
        y = y.astype(float)
    worse = paired_interval(y, good, bad, metric=metric, resamples=128)
    better = paired_interval(y, bad, good, metric=metric, resamples=128)
    assert 0 < worse.low < worse.value < worse.high
    assert (better.low, better.value, better.high) == pytest.approx((-worse.high, -worse.value, -worse.low))


def test_the_bootstrap_agrees_with_scipys():
    y, logit = binary(600)
    old, new = noisy(logit, 0.3).round(1), noisy(logit, 1, 2).round(1)

    def drop(y, old, new):
        return np.mean((y - new) ** 2, axis=-1) - np.mean((y - old) ** 2, axis=-1)

    theirs = stats.bootstrap((y, old, new), lambda *a, axis: drop(*a), paired=True, n_resamples=3000, rng=0)
    ours = paired_interval(y, old, new, metric="brier")
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs.confidence_interval), abs=0.001)
    auc = paired_interval(y, old, new, metric="auc", resamples=64)
    assert auc.value == pytest.approx(roc_auc_score(y, old) - roc_auc_score(y, new))


@pytest.mark.parametrize("scorer", [ranking.Auc, ranking.AveragePrecision])
@pytest.mark.parametrize("digits", [1, 2, 9])
def test_the_compiled_kernel_equals_numpy(scorer, digits, monkeypatch):
    y, logit = binary(300)
    bound, units = scorer(y == 1, noisy(logit, 1).round(digits)), np.arange(300) // 3
    counts = bootstrap.draw_counts(np.random.default_rng(0), 100, 64)
    expected = bound.resampled(counts, units)
    monkeypatch.setattr(ranking, "COMPILED_FROM_ROWS", 0)
    assert bound.resampled(counts, units) == pytest.approx(expected, abs=1e-12)


def test_weights_have_a_mean_and_a_variance_of_one():
    counts = bootstrap.draw_counts(np.random.default_rng(0), 20_000, 64)
    assert (counts.mean(), counts.var()) == pytest.approx((1, 1), abs=0.005)


def test_the_result_depends_on_the_seed_but_not_on_the_cores(monkeypatch):
    y, logit = binary(3000)
    results = []
    for cores, seed in ((1, 0), (5, 0), (5, 1)):
        monkeypatch.setattr(bootstrap.os, "cpu_count", lambda cores=cores: cores)
        results.append(
            paired_interval(y, noisy(logit, 1), expit(logit), metric="auc", resamples=200, seed=seed)
        )
    assert results[0] == results[1] != results[2]


def test_a_groups_rows_are_resampled_together():
    y, logit = binary(200)
    arrays = y, expit(logit), noisy(logit, 1)
    once = paired_interval(*arrays, metric="log_loss")
    groups = [f"patient {number}" for number in np.arange(200).repeat(6)]
    copied = paired_interval(*(each.repeat(6) for each in arrays), metric="log_loss", groups=groups)
    assert (copied.low, copied.high, copied.units) == pytest.approx((once.low, once.high, 200), abs=0.004)


def test_labels_may_be_words_and_predictions_two_columns():
    y, logit = binary(100)
    old, new = expit(logit), noisy(logit, 1)
    columns = (np.column_stack([1 - each, each]) for each in (old, new))
    worded = paired_interval(pd.Series(y).map({0: "no", 1: "yes"}), *columns, metric="auc")
    assert worded == paired_interval(y, old, new, metric="auc")


@pytest.mark.parametrize(
    ("arrays", "options", "words"),
    [
        (([0, 1], [0.1], [0.1, 0.2]), {}, "one entry a row"),
        (([0, 1], [0.1, np.nan], [0.1, 0.2]), {}, "incumbent is missing or infinite at the positions 1"),
        (([0, None], [0.1, 0.2], [0.1, 0.2]), {}, "y is missing"),
        (([0, 1, 2], [0.1] * 3, [0.1] * 3), {}, "for 2 classes"),
        (([0, 1], ["a", "b"], [0.1, 0.2]), {}, "must hold numbers"),
        (([0, 1], [0.1, 0.2], [0.1, 0.2]), {"groups": ["a", None]}, "groups is missing"),
        (([0, 1], [0.1, 0.2], [0.1, 0.2]), {"resamples": 0}, "at least 20"),
    ],
)
def test_bad_arrays_are_refused(arrays, options, words):
    with pytest.raises(InputError, match=words):
        paired_interval(*arrays, metric="auc", **options)


@pytest.mark.parametrize("rows", [0, 3])
def test_an_undefined_drop_has_a_reason_and_no_interval(rows):
    drop = paired_interval([1] * rows, [0.2] * rows, [0.4] * rows, metric="auc")
    assert (drop.value, drop.low, drop.high) == (None, None, None)
    assert drop.reason


def test_tangos_bounds_are_where_the_score_test_just_rejects():
    assert tango_interval(0, 0, 50) == pytest.approx((-3.8415 / 53.8415, 3.8415 / 53.8415), abs=1e-5)
    broken, fixed, rows = 12, 2, 50
    for gap in tango_interval(broken, fixed, rows):
        share = np.linspace(1e-6, (1 - gap) / 2 - 1e-6, 200_001)
        likelihood = broken * np.log(share + gap) + fixed * np.log(share) + 36 * np.log(1 - 2 * share - gap)
        variance = rows * (2 * share[likelihood.argmax()] + gap * (1 - gap))
        assert abs(broken - fixed - rows * gap) / variance**0.5 == pytest.approx(1.96, abs=1e-3)


KINDS = np.array([[(kind >> bit) & 1 for kind in range(8)] for bit in (2, 1, 0)])


def test_the_bounds_of_f1_are_where_pearsons_test_just_rejects():
    seen = np.array([900, 9, 4, 6, 12, 3, 8, 20])

    def drop(counts):
        return np.subtract(*(f1_score(KINDS[0], side, sample_weight=counts) for side in KINDS[1:]))

    for bound in f1_interval(*KINDS.repeat(seen, axis=1)):
        likeliest = optimize.minimize(
            lambda logs: np.exp(logs).sum() - seen @ logs,
            np.log(seen),
            constraints={"type": "eq", "fun": lambda logs, bound=bound: drop(np.exp(logs)) - bound},
        )
        expected = np.exp(likeliest.x)
        assert ((seen - expected) ** 2 / expected).sum() ** 0.5 == pytest.approx(1.96, abs=0.01)


@pytest.mark.parametrize(
    "seen", [[50, 0, 0, 0, 5, 0, 0, 0], [50, 0, 0, 0, 0, 0, 0, 5], [50, 0, 0, 0, 0, 0, 5, 1]], ids=str
)
def test_the_bounds_of_f1_leave_room_for_kinds_of_row_never_seen(seen):
    actual, old, new = KINDS.repeat(seen, axis=1)
    drop = f1_score(actual, old, zero_division=0) - f1_score(actual, new, zero_division=0)
    low, high = f1_interval(actual, old, new)
    assert -1 <= low < drop - 0.1 < drop + 0.1 < high <= 1


@pytest.mark.parametrize(("events", "trials"), [(0, 54), (3, 20), (20, 20)])
def test_a_rate_is_clopper_pearsons(events, trials):
    ours, theirs = rate_interval(events, trials), stats.binomtest(events, trials).proportion_ci()
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs))


def test_without_events_clustered_rows_count_as_their_units():
    units = np.arange(200) // 20
    assert clustered_rate_interval(np.zeros(200), units).high == pytest.approx(rate_interval(0, 10).high)
    assert mean_interval(np.zeros(200), units, bounds=(0, 1)).high == pytest.approx(rate_interval(0, 10).high)


def test_a_mean_is_never_narrower_than_students_and_needs_two_units():
    values = np.random.default_rng(0).normal(size=12)
    ours, theirs = mean_interval(values), stats.ttest_1samp(values, 0).confidence_interval()
    assert ours.low <= theirs.low < theirs.high <= ours.high
    assert mean_interval(values, np.zeros(12)).low is None


def test_the_calibration_line_finds_overconfidence():
    y, logit = binary(20_000)
    assert calibration_line(y, expit(2 * logit - 1)) == pytest.approx((0.5, 0.5), abs=0.05)
    assert np.isnan(calibration_line(y, np.full(len(y), 0.3))).all()


def test_default_margins_shrink_with_a_rare_class():
    common, rare = np.arange(1000) % 2, (np.arange(1000) < 3).astype(int)
    assert [METRICS["log_loss"].margin_for(y) for y in (common, rare)] == [0.02, 0.002]
    assert METRICS["accuracy"].margin_for(rare) == 0.0003
