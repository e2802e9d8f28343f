from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from tests.dossier.reports import cell, metric
from tests.stats.builders import binary, evidence_of, partitions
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
