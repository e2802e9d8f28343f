"""Shortcuts that give wrong verdicts, and a seeded short form of the study of error rates."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.special import expit

from benchmarks.error_rates.study import Scenario, measure
from tests.stats.builders import binary, evidence_of, noisy, partitions
from validation_assets.capabilities.swap.checks.confident_disagreement import ConfidentDisagreement
from validation_assets.capabilities.swap.checks.disagreement import Disagreement
from validation_assets.capabilities.swap.checks.quality_drop import QualityDrop
from validation_assets.checks.paired import pairing_of
from validation_assets.records.evidence import Fold
from validation_assets.stats.calibration import CalibrationError
from validation_assets.stats.gap import gap_interval, gap_verdict
from validation_assets.stats.metrics import METRICS
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.slices import cut, slice_drops

PAIR = {"incumbent": "old", "candidate": "new"}


def paired(y, old, new):
    return Pairing(y, [Fold("all", 0, np.arange(len(y)), 0, {"old": old, "new": new})], "old", "new")


@pytest.mark.parametrize(
    ("scenario", "metrics"),
    [
        (Scenario("balanced", 200), ["log_loss", "auc", "accuracy"]),
        (Scenario("rare", 1000, grouped=True), ["log_loss", "average_precision"]),
        (Scenario("regression", 1000, grouped=True), ["rmse", "r2"]),
    ],
)
def test_wrong_verdicts_are_rare_and_right_ones_common(scenario, metrics):
    for record in measure(scenario, metrics, 500):
        assert max(record["false_pass"], record["false_fail"]) <= 0.046  # 2.5% and three simulation errors
        assert record["coverage"] >= 0.93
        assert record["power"] >= 0.65
        assert record["width"] <= 1.25


def test_an_interval_that_ignores_retraining_is_too_narrow():
    scenario = Scenario("balanced", 600, models="two trees", scheme="3x2")
    (record,) = measure(scenario, ["log_loss"], 120, shortcuts=True)
    assert record["as_fitted_coverage"] < 0.93 <= record["coverage"]
    assert record["width"] < 0.8 * record["nadeau_bengio_width"]


def test_nine_slices_at_the_limit_seldom_fail():
    rng, column = np.random.default_rng(0), pd.Series(np.arange(900) % 9, name="site")
    cuts, fails, naive = [cut(column, np.arange(900), 30)], 0, 0
    for _ in range(200):
        pairing = paired(np.zeros(900), *rng.normal(size=(2, 900)))
        for family in (9, 1):
            failed = any(
                gap_verdict(s.drop, 0) == "FAIL" for s in slice_drops(METRICS["mae"], pairing, cuts, family)
            )
            fails, naive = fails + failed * (family == 9), naive + failed * (family == 1)
    assert fails <= 8 < naive


def test_no_events_in_54_rows_do_not_pass_a_limit_of_one_percent():
    y, logit = binary(54)
    evidence = evidence_of(y, {"old": expit(logit), "new": expit(logit)})
    (finding,) = ConfidentDisagreement(**PAIR, limit=0.01).evaluate(evidence)
    assert (finding.value, finding.verdict) == (0, "INCONCLUSIVE")


@pytest.mark.parametrize("metric", [None, "accuracy"])
@pytest.mark.parametrize("shift", [-8.5, -10])
def test_a_constant_cannot_replace_a_good_model_of_a_rare_class(metric, shift):
    rng = np.random.default_rng(0)
    logit = 3 * rng.normal(size=30_000) + shift
    y = (rng.random(len(logit)) < expit(logit)).astype(int)
    evidence = evidence_of(y, {"old": expit(logit), "new": np.full(len(y), y.mean())})
    (finding,) = QualityDrop(**PAIR, metric=metric).evaluate(evidence)
    assert y.mean() < 0.012
    assert finding.verdict == "FAIL" if metric is None else finding.verdict != "PASS"


def test_a_rise_in_calibration_error_is_not_hidden_by_noise():
    ours, binned = [], []
    for seed in range(150):
        rng = np.random.default_rng(seed)
        p = rng.uniform(0.02, 0.96, 5000)
        y = (rng.random(5000) < p).astype(int)
        old, new = CalibrationError(y, p), CalibrationError(y, p + 0.02)
        ours.append(new.linearised()[0] - old.linearised()[0])
        binned.append((np.abs(new.gaps).sum() - np.abs(old.gaps).sum()) / 5000)
    assert np.mean(binned) < 0.01
    assert np.mean(ours) > 1.2 * np.mean(binned)


def test_a_candidate_that_is_ahead_by_luck_does_not_pass():
    ahead = passed = 0
    for seed in range(200):
        y, logit = binary(200, seed)
        drop = gap_interval(
            METRICS["auc"], paired(y, noisy(logit, 0.6, seed + 1000), noisy(logit, 1, seed + 2000))
        )
        ahead, passed = ahead + (drop.value <= 0.01), passed + (gap_verdict(drop, 0.01) == "PASS")
    assert ahead > 20
    assert passed <= 2


def test_errors_that_drift_in_time_do_not_count_as_independent():
    rng, covered = np.random.default_rng(0), []
    for _ in range(150):
        pairing = paired(np.zeros(2500), *lfilter([1], [1, -0.9], rng.normal(size=(2, 2500))))
        drops = (
            gap_interval(METRICS["mae"], each) for each in (pairing, pairing.in_periods(np.arange(2500)))
        )
        covered.append([drop.low <= 0 <= drop.high for drop in drops])
    by_row, by_period = np.mean(covered, axis=0)
    assert by_row < 0.7
    assert by_period >= 0.92


def test_drift_that_outlasts_a_period_does_not_pass_by_luck():
    scenario = Scenario("balanced", 2000, scheme="very long memory")
    for record in measure(scenario, ["log_loss", "accuracy"], 400):
        assert record["false_pass"] <= 0.05  # periods taken as independent pass a quarter of the time
        assert record["power"] >= 0.3


@pytest.mark.parametrize("check", [Disagreement, ConfidentDisagreement])
def test_changes_that_come_in_long_spells_do_not_pass_by_luck(check):
    rng, passed = np.random.default_rng(0), []
    y, old = np.arange(2000) % 2, np.full(2000, 0.99)
    for _ in range(200):
        times = rng.permutation(2000)
        drift = lfilter([1], [1, -0.995], rng.normal(size=4000))[2000:]
        evidence = evidence_of(y, {"old": old, "new": np.where(drift[times] > 0, 0.01, old)}, split_by="time")
        evidence.rows["time"] = times
        findings = (next(check(**PAIR, limit=limit).evaluate(evidence)) for limit in (0.5, 0.95))
        passed.append([finding.verdict == "PASS" for finding in findings])
    at_the_limit, well_within = np.mean(passed, axis=0)
    assert at_the_limit <= 0.05
    assert well_within >= 0.5


def test_folds_of_one_row_still_have_their_variance():
    y, logit = binary(60)
    answers = {"old": expit(logit), "new": noisy(logit, 1)}
    whole = evidence_of(y, answers)
    singly = evidence_of(y, answers, splits=partitions(60, 60), fixed_backends=frozenset(answers))
    first, second = (
        gap_interval(METRICS["brier"], pairing_of(each, "old", "new")) for each in (whole, singly)
    )
    assert (second.low, second.high) == pytest.approx((first.low, first.high))
