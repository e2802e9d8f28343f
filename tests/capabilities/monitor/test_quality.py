import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from tests.capabilities.monitor.streams import date, flipped, found, log, people, since, true_score, watch
from validation_assets.records.errors import InputError

LOOSE = {"max_quality_drop": 0.06}


def test_a_sound_log_passes_and_flipped_labels_alarm_at_once(tmp_path):
    table = log()
    assert watch(tmp_path, table, thresholds=LOOSE).exit_code == 0
    result = watch(tmp_path, flipped(table, since(table, 9)), thresholds=LOOSE)
    assert [each.check for each in result.findings if each.is_open] == ["quality_holds"]
    assert (result.exit_code, found(result, "quality_holds").details["first_period"]) == (1, date(9))
    assert f"alarm began: {date(9)}" in result.cases[0].dossier.read_text()


@pytest.mark.parametrize(
    ("kept", "said"),
    [
        (lambda table: table.index < 0, "no label has arrived"),
        (lambda table: table.index % 200 == 0, "too few"),
        (lambda table: table["score"] < 0.5, "selectively"),
        (lambda table: (table["churned"] == 1) | (table.index % 4 == 0), "selectively"),
    ],
)
def test_labels_that_are_absent_few_or_selective_neither_pass_nor_alarm(tmp_path, kept, said):
    table = log()
    result = watch(tmp_path, table.assign(churned=table["churned"].where(kept(table))), thresholds=LOOSE)
    assert result.verdict == "INCONCLUSIVE"
    assert said in found(result, "quality_holds").message
    assert found(result, "expected_quality").verdict == "NOT_CHECKED"


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda t: t.assign(score=t["score"].where(~since(t, 4), 0.01 + 0.98 * t["churned"])), "equal the"),
        (lambda t: pd.concat([t[:500]] * 6).assign(at=t["at"].to_numpy()), f"rows of {date(0)}"),
        (lambda t: t.assign(churned=t["churned"].where(~since(t, 5), 0)), "give the metric no value"),
    ],
)
def test_labels_that_are_copies_or_of_one_class_approve_nothing(tmp_path, spoil, said):
    result = watch(tmp_path, spoil(log(6)), thresholds={"primary": "auc", "max_quality_drop": 0.1})
    assert result.verdict == "INCONCLUSIVE" and said in found(result, "quality_holds").message


def test_a_good_model_of_labels_may_be_right_in_whole_small_periods(tmp_path):
    def nearly_right(table):
        return table.assign(score=table["churned"].where(table.index % 50 > 0, 1 - table["churned"]))

    table, reference = nearly_right(log(40, 30)), nearly_right(people(5000))
    assert watch(tmp_path, table, reference, thresholds=LOOSE).verdict == "PASS"


def test_nonsense_does_not_keep_a_pass_and_a_limit_beyond_any_drop_is_refused(tmp_path):
    table, reference = (rows.assign(score=1 - rows["score"]) for rows in (log(6), people(5000)))
    result = watch(tmp_path, table, reference, thresholds={"max_quality_drop": 0.3})
    assert [each.check for each in result.findings if each.is_open] == ["plausible_answers"]
    with pytest.raises(InputError, match="no drop in AUC can exceed 1"):
        watch(tmp_path, table, thresholds={"primary": "auc", "max_quality_drop": 2})


def test_a_log_cannot_be_its_own_reference(tmp_path):
    log(2).to_csv(file := tmp_path / "log.csv", index=False)
    with pytest.raises(InputError, match="its own reference"):
        watch(tmp_path, file, file)


def test_labels_that_follow_the_prediction_alarm_on_harm_alone(tmp_path):
    limits = {"labels_selected_by": "prediction", "primary": "auc"}
    for table, verdict in ((log(), "INCONCLUSIVE"), (flipped(log(), True), "FAIL")):
        table["churned"] = table["churned"].where(table["score"] < 0.5)
        assert watch(tmp_path, table, thresholds=limits).verdict == verdict


def test_thin_labels_are_pooled_and_weights_count(tmp_path):
    table, reference = (
        log(6, 20).assign(w=lambda t: t["age"] / 10),
        people(3000).assign(w=lambda t: t["age"] / 10),
    )
    finding = found(
        watch(tmp_path, table, reference, weight="w", thresholds={"primary": "auc"}), "quality_holds"
    )
    before, now = (
        roc_auc_score(t["churned"], t["score"], sample_weight=t["w"]) for t in (reference, table[:100])
    )
    assert (finding.value, finding.details["looks"]) == (pytest.approx(before - now), 1)


def test_harder_rows_warn_before_labels_arrive(tmp_path):
    table = log(12, 2000)
    table = table[(table["score"] - 0.5).abs() < 0.2].assign(churned=np.nan)
    finding = found(watch(tmp_path, table), "expected_quality")
    assert (finding.verdict, finding.required) == ("INCONCLUSIVE", True)
    assert finding.details["expected"] == pytest.approx(0.665, abs=0.03)


def test_slices_floors_and_costs_judge_the_log_and_not_the_reference(tmp_path):
    table = log()
    result = watch(
        tmp_path,
        flipped(table, table["plan"] == "pro", 0.6),
        thresholds={"primary": "expected_cost", "slices": ["plan"], "max_quality_drop": 0.9},
        decision={"costs": {"false_positive": 30, "false_negative": "age"}},
        require={"auc": {"at_least": 0.79}},
    )
    verdicts = {(each.check, *each.subject): each.verdict for each in result.findings}
    assert verdicts["quality_holds", "expected_cost"] == "PASS"
    assert verdicts["quality_holds", "expected_cost", "plan", "pro"] != "PASS"
    assert verdicts["metric_limit", "auc"] == "FAIL"


def test_a_challenger_is_settled_either_way(tmp_path):
    table = log()
    good, poor = table["score"], 0.5 + (table["score"] - 0.5) / 3
    for model, shadow, verdict in (
        (poor, good, "PASS"),
        (good, poor, "FAIL"),
        (poor, good[::2], "INCONCLUSIVE"),
    ):
        finding = found(watch(tmp_path, table.assign(score=model, b=shadow), challenger="b"), "quality_drop")
        assert (finding.verdict, finding.details["settled"]) == (verdict, verdict != "INCONCLUSIVE")


def test_a_group_that_loses_its_favourable_decisions_is_an_alarm(tmp_path):
    table, reference = (t.assign(sex=np.where(t.index % 2, "f", "m")) for t in (log(), people(5000)))
    fairness = {"groups": ["sex"], "favourable": 0, "max_harm": 0.1, "min_selection_ratio": 0.8}
    penalised = table.assign(
        score=table["score"] ** np.where(since(table, 6) & (table["sex"] == "f"), 0.4, 1)
    )
    for rows, verdict in ((table, "PASS"), (penalised, "FAIL")):
        findings = [
            f for f in watch(tmp_path, rows, reference, fairness=fairness).findings if f.family == "fairness"
        ]
        assert [(each.subject, each.verdict) for each in findings] == [(("sex",), verdict)] * 2


def test_a_model_scores_the_log_and_knows_predictions_that_are_not_its_own(tmp_path):
    table = log(4)
    unlogged = watch(tmp_path, table.drop(columns="score"), model=true_score)
    rounded = watch(tmp_path, table.assign(score=table["score"].round(3)), model=true_score)
    assert found(unlogged, "quality_holds").value == pytest.approx(
        found(rounded, "quality_holds").value, abs=1e-3
    )
    assert [found(each, "predictions_match").verdict for each in (unlogged, rounded)] == [
        "NOT_APPLICABLE",
        "PASS",
    ]
    table.loc[since(table, 2), "score"] **= 1.05
    assert found(watch(tmp_path, table, model=true_score), "predictions_match").details[
        "first_period"
    ] == date(2)


def test_regression_and_several_classes(tmp_path):
    def amounts(rows, noise):
        return rows.assign(score=rows["age"] * 1.0, churned=rows["age"] + noise * np.sin(rows.index * 1.7))

    finding = found(watch(tmp_path, amounts(log(4), 3), amounts(people(2000), 2)), "quality_holds")
    assert (finding.verdict, finding.value) == ("FAIL", pytest.approx(0.5, abs=0.01))

    def classes(rows, sure):
        stated = (pd.get_dummies(rows["plan"], prefix="p") * (sure - (1 - sure) / 2) + (1 - sure) / 2).astype(
            float
        )
        return rows.drop(columns=["score", "churned"]).join(stated)

    result = watch(tmp_path, classes(log(3), 0.6), classes(people(900), 0.8), target="plan", prediction="p_")
    assert found(result, "quality_holds").value == pytest.approx(np.log(0.8 / 0.6))
