"""Thresholds, costs, weights and floors, on prediction tables."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn import metrics as sk
from typer.testing import CliRunner

from tests.stats.builders import binary, evidence_of, noisy, partitions
from validation_assets import compare
from validation_assets.capabilities.decisions.checks.decision_rule import DecisionRuleCheck
from validation_assets.capabilities.decisions.checks.metric_limit import MetricLimit
from validation_assets.capabilities.decisions.goal import rule_for_goal
from validation_assets.capabilities.decisions.section import Decision
from validation_assets.capabilities.swap.section import Swap
from validation_assets.case.translate import build_case
from validation_assets.case.watch import Watch
from validation_assets.cli.decision_options import DecisionOptions
from validation_assets.cli.main import app
from validation_assets.data.roles import TableSettings
from validation_assets.operations.versions.version_case import version_case
from validation_assets.records.cell import Cell
from validation_assets.records.errors import InputError

Y, LOGIT = binary(3000, shift=-1)
RISK = expit(LOGIT)
AMOUNT = np.random.default_rng(3).lognormal(1, 0.5, 3000)
OLD = pd.DataFrame({"id": range(3000), "y": Y, "prediction": RISK, "amount": AMOUNT})
OLD["region"] = np.where(OLD["id"] < 600, "west", "east")
NEW = OLD.assign(prediction=noisy(LOGIT, 0.1))
COSTS = {"false_positive": 1, "false_negative": 4}


def found(result, check):
    return next(finding for finding in result.findings if finding.check == check)


def estimate(result, metric, backend="incumbent"):
    return next(m for m in result.cases[0].metrics if (m.backend, m.metric) == (backend, metric))


def test_a_threshold_for_each_model_moves_its_decisions_and_is_stated():
    cuts = {"incumbent": float(RISK[0]), "candidate": 0.7}
    result = compare(OLD, OLD, decision={"threshold": cuts}, thresholds={"primary": "f1"})
    assert estimate(result, "recall").value == pytest.approx(sk.recall_score(Y, cuts["incumbent"] <= RISK))
    drop, changed = found(result, "quality_drop"), found(result, "disagreement")
    assert (drop.verdict, drop.method) == ("FAIL", "pearson_score")
    assert drop.low < drop.value < drop.high
    assert changed.value == pytest.approx(np.mean((cuts["incumbent"] <= RISK) != (RISK >= 0.7)))
    for finding in (drop, changed):
        assert "threshold 0.7 for candidate" in finding.message
        assert finding.details["thresholds"] == cuts


def swap_findings(evidence, **limits):
    checks = Swap(incumbent="old", candidate="new", **limits).checks()
    return {c.check: next(iter(c.evaluate(evidence))) for c in checks if c.check != "valid_evaluation"}


def cells(**own):
    return [Cell(backend=name, split="all", seed=0, outcome="ok", **more) for name, more in own.items()]


def test_the_same_model_cut_at_50_and_at_90_fails():
    own = cells(old={"threshold": 0.5}, new={"threshold": 0.9})
    evidence = evidence_of(Y, {"old": RISK, "new": RISK}, cells=own)
    limited = swap_findings(evidence, primary="f1", max_disagreement=0.05)
    assert limited["quality_drop"].verdict == limited["disagreement"].verdict == "FAIL"
    assert limited["decision_drop"].verdict == "NOT_APPLICABLE"
    by_default = swap_findings(evidence)
    assert "identical" not in by_default["quality_drop"].message
    assert by_default["decision_drop"].is_open
    priced = evidence_of(Y, {"old": RISK, "new": RISK}, cells=own, policy=Decision(costs=COSTS))
    assert swap_findings(priced)["decision_drop"].verdict == "FAIL"


def test_a_gain_in_recall_does_not_hide_a_rise_in_the_stated_cost():
    decision = {"threshold": {"incumbent": 0.2, "candidate": 0.001}, "costs": COSTS}
    result = compare(OLD, OLD, decision=decision, thresholds={"primary": "recall"})
    assert (found(result, "quality_drop").verdict, found(result, "decision_drop").verdict) == ("PASS", "FAIL")


def test_a_likely_rise_in_cost_holds_back_a_pass():
    decision = {"threshold": {"incumbent": 0.2, "candidate": 0.36}, "costs": COSTS}
    result = compare(OLD[:700], OLD[:700], decision=decision)
    rise = found(result, "decision_drop")
    assert rise.low < rise.limit < rise.value
    assert [finding.check for finding in result.findings if finding.is_open] == ["decision_drop"]


def test_labels_are_judged_as_decisions_and_no_threshold_moves_them():
    answers, own = {"old": RISK, "new": 1.0 * (RISK >= 0.3)}, cells(old={}, new={"labels_only": True})
    evidence = evidence_of(Y, answers, cells=own, policy=Decision(threshold=0.3))
    findings = swap_findings(evidence)
    assert (findings["quality_drop"].subject, findings["disagreement"].value) == (("balanced_accuracy",), 0)
    assert findings["calibration"].verdict == findings["confident_disagreement"].verdict == "NOT_APPLICABLE"
    assert swap_findings(evidence, primary="auc")["quality_drop"].is_open


def test_costs_imply_a_threshold_and_may_be_a_column():
    result = compare(OLD, NEW, decision={"costs": COSTS})
    assert estimate(result, "expected_cost").value == pytest.approx(
        np.where(RISK >= 0.2, 1 - Y, 4 * Y).mean()
    )
    assert "0.2 (implied by the costs)" in found(result, "disagreement").message
    assert not found(result, "decision_drop").is_open
    result = compare(OLD, NEW, decision={"threshold": 0.3, "costs": COSTS | {"false_negative": "amount"}})
    assert estimate(result, "expected_cost").value == pytest.approx(
        np.where(RISK >= 0.3, 1 - Y, AMOUNT * Y).mean()
    )


def test_a_cost_matrix_decides_by_least_expected_cost():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(600, 3))
    y, shares = (logits + rng.gumbel(size=(600, 3))).argmax(axis=1), softmax(logits, axis=1)
    table = pd.DataFrame(shares, columns=["p_0", "p_1", "p_2"]).assign(id=range(600), y=y)
    matrix = np.array([[0, 1, 2], [3, 0, 1], [9, 4, 0]])
    costs = {"matrix": {true: dict(enumerate(line)) for true, line in enumerate(matrix.tolist())}}
    result = compare(table, table, decision={"costs": costs})
    assert estimate(result, "expected_cost").value == pytest.approx(
        matrix[y, (shares @ matrix).argmin(1)].mean()
    )
    with pytest.raises(InputError, match="no cost for 1 decided as 0"):
        compare(table, table, decision={"costs": {"matrix": {0: {1: 1, 2: 1}}}})


def test_a_threshold_cuts_scores_too():
    scores = OLD.assign(prediction=LOGIT * 100)
    result = compare(scores, scores, decision={"threshold": -50}, thresholds={"primary": "recall"})
    assert estimate(result, "recall").value == pytest.approx(sk.recall_score(Y, LOGIT >= -0.5))
    assert compare(scores, scores, thresholds={"primary": "recall"}).verdict != "PASS"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"decision": {"threshold": 20}}, "For 20%, write 0.2"),
        ({"decision": {"threshold": {"candidat": 0.2}}}, 'Did you mean "candidate"'),
        ({"decision": {"costs": {"false_positive": 1}}}, "needs both"),
        ({"decision": {"costs": COSTS | {"false_positive": -1}}}, "false_positive"),
        ({"decision": {"costs": COSTS | {"false_positive": "region"}}}, "not a finite number"),
        ({"decision": {"goal": "recall@0.8"}}, "needs training rows"),
        ({"decision": {"goal": "recall@80"}}, "not a goal"),
        ({"thresholds": {"primary": "expected_cost"}}, "no costs are given"),
        ({"require": {"auc": {"at_least": 75}}}, "lies from 0 to 1"),
        ({"require": {"auc": {}}}, 'needs "at_least"'),
        ({"require": {"rmse": {"at_most": 1}}}, "not a metric of a binary task"),
        ({"require": {"auc": {"at_least": 0.5, "slices": "regoin"}}}, 'Did you mean "region"'),
        ({"weight": "amont"}, 'Did you mean "amount"'),
    ],
)
def test_a_setting_that_cannot_hold_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        compare(OLD, NEW, **arguments)


def test_weights_reach_the_drop_the_slices_and_the_disagreement():
    harmed = OLD.assign(prediction=np.where(OLD["id"] < 100, 1 - RISK, RISK))
    weights = np.where(OLD["id"] < 100, 20.0, 1.0)
    limits = {"max_quality_drop": 0.08, "max_slice_drop": 0.4, "slices": ["region"]}
    assert found(compare(OLD, harmed, thresholds=limits), "quality_drop").verdict == "PASS"
    result = compare(OLD.assign(w=weights), harmed, weight="w", thresholds=limits)
    losses = [sk.log_loss(Y, side["prediction"], sample_weight=weights) for side in (OLD, harmed)]
    drop = found(result, "quality_drop")
    assert (drop.verdict, drop.value) == ("FAIL", pytest.approx(losses[1] - losses[0]))
    assert drop.details["units"] == round(weights.sum() ** 2 / (weights**2).sum())
    west = [sk.log_loss(Y[:600], s["prediction"][:600], sample_weight=weights[:600]) for s in (OLD, harmed)]
    assert found(result, "worst_slice").value == pytest.approx(west[1] - west[0])
    assert found(result, "disagreement").value == pytest.approx(weights[:100].sum() / weights.sum())


def test_few_effective_rows_count_as_few_and_the_scale_of_weights_does_not_matter():
    floor = {"accuracy": {"at_least": 0.0}}
    few = compare(OLD.assign(w=np.where(OLD["id"] < 5, 1e6, 1)), NEW, weight="w", require=floor)
    for check in ("quality_drop", "metric_limit"):
        assert found(few, check).verdict == "INCONCLUSIVE"
        assert "5 independent effective rows are too few" in found(few, check).message
    plain, even = (found(compare(OLD.assign(w=7e9), NEW, weight=w), "quality_drop") for w in (None, "w"))
    assert (even.low, even.high) == pytest.approx((plain.low, plain.high))


@pytest.mark.parametrize(("value", "message"), [(-1, "negative"), (np.nan, "missing"), (np.inf, "finite")])
def test_a_bad_weight_is_refused_with_its_row(value, message):
    table = OLD.assign(w=np.where(OLD["id"] == 6, value, 1))
    with pytest.raises(InputError, match=rf"{message}.*\(7\)"):
        TableSettings.dataset(
            build_case({"name": "a", "data": {"file": "a.csv", "target": "y"}, "weight": "w"}).data, table
        )


def test_a_column_named_like_a_weight_gets_a_note_and_stays_a_feature():
    source = build_case({"name": "a", "data": {"file": "a.csv", "target": "y"}}).data
    dataset = source.dataset(OLD.assign(sample_weight=AMOUNT, weightlifter=AMOUNT))
    assert ["--weight" in note for note in dataset.facts.notes if "weight" in note] == [True]
    assert "sample_weight" in dataset.facts.features
    assert "weight" not in dataset.rows


@pytest.mark.parametrize(("limit", "verdict"), [(0.7, "PASS"), (0.81, "INCONCLUSIVE"), (0.9, "FAIL")])
def test_a_floor_binds_the_candidate(limit, verdict):
    result = compare(OLD.assign(prediction=noisy(LOGIT, 3)), NEW, require={"auc": {"at_least": limit}})
    (floor,) = (finding for finding in result.findings if finding.check == "metric_limit")
    assert (floor.verdict, floor.backend, floor.at_least, floor.required) == (
        verdict,
        "candidate",
        True,
        True,
    )


def test_a_floor_in_slices_finds_what_the_whole_hides_also_over_folds():
    answers = {"dummy": np.full(3000, 0.3), "a": np.where(OLD["region"] == "west", RISK[::-1], RISK)}
    evidence = evidence_of(Y, answers, examples=OLD[["region"]], splits=partitions(3000, 3))
    whole, worst, _ = MetricLimit(metric="auc", at_least=0.7, slices="region").evaluate(evidence)
    assert (whole.verdict, worst.verdict, worst.subject) == ("PASS", "FAIL", ("auc", "region", "west"))


def test_a_floor_without_evidence_never_passes():
    evidence = evidence_of(Y, {"a": np.full(3000, 0.1)})
    for settings in ({"metric": "precision"}, {"metric": "mae"}, {"metric": "auc", "backends": ["gone"]}):
        (finding,) = MetricLimit(at_least=0.1, **settings).evaluate(evidence)
        assert (finding.verdict, finding.required) == ("NOT_CHECKED", True)


@pytest.mark.parametrize("goal", ["recall@0.8", "flagged@0.1", "least_cost"])
def test_a_chosen_threshold_meets_its_goal_where_it_was_chosen(goal):
    costs = np.column_stack([4 * Y, 1 - Y])
    flagged = rule_for_goal(goal, Y, RISK, AMOUNT, costs).decide(RISK)
    if goal == "least_cost":
        totals = [AMOUNT @ np.where(cut <= RISK, 1 - Y, 4 * Y) for cut in RISK]
        assert AMOUNT @ costs[np.arange(3000), flagged] == pytest.approx(min(totals))
    elif goal == "flagged@0.1":
        assert 0.098 < np.average(flagged, weights=AMOUNT) <= 0.1
    else:
        assert 0.8 <= sk.recall_score(Y, flagged, sample_weight=AMOUNT) < 0.805


@pytest.mark.parametrize(("seen", "verdict"), [(RISK, "PASS"), (Y, "INCONCLUSIVE"), (None, "NOT_CHECKED")])
def test_a_goal_is_doubted_where_a_fitted_model_knows_the_training_rows(seen, verdict):
    train, test = np.arange(1500), np.arange(1500, 3000)
    answers = {"backend": "a", "split": "s", "seed": 0, "row": train}
    tables = {} if seen is None else {"training_answers": pd.DataFrame(answers | {"prediction": seen[train]})}
    settings = {"policy": Decision(goal="recall@0.8"), "fixed_backends": frozenset("a"), "tables": tables}
    evidence = evidence_of(Y, {"a": RISK}, splits={"s": (train, test)}, **settings)
    assert next(DecisionRuleCheck().evaluate(evidence)).verdict == verdict


def test_a_watched_version_takes_over_the_candidates_threshold_and_floors():
    settings = {
        "name": "a",
        "data": {"file": "a.csv", "target": "y"},
        "weight": "w",
        "swap": {"incumbent": "linear", "candidate": "histgb"},
        "decision": {"threshold": {"linear": 0.2, "histgb": 0.3, "lightgbm": 0.4}},
        "require": {"auc": {"at_least": 0.7, "backends": ["histgb"]}},
    }
    version = {"new_version": {"backend": "weak", "name": "new_version"}}
    case = version_case(build_case(settings), Watch(folder="models"), "v2", version)
    assert (case.decision.threshold, case.data.weight) == ({"linear": 0.2, "new_version": 0.3}, "w")
    assert [check.backends for check in case.all_checks() if check.check == "metric_limit"] == [
        ("new_version",)
    ]


def test_the_flags_say_what_the_keywords_say(tmp_path):
    for name, table in (("old", OLD), ("new", NEW)):
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    words = ["swap", "--incumbent", tmp_path / "old.csv", "--candidate", tmp_path / "new.csv", "--json"]
    words += ["--out", tmp_path / "out", "--weight", "amount", "--cost-fp", "1", "--cost-fn", "amount"]
    words += ["--decision-threshold", "incumbent=0.2,candidate=0.3", "--require", "recall >= 0.95 by region"]
    ended = CliRunner().invoke(app, list(map(str, words)))
    assert ended.exit_code == 1
    expected = compare(
        OLD,
        NEW,
        weight="amount",
        decision={
            "threshold": {"incumbent": 0.2, "candidate": 0.3},
            "costs": COSTS | {"false_negative": "amount"},
        },
        require={"recall": {"at_least": 0.95, "slices": ["region"]}},
    )
    (case,) = json.loads(ended.stdout)["cases"]
    said = [each["message"] for each in case["findings"] if each["check"] != "attempts"]
    assert said == [each.message for each in expected.findings if each.check != "attempts"]


@pytest.mark.parametrize(
    "given",
    [{"require": ["auc"]}, {"require": ["auc>=0.7", "auc>=0.8"]}, {"decision_threshold": ["0,2"]}],
)
def test_a_flag_that_could_be_misread_is_refused(given):
    with pytest.raises(InputError, match=r"^--"):
        DecisionOptions(**given).arguments()
