import pickle
import subprocess
import sys

import cloudpickle
import joblib
import lightgbm
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC

from tests.backends import tables
from validation_assets.backends.base import BACKENDS
from validation_assets.backends.saved import as_predictor
from validation_assets.records.errors import InputError

TABLE, Y = tables.plain()
NUMBERS = TABLE.drop(columns="plan")
SCHEMA = tables.schema_of(TABLE)
WORDS = np.array(["no", "yes"])[Y]


def booster(table=TABLE, y=Y):
    return lightgbm.LGBMClassifier(n_estimators=10, min_data_per_group=5, n_jobs=1, verbose=-1).fit(table, y)


def saved(path, table=TABLE, task="binary", labels=None, **settings):
    return tables.fit({"backend": "saved", "model": path} | settings, table, Y, task, classes=labels)


@pytest.mark.parametrize("form", ["text", "windows text", "joblib", "compressed", "pickle"])
def test_lightgbm_gets_columns_by_name_and_levels_as_trained(tmp_path, form):
    trained_on = TABLE.assign(plan=TABLE["plan"].cat.set_categories(["pro", "retired", "basic", "plus"]))
    model, path = booster(trained_on), tmp_path / "churn.bin"
    text = model.booster_.model_to_string()
    {
        "text": lambda: model.booster_.save_model(path),
        "windows text": lambda: path.write_text(text, encoding="utf-8-sig", newline="\r\n"),
        "joblib": lambda: joblib.dump(model, path),
        "compressed": lambda: joblib.dump(model.booster_, path, compress=3),
        "pickle": lambda: path.write_bytes(pickle.dumps(model)),
    }[form]()
    table = TABLE[["debt", "plan", "net income"]].assign(other=1.0)
    predictor = tables.reloaded(saved(path, table, version=7))
    path.unlink()
    np.testing.assert_allclose(predictor.predict(table), model.predict_proba(trained_on)[:, 1])
    about = {"model": "churn.bin", "version": "7", "framework": f"lightgbm {lightgbm.__version__}"}
    assert about.items() <= predictor.settings.items()


def pipeline():
    encoder = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore"))
    columns = make_column_transformer((encoder, ["plan"]), remainder="passthrough")
    return make_pipeline(columns, LogisticRegression())


def xgboost_model():
    return pytest.importorskip("xgboost").XGBClassifier(n_estimators=5, enable_categorical=True, n_jobs=1)


MODELS = {
    "pipeline": lambda table: pipeline().fit(table, Y),
    "histgb": lambda table: HistGradientBoostingClassifier(max_iter=5).fit(table, Y),
    "lightgbm": booster,
    "xgboost": lambda table: xgboost_model().fit(table, Y),
}


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    ("trained", "read"),
    [
        ([30, 10, 20], pd.Categorical(["30", "10", "20"])),
        ([30, 10, 20], np.array([30.0, 10, 20])),
        (["3", "1", "2"], np.array([3.0, 1, 2])),
        ([" c", " a", " b"], pd.Categorical(["c", "a", "b"])),
    ],
    ids=["numbers as text", "numbers as floats", "text as numbers", "padded text"],
)
def test_levels_reach_the_model_in_the_type_it_was_trained_on(model, trained, read):
    codes = TABLE["plan"].cat.codes.to_numpy()
    own, ours = TABLE.assign(plan=pd.Categorical(np.array(trained)[codes])), TABLE.assign(plan=read[codes])
    fitted = MODELS[model](own)
    answers = as_predictor(fitted, tables.schema_of(ours)).predict(ours)
    np.testing.assert_allclose(answers, fitted.predict_proba(own)[:, 1], atol=1e-7)


def test_an_ordered_category_and_a_boolean_column():
    own = TABLE.assign(plan=TABLE["plan"].cat.as_ordered(), debt=TABLE["debt"] > 0)
    model, ours = booster(own), TABLE.assign(debt=own["debt"].astype(float))
    np.testing.assert_allclose(as_predictor(model, SCHEMA).predict(ours), model.predict_proba(own)[:, 1])


def test_a_column_with_no_known_level_is_refused(tmp_path):
    booster().booster_.save_model(tmp_path / "m.txt")
    with pytest.raises(InputError, match=r'none of the values of "plan".*trained on basic'):
        saved(tmp_path / "m.txt", TABLE.assign(plan=TABLE["plan"].cat.rename_categories(str.upper)))


@pytest.mark.parametrize(
    ("trained", "labels", "column"),
    [
        (WORDS, ("no", "yes"), 1),
        (WORDS, ("yes", "no"), 0),
        (WORDS, ("Yes", "No"), 0),
        (Y, ("no", "yes"), 1),
        (Y, ("1", "0"), 0),
        (Y, ("2", "10"), 1),
        (Y == 1, ("True", "False"), 0),
        (Y * 2.0 + 2, ("4", "2"), 0),
    ],
)
def test_its_classes_are_mapped_to_the_labels(trained, labels, column):
    model = LogisticRegression().fit(NUMBERS, trained)
    for given in (model, model.predict_proba):
        answers = as_predictor(given, tables.schema_of(TABLE, classes=labels)).predict(TABLE)
        np.testing.assert_allclose(answers, model.predict_proba(NUMBERS)[:, column])


def test_codes_that_could_mean_either_label_are_asked_about(tmp_path):
    model = booster()
    model.booster_.save_model(path := tmp_path / "m.txt")
    with pytest.raises(InputError, match=r"\(0, 1\) cannot be matched.*ok, fraud.*`classes`"):
        saved(path, labels=("ok", "fraud"))
    answers = saved(path, labels=("ok", "fraud"), classes=["fraud", "ok"]).predict(TABLE)
    np.testing.assert_allclose(answers, model.predict_proba(TABLE)[:, 0])
    with pytest.raises(InputError, match="`classes` lists scam"):
        saved(path, labels=("ok", "fraud"), classes=["scam", "ok"])


def test_multiclass_order_and_a_class_it_never_saw():
    model = booster(y=np.array(["z", "x", "y"])[tables.plain("multiclass")[1]])
    schema = tables.schema_of(TABLE, "multiclass", ("z", "new", "x", "y"))
    answers = as_predictor(model, schema).predict(TABLE)
    np.testing.assert_allclose(answers[:, [2, 3, 0]], model.predict_proba(TABLE))
    assert not answers[:, 1].any()
    with pytest.raises(InputError, match="cannot be matched"):
        as_predictor(model.booster_, schema)


def test_a_model_fitted_on_an_array_needs_its_columns_listed():
    model = LogisticRegression().fit(NUMBERS.to_numpy(), Y)
    with pytest.raises(InputError, match="2 unnamed columns"):
        as_predictor(model, SCHEMA)
    answers = as_predictor(model, SCHEMA, columns=["net income", "debt"]).predict(TABLE)
    np.testing.assert_allclose(answers, model.predict_proba(NUMBERS.to_numpy())[:, 1])


def test_a_model_from_a_run_follows_a_change_of_positive_class(tmp_path):
    original = tables.fit("lightgbm", TABLE, Y)
    (path := tmp_path / "model.pkl").write_bytes(cloudpickle.dumps(original))
    again = saved(path, labels=("yes", "no"))
    np.testing.assert_allclose(again.predict(TABLE), 1 - original.predict(TABLE))
    np.testing.assert_array_equal(again.split_points()["debt"], original.split_points()["debt"])


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (lambda rows: rows["debt"], "must give probabilities, and its answers run from"),
        (lambda rows: rows["plan"], "must answer with numbers"),
        (lambda rows: [0.5], r"shape \(1,\)"),
        (lambda rows: np.full((len(rows), 2), 0.9), "do not sum to 1"),
        (Ridge().fit(NUMBERS, Y), "is a regression"),
        (LogisticRegression().fit(NUMBERS.add_prefix("old "), Y), '"old net income", "old debt"'),
        (LogisticRegression().fit(NUMBERS, np.array(["cat", "dog"])[Y]), r"\(cat, dog\) cannot be matched"),
        (LogisticRegression().fit(NUMBERS, Y).predict, "gives labels"),
        (LogisticRegression, "is a class"),
        (LogisticRegression(), "has not been fitted"),
        ({"model": 1}, "A dict is not a model"),
    ],
)
def test_a_model_that_does_not_fit_the_table_says_why(model, message):
    with pytest.raises(InputError, match=message):
        as_predictor(model, SCHEMA).predict(TABLE)


def test_a_classifier_without_probabilities_gives_labels():
    model = LinearSVC().fit(NUMBERS, WORDS)
    predictor = as_predictor(model, SCHEMA)
    assert predictor.labels_only
    np.testing.assert_array_equal(predictor.predict(TABLE), model.predict(NUMBERS) == "yes")


def test_a_function_may_name_its_answers_and_cannot_change_the_table():
    def model(rows):
        rows["debt"] *= 0
        return pd.DataFrame({"yes": rows["plan"].map({"pro": 0.75}).fillna(0.5)}).eval("no = 1 - yes")

    table = TABLE.copy()
    assert (as_predictor(model, SCHEMA).predict(table) == np.where(TABLE["plan"] == "pro", 0.75, 0.5)).all()
    pd.testing.assert_frame_equal(table, TABLE)


def test_a_missing_or_broken_file(tmp_path):
    path, text = tmp_path / "m.txt", booster().booster_.model_to_string()
    with pytest.raises(InputError, match="no model file"):
        saved(path)
    cut = [text[:500], text[:-10]]
    for content, message in [
        ("", "is empty"),
        ("a,b\n1,2\n", "Cannot read"),
        *((c, "cut short") for c in cut),
    ]:
        path.write_text(content)
        with pytest.raises(InputError, match=message):
            saved(path)


def test_the_path_is_beside_the_case_and_its_bytes_are_its_identity(tmp_path):
    backend = BACKENDS.parse({"backend": "saved", "model": "m.pkl"}, {"folder": tmp_path})
    identities = []
    for content in (b"1", b"2"):
        (tmp_path / "m.pkl").write_bytes(content)
        identities.append(backend.identity())
    assert identities[0] != identities[1]
    assert not backend.live and not backend.learns


def test_imported_code_travels_with_the_predictor(tmp_path, monkeypatch):
    source = tmp_path / "own_scorer.py"
    source.write_text("def half(x):\n    return x / 2\ndef score(rows):\n    return half(rows['debt'])\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    settings = {"backend": "saved", "model": "own_scorer:score"}
    assert BACKENDS.parse(settings).live and not BACKENDS.parse(settings | {"version": "3"}).live
    blob = cloudpickle.dumps((saved("own_scorer:score", task="regression"), TABLE))
    source.unlink()
    monkeypatch.undo()
    script = (
        "import pickle, sys; p, t = pickle.load(sys.stdin.buffer); assert all(p.predict(t) == t.debt / 2)"
    )
    assert subprocess.run([sys.executable, "-c", script], input=blob, check=False).returncode == 0


def test_a_model_without_its_levels_refuses_text(tmp_path):
    (path := tmp_path / "m.txt").write_text(booster().booster_.model_to_string().partition("pandas_categ")[0])
    with pytest.raises(InputError, match='needs numbers in "plan"'):
        saved(path).predict(TABLE)


def test_without_training_rows_the_first_table_is_vetted(tmp_path):
    booster().booster_.save_model(path := tmp_path / "m.txt")
    with pytest.raises(InputError, match='none of the values of "plan"'):
        saved(path, TABLE.head(0)).predict(TABLE.assign(plan="BASIC"))
    predictor = saved(path, TABLE.head(0))
    predictor.predict(TABLE)
    assert np.isfinite(predictor.predict(TABLE.assign(plan="new"))).all()
