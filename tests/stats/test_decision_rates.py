"""A seeded short form of the study of decisions and floors."""

import pytest

from benchmarks.error_rates.decisions import Setting, measure_decisions
from benchmarks.error_rates.fairness import Applicants, Refitted, default_verdicts, measure_fairness


@pytest.mark.parametrize(
    ("setting", "names"),
    [
        (Setting("balanced", 600, False, "heavy"), ["recall", "mcc", "expected_cost", "auc"]),
        (Setting("demand", 200, False, "none"), ["wape", "pinball@0.9"]),
    ],
)
def test_verdicts_at_the_true_value_are_seldom_wrong(setting, names):
    for record in measure_decisions(setting, names, 200):
        assert max(record["false_pass"], record["false_fail"]) <= 0.055, record
        assert record["power"] > 0.1, record


@pytest.mark.parametrize("scenario", [Refitted(600, "linear"), Refitted(1200, "linear", 10, 1, 0.3, 0.3)])
def test_a_groups_harm_keeps_its_error_rates_over_retraining(scenario):
    for record in measure_fairness(scenario, 100, seed=1):
        assert max(record["false_pass"], record["false_fail"]) <= 0.05, record


def test_a_penalty_on_a_quarter_of_the_rows_is_caught_and_equal_groups_are_not():
    (equal,), (penalised,) = (default_verdicts(Applicants(8000, 2, penalty), 20) for penalty in (0, 0.6))
    assert (equal["fail"], equal["pass"], penalised["fail"]) == (0, 1, 1)
