"""The parts of the leak audit that need a model, and the audit as a whole through the pipeline."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.data.tables import dataset_of
from tests.stats.builders import evidence_of
from tests.support import findings, small_table
from validation_assets import audit
from validation_assets.checks.base import CHECKS
from validation_assets.pipeline.contrast_folds import joined
from validation_assets.records.errors import InputError
from validation_assets.records.estimate import MetricEstimate
from validation_assets.records.predictor import Predictor
from validation_assets.records.probe import Subject
from validation_assets.variants.base import PROBES

DATASET = dataset_of(small_table(), target="label")
TEST = np.arange(100, 240)


class Formula(Predictor):
    def __init__(self, formula):
        self.formula = formula

    def predict(self, features):
        return 1 / (1 + np.exp(-self.formula(features["a"].to_numpy())))


def scored(**fields):
    y = DATASET.facts.encode(DATASET.rows["y"])
    return evidence_of(y, {"m": np.full(len(y), 0.5)}, examples=DATASET.examples[["a"]], **fields)


def outputs(check, evidence):
    return list(CHECKS.parse(check).evaluate(evidence))


def consistency(fitted, reloaded=None):
    saved = pd.DataFrame({"row": TEST, "prediction": Formula(fitted).predict(DATASET.features(TEST))})
    load = lambda: Formula(reloaded or fitted)  # noqa: E731
    subject = Subject(
        "m", "holdout", 0, DATASET, np.arange(100), TEST, load, {"predictions": saved}, 1, Path()
    )
    changes = PROBES.parse("inference_consistency").run(subject)["consistency"].assign(backend="m")
    (finding,) = outputs("inference_consistency", scored(tables={"consistency": changes}))
    return finding.verdict, set(finding.details.get("rows_changed", ()))


def test_each_inconsistency_is_told_apart():
    assert consistency(lambda a: a) == ("PASS", set())
    assert consistency(lambda a: a - a.mean()) == ("FAIL", {"alone", "batch"})
    assert consistency(np.cumsum) == ("FAIL", {"alone", "batch", "reordered"})
    assert consistency(lambda a: a, reloaded=lambda a: a / 2) == ("FAIL", {"reloaded"})
    assert consistency(lambda a: a if len(a) > 1 else a * np.nan) == ("FAIL", {"alone"})


def test_consistency_does_not_pass_without_its_probe():
    assert [(f.verdict, f.is_open) for f in outputs("inference_consistency", scored())] == [
        ("NOT_CHECKED", True)
    ]
    files = evidence_of(np.array([0, 1]), {"m": np.array([0.2, 0.7])})
    assert outputs("inference_consistency", files)[0].verdict == "NOT_APPLICABLE"


@pytest.mark.parametrize(("auc", "verdict"), [(0.99, "INCONCLUSIVE"), (0.989, "PASS")])
def test_a_score_too_good_is_remarked(auc, verdict):
    evidence = scored(metrics=[MetricEstimate(backend="m", metric="auc", value=auc)])
    assert [finding.verdict for finding in outputs("suspicious_score", evidence)] == [verdict]
    documents = replace(evidence, facts=evidence.facts.model_copy(update={"task": "generation"}))
    assert outputs("suspicious_score", documents)[0].verdict == "NOT_APPLICABLE"


@pytest.mark.parametrize(
    ("y", "sure", "verdict"), [([0, 2], 1, "INCONCLUSIVE"), ([0, 2], 0, "PASS"), ([2, 2], 1, "NOT_CHECKED")]
)
def test_a_class_that_no_test_row_has_neither_hides_a_score_nor_blocks_the_case(y, sure, verdict):
    y = np.array(y * 10)
    evidence = evidence_of(y, {"m": np.eye(3)[y] * sure + (1 - sure) / 3}, task="multiclass")
    evidence.metrics = [MetricEstimate(backend="m", metric="auc", value=None)]
    assert [finding.verdict for finding in outputs("suspicious_score", evidence)] == [verdict]


def test_a_cost_on_other_folds_keeps_the_declared_groups_whole():
    units = joined(pd.Series([1, 2, 2, 3, None, None]), pd.Series(list("aabcde")))
    assert list(pd.factorize(units)[0]) == [0, 0, 0, 1, 2, 3]


def test_the_eight_kinds_claim_nothing_for_a_saved_model_or_a_check_that_did_not_run():
    table, finding = outputs("leakage_kinds", scored())
    assert [status for _, status, _ in table.rows] == ["NOT_CHECKED"] * 8
    assert not finding.is_open
    table, _ = outputs("leakage_kinds", scored(fixed_backends=frozenset()))
    assert [status for _, status, _ in table.rows].count("prevented") == 2


def test_findings_are_priced_reviewed_and_shown_under_the_users_names(tmp_path):
    table = small_table().rename(columns={"a": "km, total", "b": "MDVP:Fo(Hz)", "colour": "größe"})
    is_yes = table["label"] == "yes"
    table["<script>x</script>"] = np.where(is_yes, "=SUM(A1)", "open")
    table["a b"], table["a_b"] = table["km, total"].where(is_yes), table["km, total"].round(1)
    settings = {"unavailable": ["a_b"], "reviewed": [{"columns": ["a b"], "reason": "Asked at sign-up."}]}
    copied = pd.concat([table, table.head(80)])
    result = audit(copied, target="label", backends="lightgbm", cv="holdout", out=tmp_path, settings=settings)
    (case,) = result.cases
    assert (result.verdict, result.complete) == ("FAIL", True)
    assert findings(case, "target_copy")[0].subject == ("<script>x</script>",)
    assert [(f.verdict, f.details["reviewed"]) for f in findings(case, "missingness_leak")] == [
        ("PASS", "Asked at sign-up.")
    ]
    assert "AUC is 1.000 with a_b and" in findings(case, "unavailable_column")[0].message
    assert "with equal rows kept on one side" in findings(case, "duplicate_rows")[0].message
    assert "Look first at" in findings(case, "suspicious_score")[0].message
    assert [finding.verdict for finding in findings(case, "inference_consistency")] == ["PASS"]
    page = Path(case.dossier).read_text()
    assert "The eight kinds of leakage" in page and "&lt;script&gt;x" in page and "<script>" not in page


def test_an_unknown_unavailable_column_is_bad_input(tmp_path):
    with pytest.raises(InputError, match=r'unavailable: "color" is not a column\. Did you mean "colour"'):
        audit(small_table(), target="label", out=tmp_path, settings={"unavailable": ["color"]})


@pytest.mark.e2e
@pytest.mark.parametrize(
    ("file", "settings", "check", "least_cost"),
    [
        ("titanic3", {"target": "survived"}, "missingness_leak", 0.08),
        ("parkinsons", {"target": "status"}, "undeclared_group", 0.08),
        ("bike_hour", {"target": "cnt", "time": "dteday"}, "target_from_pair", 0.1),
        (
            "bank-additional",
            {"target": "y", "settings": {"unavailable": ["duration"]}},
            "unavailable_column",
            0.1,
        ),
    ],
)
def test_real_leaks_are_priced(real_data, tmp_path, file, settings, check, least_cost):
    (case,) = audit(real_data / f"{file}.csv", backends="lightgbm", out=tmp_path, **settings).cases
    cost = findings(case, check)[0].details["cost"]
    print(file, cost)
    assert cost["before"] - cost["after"] > least_cost


@pytest.mark.e2e
def test_telco_stays_quiet(real_data, tmp_path):
    result = audit(real_data / "Telco-Customer-Churn.csv", target="Churn", backends="lightgbm", out=tmp_path)
    assert result.verdict == "PASS"
    assert "contrast" not in {cell.step for cell in result.cases[0].cells}
