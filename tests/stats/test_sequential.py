import numpy as np
import pytest

from validation_assets.stats.sequential import ERROR_RATE, LookSeries, cumulative_bounds, spent_at, surveil


def series(excess, shared_variance=0.0):
    ones = np.ones(len(excess))
    return LookSeries(np.asarray(excess, float), ones, ones, 0 * ones, 0 * ones, shared_variance)


@pytest.mark.parametrize("shared_variance", [0.0, 0.1])
def test_exactly_at_the_limit_a_year_of_looks_rarely_alarms(shared_variance):
    random = np.random.default_rng(0)
    years = random.normal(size=(600, 365)) + random.normal(size=(600, 1)) * shared_variance**0.5
    assert np.mean([bool(surveil(series(year, shared_variance)).episodes) for year in years]) <= ERROR_RATE


def test_exactly_at_the_limit_thirty_looks_rarely_clear_or_settle():
    months = np.random.default_rng(0).normal(size=(150, 30))
    cleared = [any(surveil(series(month[:looks])).clear for looks in range(1, 31, 2)) for month in months]
    settled = [
        any(not b.low < 0 < b.high for b in cumulative_bounds(series(m), np.full(30, 500))) for m in months
    ]
    assert max(np.mean(cleared), np.mean(settled)) <= ERROR_RATE


def test_a_long_good_history_neither_hides_harm_nor_keeps_an_alarm_open():
    standing = surveil(series([-1] * 1000 + [4] * 5))
    assert standing.alarmed and standing.episodes[0].began <= 1002
    (episode,) = surveil(series([-1] * 1000 + [4] * 5 + [-1] * 40)).episodes
    assert 1005 <= episode.ended <= 1008


def test_a_bad_last_look_withholds_a_pass():
    assert surveil(series([-2] * 30)).clear
    assert not surveil(series([-2] * 30 + [3])).clear
    assert not surveil(series([-2] * 30 + [0.7] * 5)).clear


def test_the_error_rate_is_spent_once():
    assert 0.999 < spent_at(np.arange(100_000)).sum() < 1
