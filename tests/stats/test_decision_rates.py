"""A seeded short form of the study of decisions and floors."""

import pytest

from benchmarks.error_rates.decisions import Setting, measure_decisions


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
