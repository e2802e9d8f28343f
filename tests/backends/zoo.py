"""Frames with every pandas type and kind of gap, and models as people build them."""

import datetime
import decimal

import numpy as np
import pandas as pd
import pyarrow as pa
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn import ensemble, model_selection
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from xgboost import XGBClassifier

ROWS = 240
_GAPS = {"none": None, "nan": np.nan, "na": pd.NA}


def _columns(random):
    def of(*levels):
        return pd.Series(np.array(levels, dtype=object)[random.integers(len(levels), size=ROWS)])

    numbers = {kind: of(1, 2, 3).astype(kind) for kind in ("int8", "int64", "uint16", "Int32")}
    numbers |= {kind: of(0.1, 0.7, np.nan).astype(kind) for kind in ("float32", "float64", "Float64")}
    numbers |= {"bool": of(True, False).astype(bool), "Int64 gaps": of(1, 5, None).astype("Int64")}
    numbers |= {"boolean gaps": of(True, False, None).astype("boolean")}
    categories = {
        "text category": of("b", "a", "c").astype("category"),
        "category gaps": of("b", "a", None).astype("category"),
        "int category": of(30, 10, 20).astype(int).astype("category"),
        "digits category": of("30", "010", "2").astype("category"),
        "ordered": of("low", "mid", "high").astype(
            pd.CategoricalDtype(["low", "unused", "mid", "high"], True)
        ),
    }
    days = of("2024-01-01", "2024-06-01", None)
    others = {f"text {name}": of("a", "b", gap) for name, gap in _GAPS.items()}
    others |= {
        "mixed gaps": of("a", None, np.nan, ""),
        "padded": of(" a", "a", "a ", "NA"),
        "digits": of("007", "7", "12"),
        "words and numbers": of("a", 1, "1", 2.5),
        "object bool": of(True, False, None),
        "infinite": of(1.0, np.inf, np.nan).astype(float),
        "huge": of(2**60, 2**60 + 1).astype("int64"),
        "string": of("a", "b", None).astype("string"),
        "arrow string": of("a", "b", None).astype("string[pyarrow]"),
        "arrow int": of(1, 2, None).astype(pd.ArrowDtype(pa.int32())),
        "datetime": pd.to_datetime(days),
        "zoned": pd.to_datetime(days).dt.tz_localize("Europe/Paris"),
        "date text": days,
        "date": of(datetime.date(2024, 1, 1), datetime.date(2024, 5, 1)),
        "period": pd.to_datetime(days).dt.to_period("M"),
        "timedelta": pd.to_timedelta(of("1h", "2d", None)),
        "interval": pd.cut(of(1, 5, 9).astype(int), [0, 3, 6, 10]),
        "bool category": of(True, False).astype("category"),
        "float category": of(0.5, 1.5).astype(float).astype("category"),
        "decimal": of(decimal.Decimal("1.10"), decimal.Decimal("2.5")),
        "float16": of(0.1, 0.7).astype("float16"),
        "sparse": of(0, 0, 3).astype(pd.SparseDtype("int64", 0)),
    }
    return numbers, categories, others


def frames(seed=0):
    """By what a model can take, and a target to which every column contributes."""
    random = np.random.default_rng(seed)
    numbers, categories, others = _columns(random)
    everything = pd.DataFrame(numbers | categories | others)
    effect = sum(
        pd.factorize(column.astype(object).map(repr))[0] % 2 - 0.5 for _, column in everything.items()
    )
    y = (effect + random.normal(size=ROWS) > np.median(effect)).astype(int)
    trees = everything[[*numbers, *categories]]
    catboost = trees.drop(columns=["category gaps", "Float64", "Int64 gaps", "boolean gaps"])
    catboost = catboost.assign(padded=others["padded"], digits=others["digits"])
    return {"anything": everything, "trees": trees, "catboost": catboost}, y


def _spelled_out(frame):
    """Any change of type, value or kind of gap becomes another level."""
    return pd.DataFrame(
        {
            name: [f"{column.dtype} {value!r}" for value in column.astype(object)]
            for name, column in frame.items()
        }
    )


def _one_hot(frame):
    worded = list(frame.select_dtypes("category"))
    encode = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), worded), ("passthrough", ["int8"])
    )
    return make_pipeline(encode, LogisticRegression())


def _catboost(frame):
    worded = tuple(frame.select_dtypes(["category", object])) or None
    return CatBoostClassifier(
        6, depth=3, cat_features=worded, verbose=0, thread_count=1, allow_writing_files=False
    )


FRAMEWORKS = {
    "any type": (
        "anything",
        lambda _: make_pipeline(
            FunctionTransformer(_spelled_out), OneHotEncoder(handle_unknown="ignore"), LogisticRegression()
        ),
    ),
    "one-hot": ("trees", _one_hot),
    "histgb": ("trees", lambda _: ensemble.HistGradientBoostingClassifier(max_iter=6, min_samples_leaf=4)),
    "lightgbm": (
        "trees",
        lambda _: LGBMClassifier(
            n_estimators=8, min_child_samples=4, min_data_per_group=4, n_jobs=1, verbose=-1
        ),
    ),
    "xgboost": (
        "trees",
        lambda _: XGBClassifier(n_estimators=6, min_child_weight=0, enable_categorical=True, n_jobs=1),
    ),
    "catboost": ("catboost", _catboost),
}

WRAPPERS = {
    "bare": lambda model: model,
    "pipeline": lambda model: Pipeline([("model", model)]),
    "grid": lambda model: model_selection.GridSearchCV(model, {}, cv=2),
    "random search": lambda model: model_selection.RandomizedSearchCV(model, {}, n_iter=1, cv=2),
    "halving": lambda model: model_selection.HalvingGridSearchCV(model, {}, cv=2),
    "calibrated": lambda model: CalibratedClassifierCV(model, cv=2),
    "fixed threshold": lambda model: model_selection.FixedThresholdClassifier(model, threshold=0.6),
    "tuned threshold": lambda model: model_selection.TunedThresholdClassifierCV(model, cv=2, thresholds=8),
    "voting": lambda model: ensemble.VotingClassifier([("a", model)], voting="soft"),
    "stacking": lambda model: ensemble.StackingClassifier([("a", model)], cv=2),
    "one vs rest": OneVsRestClassifier,
    "frozen": None,
    "bagging": lambda model: ensemble.BaggingClassifier(model, n_estimators=2, random_state=0),
    "adaboost": lambda model: ensemble.AdaBoostClassifier(model, n_estimators=2, random_state=0),
}


def fitted(framework, wrapper, frame, y):
    model = FRAMEWORKS[framework][1](frame)
    if wrapper == "frozen":
        return CalibratedClassifierCV(FrozenEstimator(model.fit(frame, y)), cv=2).fit(frame, y)
    return WRAPPERS[wrapper](model).fit(frame, y)
