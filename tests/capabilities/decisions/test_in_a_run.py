"""Weights, costs and threshold goals through the whole pipeline."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from tests.stats.builders import binary
from validation_assets import audit, compare
from validation_assets.store.run import Run

FOREST = {"backend": "sklearn", "name": "forest", "estimator": "sklearn.ensemble:ExtraTreesClassifier"}
COSTS = {"false_positive": 1, "false_negative": 5}


def value(result, backend, metric):
    return next(m.value for m in result.cases[0].metrics if (m.backend, m.metric) == (backend, metric))


def test_a_goal_is_met_on_new_rows_by_a_model_that_memorises_and_no_setting_refits(tmp_path):
    y, logit = binary(3000, shift=-1)
    rng = np.random.default_rng(5)
    table = pd.DataFrame({"x": logit, "noise": rng.normal(size=3000), "w": 1 + 2 * y, "y": y})
    common = {"target": "y", "weight": "w", "cv": "holdout", "out": tmp_path}
    common |= {"backends": ["dummy", FOREST | {"params": {"n_estimators": 30}}]}
    common |= {"settings": {"default_checks": False}}
    first = audit(table, decision={"goal": "recall@0.8"}, require={"auc": {"at_least": 0.6}}, **common)
    assert first.verdict == "PASS"
    # Its own answers to the training rows are all 0 or 1, and would give a recall near 0.6.
    assert value(first, "forest", "recall") == pytest.approx(0.8, abs=0.06)
    assert [f.backend for f in first.findings if f.check == "metric_limit"] == ["forest"]
    run = Run.open_verified(first.cases[0].run_dir)
    assert "w" not in run.report.facts.features
    answers = dict(list(run.tables["predictions"].groupby("backend", observed=True)))
    assert answers["dummy"]["prediction"].mean() == pytest.approx(np.average(y, weights=table["w"]), abs=0.01)
    assert all(cell.settings["fitted_with_weights"] for cell in first.cases[0].cells)
    rows = answers["forest"]["row"]
    expected = roc_auc_score(y[rows], answers["forest"]["prediction"], sample_weight=table["w"][rows])
    assert value(first, "forest", "auc") == pytest.approx(expected)

    second = audit(table, decision={"goal": "least_cost", "costs": COSTS}, **common)
    assert all(cell.reused for cell in (*second.cases[0].cells, *second.cases[0].extra_cells))
    again = compare("dummy", "forest", run=second.cases[0].run_dir, decision={"threshold": 0.99})
    assert value(again, "forest", "expected_cost") > 2 * value(second, "forest", "expected_cost")
