import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from validation_assets import compare

ROWS, RANDOM = 8000, np.random.default_rng(0)
RISK, NOISE = RANDOM.normal(-1, 1, ROWS), RANDOM.normal(size=ROWS)
OLD = pd.DataFrame({"id": range(ROWS), "y": (RANDOM.random(ROWS) < expit(RISK)).astype(int)}).assign(
    age=RANDOM.integers(18, 46, ROWS),
    region=RANDOM.choice(["east", "north", "west"], ROWS),
    income=np.where(RANDOM.random(ROWS) < 0.1, np.nan, RANDOM.lognormal(10, 0.5, ROWS)),
    opened=pd.Timestamp("2024-01-01") + pd.to_timedelta(RANDOM.integers(0, 60, ROWS), "D"),
    prediction=expit(RISK),
)


def conditions(new, old=OLD, **settings):
    result = compare(old, old.assign(prediction=new), **settings)
    found = [finding for finding in result.findings if finding.check == "where_they_differ"]
    assert found and not any(finding.required for finding in found)
    return [finding for finding in found if "condition" in finding.details]


def test_a_planted_fault_is_named_and_measured_on_other_rows():
    (found,) = conditions(expit(RISK + 3 * ((OLD["age"] < 25) & (OLD["region"] == "west"))))
    assert (found.details["condition"], found.subject) == ("age < 25 and region = west", ("age", "region"))
    assert found.details["worse"] and found.low > 0 and 280 < found.details["rows"] < 390


def test_a_penalty_shows_as_changed_decisions_with_no_column_declared():
    found = conditions(expit(RISK + 0.6 * (OLD["age"] < 25)), decision={"threshold": 0.2})
    assert "age" in found[0].subject and 'decided "1" goes from' in found[0].message


@pytest.mark.parametrize(
    ("member", "text"),
    [(OLD["income"].isna(), "income is missing"), (OLD["opened"] >= "2024-02-15", "opened >= 2024-02-15")],
)
def test_gaps_and_dates_in_a_weighted_regression(member, text):
    old = OLD.assign(y=RISK + NOISE, prediction=RISK, w=1 + OLD["id"] % 3)
    assert [each.details["condition"] for each in conditions(RISK + 3 * member, old, weight="w")] == [text]


@pytest.mark.parametrize("noise", [0, 0.3, 1])
def test_differences_that_follow_no_column_give_no_condition(noise):
    assert not conditions(expit(RISK + noise * NOISE))


def test_one_units_fault_is_not_confirmed_by_its_own_rows():
    old = OLD.assign(group=OLD["id"] // 200, branch=(OLD["id"] // 200).map("b{}".format))
    assert not any(conditions(expit(RISK + 3 * (old["branch"] == "b7")), old, seed=seed) for seed in range(3))


def test_few_rows_are_not_searched():
    assert not conditions(1 - OLD["prediction"][:150], OLD[:150])
