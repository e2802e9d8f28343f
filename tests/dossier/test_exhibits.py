from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from sklearn import metrics

from tests.dossier.reports import cell, metric
from tests.stats.builders import binary, evidence_of, partitions
from validation_assets.capabilities.decisions.section import Decision
from validation_assets.pipeline.exhibits import standard_exhibits


def plots(evidence):
    return {plot.title: plot for plot in standard_exhibits(evidence)}


def test_calibration_tells_an_honest_model_from_an_overconfident_one():
    y, logit = binary(20_000)
    predictions = {
        "honest": expit(logit),
        "bold": expit(3 * logit),
        "flat": np.full(len(y), 0.5),
        "ranks": logit,
    }
    plot = plots(evidence_of(y, predictions, splits=partitions(len(y), 3, 2)))["Calibration"]
    gaps = {series.name: np.abs(np.subtract(series.x, series.y)).max() for series in plot.series}
    assert list(gaps) == ["honest", "bold", "flat", "perfect"]
    assert gaps["honest"] < 0.04 < 0.15 < gaps["bold"]
    assert len(plot.series[2].x) == 1
    assert plot.caption.startswith("20,000 test rows")


def test_many_classes_are_calibrated_on_the_likeliest():
    y = np.arange(300) % 3
    stated = np.where(np.eye(3)[y] == 1, 0.6, 0.2)
    curve = plots(evidence_of(y, {"shy": stated}, task="multiclass"))["Calibration"].series[0]
    assert (curve.x, curve.y) == (pytest.approx([0.6]), (1.0,))


def test_regression_draws_the_best_backend_on_matching_rows():
    y = np.arange(1000.0)
    evidence = evidence_of(y, {"far": y + 50, "near": y + 1}, task="regression", splits=partitions(1000, 2))
    evidence = replace(evidence, metrics=[metric("far", "rmse", 50), metric("near", "rmse", 1)])
    dots = plots(evidence)["Predicted against actual"].series[0]
    assert dots.name == "near"
    assert set(np.subtract(dots.y, dots.x)) == {1}


def decided(rows=4000):
    """A weighted decision at 0.2, where a miss costs five times a false alarm."""
    y, logit = binary(rows)
    weights = np.random.default_rng(1).uniform(0.2, 3, rows)
    policy = Decision(threshold=0.2, costs={"false_positive": 1, "false_negative": 5})
    evidence = evidence_of(y, {"model": expit(logit), "flat": np.full(rows, 0.5)}, policy=policy)
    evidence.rows["weight"] = weights
    return y, expit(logit), weights, plots(evidence)


def test_the_curves_and_the_operating_point_are_scikit_learns():
    y, stated, weights, drawn = decided()
    curve, point, _ = drawn["ROC curve"].series
    area = metrics.roc_auc_score(y, stated, sample_weight=weights)
    assert np.trapezoid(curve.y, curve.x) == pytest.approx(area, abs=1e-3)
    recall = metrics.recall_score(y, stated >= 0.2, sample_weight=weights)
    precision = metrics.precision_score(y, stated >= 0.2, sample_weight=weights)
    assert point.y == pytest.approx([recall])
    point = drawn["Precision against recall"].series[1]
    assert (*point.x, *point.y) == pytest.approx([recall, precision])
    assert "at the threshold 0.2" in drawn["ROC curve"].caption


def test_the_cost_curve_and_the_confusion_table_use_the_weights():
    y, stated, weights, drawn = decided()
    curve, point = drawn["Cost against threshold"].series
    for threshold, cost in zip((*curve.x[::20], *point.x), (*curve.y[::20], *point.y), strict=True):
        each = np.where(stated >= threshold, 1 - y, 5 * y)
        assert cost == pytest.approx(np.average(each, weights=weights))
    (left, false_alarms), (missed, found) = metrics.confusion_matrix(y, stated >= 0.2, sample_weight=weights)
    assert drawn["Confusion table"].rows[0][2:] == pytest.approx([found, missed, false_alarms, left])


def test_labels_get_a_confusion_table_and_no_curve():
    y, logit = binary(500)
    cells = [cell("labels", "all", labels_only=True)]
    assert list(plots(evidence_of(y, {"labels": (logit > 0) * 1.0}, cells=cells))) == ["Confusion table"]


def test_many_classes_get_true_against_decided():
    y = np.arange(300) % 3
    evidence = evidence_of(y, {"shifted": np.eye(3)[np.where(y == 0, 1, y)]}, task="multiclass")
    assert plots(evidence)["Confusion table of shifted"].rows[0] == ("a", 0, 100, 0)


def test_residuals_show_where_a_model_predicts_too_little():
    y = np.arange(1000.0)
    evidence = evidence_of(y, {"capped": np.where(y < 500, y, 250 + y / 2)}, task="regression")
    curve = plots(evidence)["Residuals"].series[0]
    assert (curve.y[0], curve.y[-1]) == (0, pytest.approx(225, abs=1))


def test_quality_against_cost_needs_two_timed_learners():
    y, logit = binary(200)
    evidence = evidence_of(y, {"a": expit(logit), "bb": expit(logit)}, splits=partitions(200, 2))
    evidence = replace(evidence, metrics=[metric("a", "log_loss", 0.5), metric("bb", "log_loss", 0.4)])
    assert "Quality against cost" not in plots(evidence)
    timed = plots(replace(evidence, cells=[cell("a"), cell("bb")]))["Quality against cost"]
    assert [(each.x, each.y) for each in timed.series] == [((0.04,), (0.5,)), ((0.16,), (0.4,))]


def test_no_finished_cell_gives_no_plot():
    y, logit = binary(50)
    assert plots(evidence_of(y, {"a": expit(logit)}, cells=[cell("a", outcome="error")])) == {}
