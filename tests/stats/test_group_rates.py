from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from validation_assets.records.decision import Stakes
from validation_assets.records.evidence import Fold
from validation_assets.stats.disparity import equalized_odds_gap, selection_ratio
from validation_assets.stats.group_rates import RATES, Treatment, harm_bounds
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.protected import protected_groups


def treatment_of(y, old, new, group, weights=None, favourable=1, units=None):
    fold = Fold("all", 0, np.arange(len(y)), 0, {"old": old, "new": new}, stakes=Stakes(weights))
    (groups,) = protected_groups(pd.DataFrame({"group": group}), ["group"], {})
    return Treatment(Pairing(y, [fold], "old", "new", units), groups, favourable)


def drawn(rows, count=2, seed=0):
    """Every group holds both classes."""
    rng = np.random.default_rng(seed)
    y, group = rng.integers(2, size=rows), rng.integers(count, size=rows)
    y[: 2 * count], group[: 2 * count] = np.tile([0, 1], count), np.repeat(np.arange(count), 2)
    return y, rng.random(rows), rng.random(rows), group


@settings(max_examples=12, deadline=None)
@given(st.integers(0, 999), st.integers(30, 300), st.integers(2, 5), st.booleans(), st.integers(0, 1))
def test_rates_ratio_and_gap_equal_fairlearns(seed, rows, count, weighted, favourable):
    fairlearn = pytest.importorskip("fairlearn.metrics")
    y, old, new, group = drawn(rows, count, seed)
    weights = np.random.default_rng(seed).lognormal(0, 1.5, rows) if weighted else None
    ours = treatment_of(y, old, new, group, weights, favourable)
    truth, decided = (y == favourable).astype(int), ((new > 0.5) == favourable).astype(int)
    theirs = fairlearn.selection_rate, fairlearn.false_negative_rate, fairlearn.false_positive_rate
    frame = fairlearn.MetricFrame(
        metrics=dict(zip(RATES, theirs, strict=True)),
        y_true=truth,
        y_pred=decided,
        sensitive_features=group,
        sample_params={name: {"sample_weight": weights} for name in RATES},
    )
    for name in RATES:
        assert [own.rate(0.95).value for own in ours.rates(name)] == pytest.approx(list(frame.by_group[name]))
    by = {"sensitive_features": group, "sample_weight": weights}
    ratio, gap = selection_ratio(ours), equalized_odds_gap(ours)
    assert ratio.value == pytest.approx(fairlearn.demographic_parity_ratio(truth, decided, **by))
    assert gap.value == pytest.approx(fairlearn.equalized_odds_difference(truth, decided, **by))
    assert ratio.low <= ratio.value <= ratio.high and gap.low <= gap.value <= gap.high


def test_harm_is_a_groups_loss_beyond_that_of_the_others():
    group = np.repeat([0, 1], 100)
    new = np.concatenate([np.arange(100) >= 30, np.arange(100) >= 10]).astype(float)
    found = harm_bounds(treatment_of(np.ones(200, int), np.ones(200), new, group).harms("favourable"), 2)
    assert [each.value for each in found] == pytest.approx([0.2, -0.2])


def test_no_change_seen_still_leaves_room_and_more_for_few_units():
    y, old, _, group = drawn(600)
    rows, units = (
        treatment_of(y, old, old, group, units=own).harms("favourable")[0].at(0.95).high
        for own in (None, np.arange(600) // 20)
    )
    assert rows == pytest.approx(2**0.5 * 3.84 / 304, rel=0.02) and units > 0.1


def test_repeats_of_the_same_rows_add_no_evidence():
    once = treatment_of(*drawn(400))
    thrice = replace(once, pairing=replace(once.pairing, folds=list(once.pairing.folds) * 3))
    first, again = (each.harms("favourable")[0].at(0.95) for each in (once, thrice))
    assert (again.low, again.high) == pytest.approx((first.low, first.high), abs=0.003)


def test_calibration_is_the_stated_probability_less_the_outcome():
    y, _, _, group = drawn(4000)
    stated = np.where(group == 0, 0.7, 0.5)
    off, sound = treatment_of(y, stated, stated, group, favourable=0).calibration(0.95)
    assert off.low < -0.2 < off.high < 0 and sound.low < 0 < sound.high


def test_a_group_that_is_never_favoured_has_a_ratio_near_zero():
    y, old, new, group = drawn(1000)
    ratio = selection_ratio(treatment_of(y, old, new * group, group))
    assert ratio.value == 0 and ratio.low < 1e-9 and 0.01 < ratio.high < 0.05


def test_bands_gaps_and_intersections_keep_every_row():
    table = pd.DataFrame({"age": [20, 25, 70, None], "sex": ["m", "f", "f", "m"]})
    age, sex, both = protected_groups(table, ["age", "sex"], {"age": [25, 60]})
    assert age.labels == ["under 25", "25 to under 60", "60 and over", "(missing)"]
    assert sex.labels == ["f", "m"]
    assert [both.labels[code] for code in both.codes[[0, 3]]] == ["under 25 & m", "(missing) & m"]
