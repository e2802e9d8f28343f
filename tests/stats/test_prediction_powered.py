import numpy as np
import pytest

from validation_assets.stats.means import mean_interval
from validation_assets.stats.prediction_powered import JudgedMean, WeightedValues, prediction_powered_interval


def judged(judge, human, drawn, weights=None, units=None):
    units = np.arange(len(judge)) if units is None else units
    sample = WeightedValues(judge[drawn], np.ones(len(drawn)) if weights is None else weights, units[drawn])
    everything = WeightedValues(judge, np.ones(len(judge)), units)
    return JudgedMean(everything, sample, human[drawn], 1 - len(drawn) / len(judge))


def scores(count):
    random = np.random.default_rng(0)
    human = random.uniform(0.1, 0.7, count)
    return human + random.normal(0.1, 0.05, count), human


def test_a_large_sample_gives_the_textbook_interval():
    judge, human = scores(100_000)
    errors = (human - judge)[:2000]
    arm = 1.96 * np.sqrt(human.var() / len(judge) + errors.var() * (1 / 2000 - 1 / len(judge)))
    estimate = prediction_powered_interval(judged(judge, human, np.arange(2000)))
    assert estimate.value == pytest.approx(judge.mean() + errors.mean())
    assert (estimate.high - estimate.low) / 2 == pytest.approx(arm, rel=0.05)


def test_with_everything_graded_the_judge_drops_out():
    (judge, human), units = scores(90), np.arange(90) // 3
    estimate = prediction_powered_interval(judged(judge, human, np.arange(90), units=units))
    alone = mean_interval(human, units, bounds=(0, 1))
    assert (estimate.value, estimate.low, estimate.high) == pytest.approx(
        (alone.value, alone.low, alone.high)
    )


def test_weights_undo_an_uneven_draw():
    judge, human = np.ones(100), np.repeat([0.0, 1.0], [10, 90])
    weights = np.repeat([1.0, 9.0], 10)
    assert prediction_powered_interval(judged(judge, human, np.arange(20), weights)).value == pytest.approx(
        0.9
    )


def test_a_judge_never_seen_to_err_is_not_taken_as_flawless():
    ones = np.ones(5000)
    assert prediction_powered_interval(judged(ones, ones, np.arange(30))).low < 0.89


def test_a_skipped_grade_may_have_been_the_worst():
    judge = np.tile([0.5, 1.0], 50)
    skipped = np.where(np.arange(100) == 1, np.nan, judge)
    whole, part = (
        prediction_powered_interval(judged(judge, each, np.arange(20))) for each in (judge, skipped)
    )
    assert (whole.low - part.low, whole.high) == pytest.approx((1 / 20, part.high))


def test_one_graded_case_gives_no_estimate():
    assert prediction_powered_interval(judged(*scores(10), np.arange(1))).value is None
