import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from tests.backends import tables
from validation_assets.backends.base import BACKENDS
from validation_assets.backends.common import fitted
from validation_assets.records.errors import InputError, UnsupportedError

TABLE, Y = tables.plain()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"backend": "lightgbm", "params": {"num_leafs": 3}}, 'Did you mean "num_leaf'),
        ({"backend": "lightgbm", "params": {"random_state": 3}}, "the case's seeds"),
        ({"backend": "lightgbm", "params": {"device": "cuda"}}, "runs on the CPU"),
        ({"backend": "lightgbm", "params": {"eta": 1, "learning_rate": 1}}, "the same parameter"),
        ({"backend": "histgb", "name": "deep", "params": {"max_dept": 3}}, 'deep.params: .*"max_depth"'),
        ({"backend": "linear", "params": {"depth": 3}}, "not a parameter of linear"),
        ({"backend": "sklearn", "estimator": "sklearn.svm.SVC", "params": {"gama": 1}}, '"gamma"'),
        ({"backend": "sklearn", "estimator": "sklearn.svm.Nothing"}, "Cannot import"),
        ({"backend": "sklearn", "estimator": "pathlib.Path"}, "no fit method"),
        ({"backend": "autogluon", "models": ["GBMM"]}, 'Did you mean "GBM"'),
        ({"backend": "tabicl", "weights": "absent.ckpt"}, "there is no file"),
    ],
)
def test_a_bad_setting_is_refused_before_anything_runs(settings, message):
    with pytest.raises(InputError, match=message):
        BACKENDS.parse(settings).identity()


@pytest.mark.parametrize(
    ("signs", "message"),
    [
        ({"dept": 1}, 'Did you mean "debt"'),
        ({"plan": 1}, "is a category"),
        ({"debt": 2}, "1, -1 or 0"),
        ([1], "by column"),
    ],
)
def test_a_bad_monotone_constraint(signs, message):
    with pytest.raises(InputError, match=message):
        tables.fit({"backend": "lightgbm", "params": {"monotone_constraints": signs}}, TABLE, Y)


@pytest.mark.parametrize("name", ["xgboost", "mlp", "tabpfn", "tabicl"])
def test_an_absent_extra_says_how_to_install_it(name, monkeypatch):
    backend = BACKENDS.parse(name)
    monkeypatch.setitem(sys.modules, backend.module, None)
    with pytest.raises(InputError, match=rf'pip install "\.\[{name}\]"'):
        backend.identity()


def test_an_alias_replaces_the_default():
    stump = tables.fit({"backend": "lightgbm", "params": {"n_estimators": 1, "max_leaves": 2}}, TABLE, Y)
    assert len(set(stump.predict(TABLE))) == 2
    assert stump.settings["num_iterations"] == 1


def own_pipeline():
    columns = make_column_transformer((OneHotEncoder(), ["plan"]), remainder="passthrough")
    return make_pipeline(columns, RandomForestClassifier(5, random_state=99, n_jobs=-1))


def test_a_users_pipeline_gets_the_table_the_seed_and_the_threads():
    settings = {"backend": "sklearn", "estimator": f"{__name__}:own_pipeline", "encoding": "none"}
    first, second = (tables.reloaded(tables.fit(settings, TABLE, Y, seed=seed)) for seed in (0, 1))
    assert roc_auc_score(Y, first.predict(TABLE.astype({"plan": object}))) > 0.95
    assert (first.predict(TABLE) != second.predict(TABLE)).any()
    assert first.settings["randomforestclassifier__n_jobs"] == 1


@pytest.mark.parametrize(
    ("estimator", "message"),
    [("svm.LinearSVC", "no probabilities"), ("linear_model.Ridge", "is a regressor, and the task is binary")],
)
def test_an_estimator_that_cannot_do_the_task_is_unsupported(estimator, message):
    with pytest.raises(UnsupportedError, match=message):
        tables.fit({"backend": "sklearn", "estimator": f"sklearn.{estimator}"}, TABLE, Y)


def test_autogluon_names_its_models_and_follows_the_seed():
    settings = {"backend": "autogluon", "models": {"XT": {"n_estimators": 5}}}
    first, second = (tables.fit(settings, TABLE, Y, seed=seed) for seed in (0, 1))
    assert "ExtraTrees" in first.settings["fitted"]
    assert (first.predict(TABLE) != second.predict(TABLE)).any()
    with pytest.raises(ValueError, match="n_estimators"):
        tables.fit(settings | {"models": {"LR": {}, "XT": {"n_estimators": -1}}}, TABLE, Y)


def test_levels_of_the_test_rows_do_not_reach_the_model():
    wider = TABLE.assign(plan=TABLE["plan"].cat.set_categories(["a", "pro", "plus", "basic"]))
    answers = [tables.fit("linear", table, Y).predict(TABLE) for table in (TABLE, wider)]
    np.testing.assert_array_equal(*answers)


def test_a_large_table_is_answered_in_batches(monkeypatch):
    predictor = tables.fit("linear", TABLE, Y)
    monkeypatch.setattr(fitted, "_BATCH_VALUES", 1)
    np.testing.assert_allclose(
        predictor.predict(pd.concat([TABLE] * 8)), np.tile(predictor.predict(TABLE), 8)
    )


def test_the_boosted_defaults_agree_on_telco_and_weak_does_not(real_data):
    table = pd.read_csv(real_data / "Telco-Customer-Churn.csv", na_values=" ").drop(columns="customerID")
    y = (table.pop("Churn") == "Yes").to_numpy(int)
    table = table.astype({name: "category" if table[name].dtype == object else float for name in table})
    test = np.arange(len(y)) % 3 == 0
    answers = {
        name: tables.fit(name, table[~test], y[~test]).predict(table[test])
        for name in ("histgb", "lightgbm", "weak")
    }
    auc = {name: roc_auc_score(y[test], values) for name, values in answers.items()}
    assert auc["weak"] < 0.78 and min(auc["histgb"], auc["lightgbm"]) > 0.835
    assert log_loss(y[test], answers["histgb"]) == pytest.approx(
        log_loss(y[test], answers["lightgbm"]), abs=0.003
    )
