"""Long tails, sentinels, answers of 0 and 1, and spells in time."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter

from benchmarks.error_rates.changes import measure_changes
from benchmarks.error_rates.study import Scenario
from tests.capabilities.swap.test_checks import BAD, TWIN, against, first, regression
from tests.stats.builders import evidence_of
from tests.stats.test_traps import paired
from validation_assets.capabilities.decisions.checks.metric_limit import MetricLimit
from validation_assets.checks.paired import better_or_worse, pairing_of
from validation_assets.pipeline.bootstrap import estimate_metrics
from validation_assets.pipeline.standing import without_intervals
from validation_assets.records.estimate import Estimate
from validation_assets.stats.advice import units_to_settle
from validation_assets.stats.gap import gap_interval, gap_verdict
from validation_assets.stats.metrics import METRICS
from validation_assets.stats.wild_targets import coded_rows


def delays(rows, seed):
    """The incumbent follows a long tail. The candidate is a little more precise, but stops at 300."""
    rng = np.random.default_rng(seed)
    cause, known, noise = 60 * rng.pareto(3.5, rows), rng.normal(0, 4, rows), rng.normal(0, 15, rows)
    answers = {"old": cause, "new": np.minimum(cause, 300) + known}
    return evidence_of(cause + known + noise, answers, task="regression")


def test_a_tail_that_the_sample_lacks_holds_back_a_pass_and_another_metric_decides():
    assert first("quality_drop", delays(200_000, 0)).value > 0.1
    found = [first("quality_drop", delays(500, seed)) for seed in range(40)]
    assert sum(each.value < 0 for each in found) > 15
    assert sum(each.verdict == "PASS" for each in found) <= 2
    seed = next(seed for seed, each in enumerate(found) if each.value < 0)
    assert "A few extreme rows can decide RMSE" in found[seed].message
    assert "use mae, rmsle for a log scale, or capped_rmse@CAP" in found[seed].message
    assert "more rows" not in found[seed].message
    assert first("quality_drop", delays(5000, 0), primary="capped_rmse@50").verdict == "PASS"


def test_a_gain_too_large_for_the_tail_to_matter_passes():
    rng = np.random.default_rng(0)
    mean = rng.lognormal(0, 0.7, 2000)
    answers = {"old": mean * rng.lognormal(0, 0.4, 2000), "new": mean}
    evidence = evidence_of(mean * rng.lognormal(0, 0.3, 2000), answers, task="regression")
    assert first("quality_drop", evidence).verdict == "PASS"


def test_groups_whose_tail_has_no_variance_seldom_pass_a_model_that_stalls():
    def accounts(count, seed):
        rng = np.random.default_rng(seed)
        size = rng.pareto(1.1, count).clip(max=3000).repeat(5)
        y = size * rng.lognormal(0, 0.15, len(size))
        answers = {"old": 0.6 * size, "new": np.minimum(size, 150)}
        return replace(paired(y, answers["old"], answers["new"]), groups=np.arange(count).repeat(5))

    assert gap_interval(METRICS["rmse"], accounts(100_000, 0)).value > 0.5
    verdicts = [gap_verdict(gap_interval(METRICS["rmse"], accounts(120, seed)), 0.02) for seed in range(100)]
    assert verdicts.count("PASS") <= 12  # Some samples show no such tail. With a cut-off index, 74 pass.


def test_a_few_right_answers_of_zero_do_not_vouch_for_more():
    risk = np.where(np.arange(2000) < 14, 0.001, 0.5)
    y = (np.arange(2000) % 2) * (risk == 0.5)
    drop = gap_interval(METRICS["log_loss"], paired(y, risk, np.where(risk < 0.5, 0, risk)))
    assert drop.value < 0 < 0.01 < drop.high


def test_a_floor_on_rmse_allows_for_the_tail():
    rng, truth = np.random.default_rng(0), np.sqrt((np.exp(2.25) - 1) * np.exp(2.25))
    check = MetricLimit(metric="rmse", at_most=float(truth))
    answers = {"model": np.full(1000, np.exp(1.125))}
    found = [
        next(check.evaluate(evidence_of(rng.lognormal(0, 1.5, 1000), answers, task="regression")))
        for _ in range(60)
    ]
    assert sum(each.verdict == "PASS" for each in found) <= 2
    assert any("A few extreme rows can decide RMSE" in each.message for each in found)


@pytest.mark.parametrize("metric", ["rmse", "mae", "r2"])
@pytest.mark.parametrize("count", [10, 300, 2000])
def test_no_number_of_sentinels_hides_a_worse_candidate(metric, count):
    signal, noise, harm = np.random.default_rng(0).normal(size=(3, 3000))
    y = np.where(np.arange(3000) < count, -9999, signal + noise)
    evidence = evidence_of(y, {"old": signal, "new": signal + 1.25 * harm}, task="regression")
    finding = first("quality_drop", evidence, primary=metric)
    assert finding.verdict == "INCONCLUSIVE"
    assert f"{count:,} of the rows, such as -9999" in finding.message


def ages(codes):
    """The first targets are replaced by `codes`. The candidate's errors are 60% larger."""
    signal, noise, harm = np.random.default_rng(0).normal(size=(3, 3000))
    old = 50 + 10 * signal
    y = np.concatenate([codes, (old + 2 * noise)[len(codes) :]])
    return evidence_of(y, {"old": old, "new": old + 2.5 * harm}, task="regression")


@pytest.mark.parametrize("codes", [[-1] * 450, [0] * 1200, [99] * 600, [-1, 98, 99] * 200])
def test_a_code_near_the_true_targets_does_not_hide_a_worse_candidate(codes):
    finding = first("quality_drop", ages(codes))
    assert (finding.verdict, finding.high < 0.02) == ("INCONCLUSIVE", True)
    assert "Check their targets" in finding.message


def test_zeros_that_belong_to_the_target_are_no_code():
    rng = np.random.default_rng(0)
    signal, noise, change = rng.normal(size=(3, 3000))
    answers = {"old": signal.clip(0), "new": signal.clip(0) + 0.02 * change}
    evidence = evidence_of((signal + noise).clip(0), answers, task="regression")
    assert not len(coded_rows(METRICS["rmse"], pairing_of(evidence, "old", "new")))


@pytest.mark.parametrize("codes", [[-9999] * 10, [-1] * 900])
def test_codes_do_not_hide_changed_answers(codes):
    sound, coded = (first("disagreement", ages(own), max_disagreement=0.05) for own in ([], codes))
    assert (coded.verdict, coded.value) == ("FAIL", pytest.approx(sound.value, abs=0.02))


def test_a_cap_below_most_errors_approves_nothing():
    finding = first("quality_drop", ages([]), primary="capped_rmse@0.01")
    assert (finding.verdict, "the cap hides" in finding.message) == ("INCONCLUSIVE", True)


def test_changed_answers_keep_their_rates_over_retraining():
    record = measure_changes(Scenario("balanced", 600, False, "two linear", "3x2"), 150)
    assert max(record["false_pass"], record["false_fail"]) <= 0.04
    assert record["width"] < 2


def test_one_wrong_answer_of_zero_does_not_vouch_for_the_rest():
    rng, risk = np.random.default_rng(0), np.tile([0.01, 0.5], 250)
    new = np.where(risk < 0.1, 0, risk)
    many = (rng.random(1_000_000) < np.tile(risk, 2000)).astype(int)
    truth = gap_interval(METRICS["log_loss"], paired(many, np.tile(risk, 2000), np.tile(new, 2000))).value
    samples = (paired((rng.random(500) < risk).astype(int), risk, new) for _ in range(200))
    assert sum(gap_interval(METRICS["log_loss"], each).high <= truth for each in samples) <= 8


def test_a_ratio_cannot_fall_by_more_than_all():
    rng = np.random.default_rng(0)
    weeks = np.arange(28).repeat(20)
    old = rng.normal(size=len(weeks))
    new = old * 1.3 + np.where(weeks == 3, 9, 0.5) * rng.normal(size=len(weeks))
    evidence = evidence_of(np.zeros(len(weeks)), {"old": old, "new": new}, task="regression", groups=weeks)
    finding = first("quality_drop", evidence)
    assert -1 < finding.low < finding.value


def test_changes_that_come_in_spells_keep_the_rate():
    rng, rows, passed = np.random.default_rng(0), 2000, 0
    periods = paired(np.zeros(rows), np.zeros(rows), np.zeros(rows)).in_periods(np.arange(rows))
    for _ in range(300):
        state = lfilter([np.sqrt(1 - 0.995**2)], [1, -0.995], rng.normal(size=2 * rows))[rows:]
        passed += gap_verdict(periods.rate(state > 1.645, "share"), 0.05) == "PASS"
    assert passed <= 15


def test_a_pass_by_time_says_what_it_does_not_cover():
    said = "not for other seasons"
    assert said in first("quality_drop", against(TWIN, split_by="time")).message
    assert said not in first("quality_drop", against(TWIN)).message


def test_errors_that_drift_get_a_reason_in_place_of_an_interval_from_zero():
    evidence = evidence_of(
        np.zeros(400), {"model": np.arange(400.0) ** 2}, task="regression", split_by="time"
    )
    estimates = estimate_metrics(evidence)
    rmse = next(each for each in estimates if each.metric == "rmse")
    assert (rmse.low, "drift" in rmse.reason) == (None, True)
    assert not list(without_intervals(estimates))


def test_a_case_without_any_interval_does_not_pass():
    one, many = (estimate_metrics(against(TWIN, 200, groups=np.arange(200) % count)) for count in (1, 20))
    (finding,) = without_intervals(one)
    assert (finding.verdict, finding.is_open) == ("INCONCLUSIVE", True)
    assert not [*without_intervals(many), *without_intervals([])]


def test_advice_is_given_only_where_someone_could_follow_it():
    weeks = Estimate(value=0.01, low=-0.075, high=0.095, units=28)
    assert units_to_settle(weeks, 0.03, of_rows=False) is None
    assert units_to_settle(weeks, 0.03) == 980
    assert units_to_settle(weeks, 0.08, of_rows=False) == 55
    rows = weeks.model_copy(update={"units": 900})
    assert units_to_settle(rows, 0.04) is None
    assert units_to_settle(rows, 0.08) == 1800


def test_smooth_calibration_is_narrower_and_still_sees_harm():
    binned, smooth = (
        first("calibration", against(TWIN), calibration=name) for name in ("ece", "smooth_calibration")
    )
    assert smooth.high - smooth.low < 0.7 * (binned.high - binned.low)
    assert first("calibration", against(BAD), calibration="smooth_calibration").verdict == "FAIL"
    assert first("calibration", regression(0.1), calibration="smooth_calibration").verdict == "NOT_APPLICABLE"


@pytest.mark.parametrize(
    ("value", "low", "high", "said"),
    [
        (-0.0187, -0.03, -0.01, "better than old by 0.0187 (0.01 to 0.03)"),
        (0.02, 0.01, 0.03, "worse than old by 0.02 (0.01 to 0.03)"),
        (-0.01, -0.03, 0.02, "better than old by 0.01 (from 0.03 better to 0.02 worse)"),
        (0, 0, 0, "no worse than old"),
        (None, None, None, "not comparable with old"),
    ],
)
def test_a_drop_is_said_without_a_negative_number(value, low, high, said):
    assert better_or_worse(Estimate(value=value, low=low, high=high), than="old") == said


def test_a_demanded_gain_is_called_that():
    message = first("quality_drop", against(TWIN), max_quality_drop=-0.05).message
    assert message.endswith("which falls short of the demanded gain of 0.05.")
