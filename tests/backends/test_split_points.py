"""A proof rests on these thresholds, so they must never promise too much."""

import lightgbm
import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.backends import tables
from validation_assets.backends.saved import as_predictor

TABLE, Y = tables.plain()
# Zeros make LightGBM split at its epsilon, and blanks make both libraries split at infinity.
TABLE = TABLE.assign(debt=TABLE["debt"].round().mask(np.arange(300) % 9 == Y), constant=1.0)
SCHEMA = tables.schema_of(TABLE)


def booster(**params):
    return lightgbm.LGBMClassifier(n_estimators=30, n_jobs=1, verbose=-1, **params).fit(TABLE, Y)


MODELS = {
    "lightgbm": lambda: tables.fit("lightgbm", TABLE, Y),
    "histgb": lambda: tables.fit({"backend": "histgb", "params": {"max_iter": 40}}, TABLE, Y),
    "saved lightgbm": lambda: as_predictor(booster(), SCHEMA),
    "saved histgb": lambda: as_predictor(HistGradientBoostingClassifier(max_iter=20).fit(TABLE, Y), SCHEMA),
}


def swept(predictor, column, values):
    """Answers by starting row and value."""
    rows = TABLE.iloc[np.repeat(np.arange(30), len(values))].assign(**{column: np.tile(values, 30)})
    return predictor.predict(rows).reshape(30, len(values))


@pytest.mark.parametrize("model", MODELS)
def test_both_ends_of_every_interval_get_the_same_answer(model):
    predictor = tables.reloaded(MODELS[model]())
    points = predictor.split_points()
    assert set(points) == {"net income", "debt", "constant"} and not len(points["constant"])
    for column in ("net income", "debt"):
        cuts = points[column]
        assert len(cuts) > 1 and (np.diff(cuts) > 0).all() and np.abs(cuts).max() < 10
        lowest = swept(predictor, column, [-1e200, *np.nextafter(cuts, np.inf)])
        np.testing.assert_array_equal(lowest, swept(predictor, column, [*cuts, 1e200]))
        assert np.ptp(lowest, axis=1).min() > 0


@pytest.mark.parametrize("params", [{"linear_tree": True}, {"zero_as_missing": True}])
def test_no_promise_where_lightgbm_varies_between_thresholds(params):
    assert tables.fit({"backend": "lightgbm", "params": params}, TABLE, Y).split_points() is None
    assert as_predictor(booster(**params), SCHEMA).split_points() is None


def test_no_promise_behind_a_transformer_or_for_other_models():
    model = make_pipeline(StandardScaler(), HistGradientBoostingClassifier(max_iter=2)).fit(
        TABLE[["debt"]], Y
    )
    assert as_predictor(model, SCHEMA).split_points() is None
    assert tables.fit("linear", TABLE, Y).split_points() is None


def test_no_promise_for_a_number_that_the_model_reads_as_a_category():
    table = TABLE.assign(plan=TABLE["plan"].cat.codes.astype(float))
    for model in (
        lightgbm.LGBMClassifier(n_estimators=5, verbose=-1).fit(table, Y, categorical_feature=["plan"]),
        HistGradientBoostingClassifier(max_iter=5, categorical_features=["plan"]).fit(table, Y),
    ):
        assert set(as_predictor(model, tables.schema_of(table)).split_points()) == set(table) - {"plan"}


@pytest.mark.parametrize(
    ("backend", "key"),
    [("lightgbm", "monotone_constraints"), ("histgb", "monotonic_cst"), ("xgboost", "monotone_constraints")],
)
def test_monotone_constraints_go_by_the_users_names(backend, key):
    if backend == "xgboost":
        pytest.importorskip("xgboost")
    table, grid = TABLE[["constant", "plan", "net income", "debt"]], np.linspace(-3, 3, 40)
    noisy = np.where(np.arange(300) % 4, Y, 1 - Y)
    free = tables.fit(backend, table, noisy)
    bound = tables.fit({"backend": backend, "params": {key: {"net income": 1}}}, table, noisy)
    assert np.diff(swept(free, "net income", grid)).min() < 0
    steps = np.diff(swept(bound, "net income", grid))
    assert steps.min() >= 0 and steps.max() > 0
