"""What every backend must do. A new one needs only a line in SETTINGS."""

import functools

import joblib
import numpy as np
import pandas as pd
import pytest

from tests.backends import tables
from validation_assets.backends.base import BACKENDS
from validation_assets.backends.common.params import Tunable
from validation_assets.records.errors import InputError
from validation_assets.records.finding import plain

SETTINGS = {
    "autogluon": {
        "models": {"GBM": {"num_boost_round": 30, "learning_rate": 0.2}, "RF": {"n_estimators": 8}}
    },
    "catboost": {"params": {"iterations": 20, "learning_rate": 0.3}},
    "dummy": {},
    "histgb": {"params": {"max_iter": 20, "learning_rate": 0.2}},
    "lightgbm": {"params": {"n_estimators": 20, "learning_rate": 0.2}},
    "linear": {},
    "mlp": {"params": {"epochs": 20}},
    "saved": {},
    "sklearn": {"params": {"n_estimators": 10}},
    "tabicl": {"params": {"n_estimators": 2}},
    "tabpfn": {"params": {"n_estimators": 2}},
    "weak": {},
    "xgboost": {"params": {"n_estimators": 20, "learning_rate": 0.2}},
}
PRETRAINED = ("tabicl", "tabpfn")
# The pretrained ones run here on random weights.
NO_SKILL = ("dummy", "weak", *PRETRAINED)
TASKS = ["binary", "multiclass", "regression"]


@pytest.fixture(scope="module", params=SETTINGS)
def name(request):
    if module := getattr(BACKENDS.classes[request.param], "module", None):
        pytest.importorskip(module, reason=f"the {request.param} extra is not installed")
    return request.param


@pytest.fixture(scope="module")
def fit(name, untrained_weights, tmp_path_factory):
    def fit(table, y, task, **options):
        settings = {"backend": name} | SETTINGS[name]
        if name == "sklearn":
            kind = "Regressor" if task == "regression" else "Classifier"
            settings["estimator"] = f"sklearn.ensemble.RandomForest{kind}"
        elif name == "saved":
            settings["model"] = tmp_path_factory.mktemp("saved") / "model.joblib"
            joblib.dump(tables.fit("linear", table, y, task, **options), settings["model"])
        elif name in PRETRAINED:
            settings["weights"] = untrained_weights(name, task)
        return tables.fit(settings, table, y, task, **options)

    return fit


@pytest.fixture(scope="module")
def fitted(fit):
    return functools.cache(lambda task="binary": fit(*tables.awkward(task), task))


@pytest.fixture
def unseen():
    return tables.awkward("binary", 60, seed=1)[0]


def test_every_library_backend_is_covered():
    tunable = {name for name, backend in BACKENDS.classes.items() if issubclass(backend, Tunable)}
    assert tunable <= set(SETTINGS) <= set(BACKENDS.classes)


@pytest.mark.parametrize("task", TASKS)
def test_answers_have_the_promised_shape_and_beat_a_constant(name, fitted, task):
    table, y = tables.awkward(task, seed=1)
    answers = fitted(task).predict(table)
    assert answers.shape == ((len(y), 3) if task == "multiclass" else (len(y),))
    assert answers.dtype == np.float64 and np.isfinite(answers).all()
    if task != "regression":
        assert answers.min() >= 0 and answers.max() <= 1
    if task == "multiclass":
        np.testing.assert_allclose(answers.sum(axis=1), 1, atol=1e-5)
    if name not in NO_SKILL:
        constant = tables.fit("dummy", table, y, task).predict(table)
        assert tables.loss(answers, y, task) < 0.75 * tables.loss(constant, y, task)
    assert fitted(task).predict(table.head(0)).shape == answers[:0].shape


def test_columns_go_by_name_and_the_table_is_left_alone(fitted, unseen):
    shuffled = unseen[unseen.columns[::-1]].assign(extra=1).set_axis(range(500, 560))
    before = shuffled.copy()
    np.testing.assert_allclose(fitted().predict(shuffled), fitted().predict(unseen), atol=1e-12)
    pd.testing.assert_frame_equal(shuffled, before)


def test_a_missing_column_is_named(fitted, unseen):
    with pytest.raises(InputError, match="km, total"):
        fitted().predict(unseen.drop(columns="km, total"))


def test_categories_go_by_level_not_by_code(fitted, unseen):
    expected = fitted().predict(unseen)
    reordered = unseen["größe"].cat.set_categories(["new", "pro", "plus", "basic"])
    for column in (reordered, reordered.astype(object), reordered.astype("string")):
        np.testing.assert_allclose(fitted().predict(unseen.assign(größe=column)), expected, atol=1e-12)
    as_numbers = unseen.assign(**{'y["<b>"]': unseen['y["<b>"]'].astype(float)})
    np.testing.assert_allclose(fitted().predict(as_numbers), expected, atol=1e-12)


def test_new_levels_blanks_and_infinities_get_an_answer(fitted, unseen):
    odd = unseen.assign(größe="new", a_b=-np.inf, constant=np.nan, empty=3.0, **{"a b": np.nan})
    assert np.isfinite(fitted().predict(odd)).all()


def test_one_row_is_answered_as_in_a_batch(name, fitted, unseen):
    tolerance = 1e-2 if name == "tabpfn" else 1e-5  # its answers depend a little on the rest of the batch
    np.testing.assert_allclose(fitted().predict(unseen[7:8]), fitted().predict(unseen)[7:8], atol=tolerance)


def test_it_survives_pickling_and_describes_itself(fitted, unseen):
    copy = tables.reloaded(fitted())
    np.testing.assert_allclose(copy.predict(unseen), fitted().predict(unseen), atol=1e-12)
    assert copy.device == "cpu"
    assert copy.settings and plain(copy.settings) == plain(fitted().settings)
    assert " at 0x" not in str(plain(copy.settings))


def test_the_same_seed_gives_the_same_model(fit, fitted, unseen):
    again = fit(*tables.awkward("binary"), "binary")
    np.testing.assert_allclose(again.predict(unseen), fitted().predict(unseen), atol=1e-12)


def test_an_absent_class_gets_zero_and_a_class_of_one_row_is_kept(name, fit):
    table, y = tables.plain("binary", 400)
    table["postcode"] = pd.Categorical([f"p{row % 300}" for row in range(400)])
    y = np.where(np.arange(400) == 0, 3, 2 * y)
    answers = fit(table, y, "multiclass", classes=("a", "absent", "c", "once")).predict(table)
    assert (answers[:, 1] == 0).all()
    np.testing.assert_allclose(answers.sum(axis=1), 1, atol=1e-5)
    assert answers[0, 3] > 0 or name == "weak"
    assert answers[y == 2, 2].mean() > answers[y == 0, 2].mean() + 0.3 or name in NO_SKILL


@pytest.mark.parametrize("only", [0, 1])
def test_one_class_gives_a_constant(fit, only):
    table, y = tables.plain(rows=20)
    assert fit(table, np.full_like(y, only), "binary").predict(table).tolist() == [only] * 20


def test_features_that_never_vary_give_the_base_rate(fit):
    table = pd.DataFrame({"empty": [np.nan] * 8, "constant": 2.0})
    assert fit(table, np.array([0, 0, 0, 1] * 2), "binary").predict(table).tolist() == [0.25] * 8
