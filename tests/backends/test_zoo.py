"""The law: Assay's predictions equal the model's own on the same frame."""

import json
import pickle
from contextlib import ExitStack
from types import SimpleNamespace

import catboost
import cloudpickle
import joblib
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from tests.backends import zoo
from validation_assets.api.tables import as_dataframe_file, as_file
from validation_assets.backends.saved import Saved
from validation_assets.data.split import Split
from validation_assets.data.table import TableFile
from validation_assets.pipeline.fitting import MODEL_FILE, Fit, load_predictor
from validation_assets.pipeline.prepare import data_bundle, split_bundle
from validation_assets.records.cell import Cell
from validation_assets.records.errors import InputError
from validation_assets.records.execution import Execution
from validation_assets.store.store import Store

pytestmark = pytest.mark.filterwarnings("ignore")
FRAMES, Y = zoo.frames()
TREES = FRAMES["trees"]


class Bench:
    """A table, taken through the store and a fit as in a run, but in this process."""

    def __init__(self, folder, table, **settings):
        self.folder, store = folder, Store.of(Execution(out=folder / "store"))
        with ExitStack() as kept:
            file = kept.enter_context(as_file(table, store))
            exact = kept.enter_context(as_dataframe_file(table, store))
            self.dataset = TableFile(file=file, dataframes=(exact,), target="y", **settings).load_with_given()
        data = store.save(data_bundle(self.dataset))
        self.inputs = data, store.save(split_bundle(data, Split(by="none").assign(self.dataset)))

    def answers(self, model, **settings):
        if not isinstance(model, str):
            (self.folder / "model.bin").write_bytes(cloudpickle.dumps(model))
            model = str(self.folder / "model.bin")
        place = SimpleNamespace(inputs=self.inputs, folder=self.folder, threads=1, journal=self.folder)
        cell = Cell(backend="saved", split="all", seed=0, outcome="ok")
        self.cell = Fit(Saved(model=model, **settings))(cell, place)
        self.predictor = load_predictor(self.folder / MODEL_FILE)
        answers = (
            pd.read_parquet(self.folder / "predictions.parquet").drop(columns="row").to_numpy().squeeze()
        )
        as_probed = self.dataset.features(np.arange(len(answers)), self.predictor.own_columns)
        np.testing.assert_array_equal(self.predictor.predict(as_probed), answers)
        return answers


@pytest.fixture(scope="module")
def benches(tmp_path_factory):
    return {name: Bench(tmp_path_factory.mktemp(name), frame.assign(y=Y)) for name, frame in FRAMES.items()}


def agree(ours, own, bits=64):
    assert np.ptp(own) > 0.01
    np.testing.assert_allclose(ours, own, rtol=0, atol=1e-9 if bits == 64 else 1e-6)


EVERYDAY = ("bare", "calibrated")


@pytest.mark.parametrize("framework", zoo.FRAMEWORKS)
@pytest.mark.parametrize(
    "wrapper",
    [name if name in EVERYDAY else pytest.param(name, marks=pytest.mark.e2e) for name in zoo.WRAPPERS],
)
def test_every_framework_in_every_wrapper(framework, wrapper, benches, tmp_path):
    kind = zoo.FRAMEWORKS[framework][0]
    frame, bench = FRAMES[kind], benches[kind]
    if wrapper in ("bagging", "adaboost"):  # these turn the frame into an array of numbers
        frame = frame[["int8", "int64", "uint16", "Int32", "bool"]]
        if framework in ("one-hot", "any type"):
            framework, frame = "histgb", frame.astype({"int8": "float32"} if kind == "trees" else float)
        bench = Bench(tmp_path, frame.assign(y=Y))
    model = zoo.fitted(framework, wrapper, frame, Y)
    answers = bench.answers(model)
    agree(answers, model.predict_proba(frame)[:, 1])
    threshold = bench.cell.threshold
    assert (threshold is not None) == ("threshold" in wrapper)
    np.testing.assert_array_equal(answers >= threshold if threshold else answers > 0.5, model.predict(frame))


@pytest.mark.parametrize("name", FRAMES["anything"])
def test_a_column_that_a_probe_sets_is_written_as_the_user_had_it(name, benches):
    """Wherever the typed table tells its values apart."""
    dataset, own = benches["anything"].dataset, FRAMES["anything"][name]
    seen = []
    bench = benches["anything"]
    bench.answers(lambda rows: np.full(len(rows), 0.3), frame="given", columns=[name])
    bench.predictor.adapter.function.value = lambda rows: seen.append(rows[name]) or np.full(len(rows), 0.3)
    bench.predictor.predict(dataset.examples)
    spelled = own.astype(object).map(repr)
    is_clear = spelled.groupby(dataset.examples[name].astype(str)).transform("nunique") == 1
    is_clear &= dataset.examples[name].notna() | own.isna()
    assert seen[0].dtype == own.dtype and (is_clear.any() or name in ("huge", "padded"))
    assert list(seen[0].astype(object).map(repr)[is_clear]) == list(spelled[is_clear])


def stores(levels):
    random = np.random.default_rng(0)
    store, plan = random.integers(3, size=300), random.integers(2, size=300)
    frame = pd.DataFrame(
        {
            "net income": random.normal(size=300).round(3),
            "store": pd.Categorical(np.array(levels)[store]),
            "plan": pd.Categorical(np.array(["basic", "pro"])[plan]),
        }
    )
    return frame, (random.random(300) < 0.1 + 0.5 * (store == 1) + 0.3 * plan).astype(int)


@pytest.mark.parametrize(
    "levels", [[10, 20, 30], ["10", "20", "30"], ["010", "200", "030"], ["a", "b", "c"]], ids=str
)
@pytest.mark.parametrize("framework", ["histgb", "lightgbm", "xgboost", "catboost", "encoder"])
@pytest.mark.parametrize("file", ["t.csv", pytest.param("t.parquet", marks=pytest.mark.e2e)])
def test_a_file_that_lost_the_training_types(levels, framework, file, tmp_path):
    frame, y = stores(levels)
    if framework == "encoder":
        encode = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["store", "plan"]))
        model = zoo.WRAPPERS["calibrated"](make_pipeline(encode, LogisticRegression())).fit(frame, y)
    else:
        model = zoo.fitted(framework, "grid", frame, y)
    table = frame.assign(y=y)[["plan", "y", "store", "net income"]]
    (table.to_csv if file == "t.csv" else table.to_parquet)(tmp_path / file, index=False)
    declared = ["store"] if levels[0] == "010" and file == "t.csv" else []
    agree(
        Bench(tmp_path, tmp_path / file, categorical=declared).answers(model),
        model.predict_proba(frame)[:, 1],
    )


def test_two_columns_of_codes_are_asked_about_and_a_sample_settles_it(tmp_path):
    frame, y = stores([10, 20, 30])
    frame["visits"] = np.arange(300) % 7
    model = zoo.fitted("lightgbm", "grid", frame, y)
    frame.assign(y=y).to_csv(tmp_path / "t.csv", index=False)
    frame.head(5).to_parquet(tmp_path / "sample.parquet")
    bench = Bench(tmp_path, tmp_path / "t.csv")
    with pytest.raises(InputError, match=r"--categorical.*--trained-on"):
        bench.answers(model)
    agree(bench.answers(model, trained_on=tmp_path / "sample.parquet"), model.predict_proba(frame)[:, 1])


def test_a_model_gets_columns_that_are_no_features_but_never_a_dropped_one(tmp_path):
    frame = pd.DataFrame(
        {"x": TREES["float64"].fillna(0), "name": [f"{'ab' * y}{at}" for at, y in enumerate(Y)]}
    )
    length = FunctionTransformer(lambda names: names.map(len))
    model = make_pipeline(make_column_transformer((length, ["name"])), LogisticRegression()).fit(frame, Y)
    agree(Bench(tmp_path, frame.assign(y=Y)).answers(model), model.predict_proba(frame)[:, 1])
    with pytest.raises(InputError, match=r'needs columns.*"name"'):
        Bench(tmp_path, frame.assign(y=Y), drop=["name"]).answers(model)


@pytest.mark.parametrize("form", ["joblib", "skops", "json", "ubj", "booster", "booster file", "cbm"])
def test_each_kind_of_file(form, benches, tmp_path):
    framework = {"joblib": "catboost", "skops": "one-hot", "cbm": "catboost"}.get(form, "xgboost")
    kind, path = zoo.FRAMEWORKS[framework][0], str(tmp_path / f"model.{form.replace('booster file', 'ubj')}")
    model = zoo.fitted(framework, "bare", FRAMES[kind], Y)
    {
        "joblib": lambda: joblib.dump(model, path),
        "skops": lambda: pytest.importorskip("skops.io").dump(model, path),
        "booster": lambda: joblib.dump(model.get_booster(), path),
        "booster file": lambda: model.get_booster().save_model(path),
    }.get(form, lambda: model.save_model(path))()
    agree(benches[kind].answers(path), model.predict_proba(FRAMES[kind])[:, 1])


def test_files_of_a_regression_and_of_an_early_stop(tmp_path):
    frame = TREES[["int8", "float64", "int64"]]
    target = frame["int8"] + Y + np.linspace(0, 1, len(Y))
    bench = Bench(tmp_path, frame.assign(y=target))
    counts = catboost.CatBoostRegressor(8, loss_function="Poisson", verbose=0, allow_writing_files=False)
    counts.fit(frame, target).save_model(path := str(tmp_path / "m.cbm"))
    agree(bench.answers(path), counts.predict(frame))
    stopped = xgboost.XGBRegressor(n_estimators=30, early_stopping_rounds=3, n_jobs=1)
    stopped.fit(frame, target, eval_set=[(frame, target[::-1])], verbose=False)
    stopped.save_model(path := str(tmp_path / "m.json"))
    assert json.loads((tmp_path / "m.json").read_text()) and stopped.best_iteration < 20
    agree(bench.answers(path), stopped.predict(frame))


@pytest.mark.parametrize("zipmap", [True, False])
@pytest.mark.parametrize("by_column", [True, False])
def test_onnx(by_column, zipmap, tmp_path):
    from skl2onnx import to_onnx

    frame, y = stores(["a", "b", "c"])
    frame = frame.astype({"store": object, "plan": object, "net income": "float32"})
    words, model = np.array(["no", "yes"])[y], LogisticRegression()
    if by_column:
        encode = make_column_transformer((OneHotEncoder(), ["store", "plan"]), remainder="passthrough")
        model, rows = make_pipeline(encode, model), frame
    else:
        frame = frame.assign(store=frame["store"] == "b", plan=frame["plan"] == "pro")
        rows = frame.to_numpy(np.float32)
    graph = to_onnx(model.fit(rows, words), rows[:1], options={"zipmap": zipmap})
    (tmp_path / "m.onnx").write_bytes(graph.SerializeToString())
    bench = Bench(tmp_path, frame.assign(y=words), positive="no")
    agree(bench.answers(str(tmp_path / "m.onnx")), model.predict_proba(rows)[:, 0], bits=32)


@pytest.mark.e2e
def test_a_saved_autogluon_predictor_and_its_threshold(tmp_path):
    from autogluon.tabular import TabularPredictor

    table = TREES.assign(y=np.array(["no", "yes"])[Y])
    predictor = TabularPredictor("y", path=str(tmp_path / "ag"), verbosity=0)
    predictor.fit(table, hyperparameters={"GBM": {"num_boost_round": 10}}, num_cpus=1)
    predictor.set_decision_threshold(0.52)
    predictor.save()
    bench = Bench(tmp_path, table)
    agree(bench.answers(str(tmp_path / "ag")), predictor.predict_proba(table)["yes"].to_numpy(), bits=32)
    assert bench.cell.threshold == pytest.approx(0.52)


@pytest.mark.e2e
def test_mlflow_by_uri_with_its_own_code(tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.chdir(tmp_path)
    import mlflow

    frame, y = stores(["a", "b", "c"])
    frame = frame.astype({"store": object, "plan": object})
    encode = make_column_transformer((OneHotEncoder(), ["store", "plan"]), (SimpleImputer(), ["net income"]))
    model, uri = make_pipeline(encode, LogisticRegression()).fit(frame, y), f"sqlite:///{tmp_path}/tracked.db"
    (code := tmp_path / "src" / "store_risk.py").parent.mkdir()
    code.write_text("def risk(rows):\n    return 0.2 + 0.5 * (rows['store'] == 'b')\n")

    class Own(mlflow.pyfunc.PythonModel):
        def predict(self, context, model_input, params=None):
            from store_risk import risk

            return risk(model_input)

    with monkeypatch.context() as logging:
        logging.setenv("MLFLOW_TRACKING_URI", uri)
        with mlflow.start_run(experiment_id="0") as run:
            logged = {"pip_requirements": [], "signature": mlflow.models.infer_signature(frame)}
            mlflow.sklearn.log_model(
                model,
                name="plain",
                registered_model_name="churn",
                serialization_format="cloudpickle",
                **logged,
            )
            mlflow.pyfunc.log_model(name="own", python_model=Own(), code_paths=[str(code)], **logged)
    code.unlink()
    mlflow.set_tracking_uri(None)
    mlflow.set_registry_uri(None)
    bench, before = Bench(tmp_path, frame.assign(y=y)), mlflow.get_tracking_uri()
    agree(bench.answers("models:/churn/1", tracking_uri=uri), model.predict_proba(frame)[:, 1])
    agree(
        bench.answers(f"runs:/{run.info.run_id}/own", tracking_uri=uri), 0.2 + 0.5 * (frame["store"] == "b")
    )
    assert mlflow.get_tracking_uri() == before != uri
    with pytest.raises(InputError, match="Cannot read models:/churn/9"):
        bench.answers("models:/churn/9", tracking_uri=uri)


class Cautious(LogisticRegression):
    def predict(self, rows):
        return (self.predict_proba(rows)[:, 1] > 0.55).astype(int)


@pytest.mark.parametrize("positive", ["0", "1"])
@pytest.mark.parametrize(
    "model",
    [
        FixedThresholdClassifier(LogisticRegression(), threshold=0.55, pos_label=0),
        FixedThresholdClassifier(LogisticRegression(), threshold=0.2, response_method="decision_function"),
        make_pipeline(SimpleImputer(), FixedThresholdClassifier(LogisticRegression(), threshold=0.45)),
        Cautious(),
    ],
    ids=["other class", "margin", "in a pipeline", "unpublished"],
)
def test_a_threshold_gives_the_model_s_own_decisions(model, positive, tmp_path):
    frame = TREES[["int8", "int64", "uint16", "bool"]]
    model, bench = (
        pickle.loads(cloudpickle.dumps(model)),
        Bench(tmp_path, frame.assign(y=Y), positive=positive),
    )
    answers, own = bench.answers(model.fit(frame, Y)), model.predict(frame) == int(positive)
    assert (own != (answers > 0.5)).any()
    np.testing.assert_array_equal(answers >= bench.cell.threshold, own)


@pytest.mark.parametrize("labels", [["no", "yes"], [False, True], ["x", "y", "z"]], ids=str)
def test_a_function_that_names_classes_gives_labels_only(labels, tmp_path):
    codes = TREES["int8"].to_numpy() % len(labels)
    bench = Bench(tmp_path, TREES.assign(y=np.array(labels)[codes]))
    answers = bench.answers(lambda rows: np.array(labels)[rows["int8"].astype(int) % len(labels)])
    assert bench.cell.labels_only
    np.testing.assert_array_equal(answers if len(labels) == 2 else answers.argmax(axis=1), codes)


def test_xgboost_is_constant_between_its_split_points(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(len(Y), 2)), columns=["a", "b"])
    model = xgboost.XGBClassifier(n_estimators=5, n_jobs=1).fit(frame, Y)
    (bench := Bench(tmp_path, frame.assign(y=Y))).answers(model)
    points = bench.predictor.split_points()["a"]
    lows, highs = np.r_[-9, np.nextafter(points, np.inf)], np.r_[points, 9]
    moves = False
    for b in frame["b"][:20]:
        low, high = (model.predict_proba(pd.DataFrame({"a": ends, "b": b}))[:, 1] for ends in (lows, highs))
        np.testing.assert_array_equal(low, high)
        moves |= np.ptp(low) > 0
    assert moves
