"""The first screen."""

import pandas as pd
import pytest

from tests.dossier.reports import case, cell, finding, metric, report
from validation_assets import compare
from validation_assets.dossier.answer import deciding_checks, plain_answer
from validation_assets.dossier.render import render
from validation_assets.dossier.wording import decision, tally

SCORES = [metric("new", "auc", 0.86), metric("old", "auc", 0.84)]


def drop(value, low, high, name="auc", verdict="PASS", **details):
    figures = {"value": value, "low": low, "high": high, "limit": 0.01}
    details = {"incumbent": "old"} | details
    return finding("quality_drop", verdict, backend="new", subject=[name], details=details, **figures)


@pytest.mark.parametrize(
    ("measured", "said"),
    [
        (
            drop(-0.02, -0.03, -0.01),
            "new is better than old by 0.02 in AUC (between 0.01 and 0.03): 0.86 against",
        ),
        (drop(0.1, 0.05, 0.2, "rmse"), "new is worse than old by 10% in RMSE (between 5% and 20%)."),
        (drop(-0.02, -0.05, 0.01), "may be chance: it could be anywhere from 0.05 better to 0.01 worse."),
        (drop(-0.02, None, None), "No interval says how sure that is."),
        (drop(0, -0.01, 0.01), "new and old have the same AUC on these rows."),
    ],
)
def test_it_says_who_is_better_and_claims_no_more_than_the_interval(measured, said):
    assert said in plain_answer(case(measured, metrics=SCORES))[0]


def test_it_gives_the_thresholds_and_costs():
    costs = [metric("new", "expected_cost", 0.4), metric("old", "expected_cost", 0.5)]
    result = case(drop(-0.2, -0.3, -0.1, "expected_cost", thresholds={"old": 0.5, "new": 0.2}), metrics=costs)
    assert plain_answer(result)[1:] == [
        "The threshold is 0.2 for new, 0.5 for old.",
        "The expected cost a row is 0.4 with new, 0.5 with old.",
    ]
    assert plain_answer(case()) == []


def test_what_blocks_leads_the_deciding_checks_and_comes_before_the_scope():
    blocking = finding("metric_limit", "FAIL", value=0.7, low=0.68, high=0.72, limit=0.75, at_least=True)
    result = case(finding(), drop(-0.02, -0.03, -0.01), blocking, metrics=SCORES)
    assert [row[0].text for row in deciding_checks(result, 3).rows] == ["metric_limit", "quality_drop"]
    for text in render(report(result)).values():
        assert text.index("new is better than old") < text.index("Deciding check") < text.index("Scope")


def test_a_pass_that_rests_on_a_review_says_so():
    waived = finding("target_copy", subject=["boat"], details={"reviewed": "Known in advance."})
    assert "A review, not a measurement, waived the suspicion about boat." in decision(case(waived)).why
    assert "review" not in decision(case()).why


def test_a_figure_without_a_limit_is_measured_and_a_required_one_is_not_checked():
    shown = finding("disagreement", "NOT_CHECKED", value=0.04, required=False)
    owed = finding("latency_ratio", "NOT_CHECKED", value=1.2)
    assert list(tally([shown, owed]).values()) == ["1 not checked", "1 measured without a limit"]
    unchecked, results = (
        render(report(case(shown, owed)))["dossier.md"].split("## What was not")[1].split("## Results")
    )
    assert "latency_ratio" in unchecked and "disagreement" not in unchecked
    assert "**MEASURED** disagreement" in results


def test_a_leaked_score_is_not_called_the_best():
    text = render(report(case(finding("group_overlap", "FAIL"))))["dossier.md"]
    assert "Suspect AUC" in text and "Best AUC" not in text


def test_a_saved_model_has_no_time_to_fit():
    assert "| Fit |" in render(report())["dossier.md"]
    assert "| Fit |" not in render(report(case(cells=[cell(learns=False)])))["dossier.md"]


def test_the_prices_of_errors_are_stated_with_the_answer():
    table = pd.DataFrame({"id": range(80), "y": [0, 1] * 40, "prediction": [0.2, 0.7] * 40, "loan": 900})
    result = compare(table, table, decision={"costs": {"false_positive": 1200, "false_negative": "loan"}})
    said = 'A false positive costs 1,200, and a false negative its row\'s "loan".'
    assert said in plain_answer(result.cases[0])
