"""Chooses the adapter for a model."""

from typing import Any, Literal

from validation_assets.backends.common.portable import Portable
from validation_assets.backends.foreign.adapter import Adapter
from validation_assets.backends.foreign.autogluon_model import AutoGluonAdapter
from validation_assets.backends.foreign.booster import BoosterAdapter
from validation_assets.backends.foreign.function import FunctionAdapter
from validation_assets.backends.foreign.matching import Offer
from validation_assets.backends.foreign.mlflow_model import PyfuncAdapter
from validation_assets.backends.foreign.onnx_model import OnnxAdapter
from validation_assets.backends.foreign.scikit import ScikitAdapter
from validation_assets.backends.foreign.wrapped import PredictorAdapter
from validation_assets.backends.foreign.xgboost_model import XGBoostAdapter
from validation_assets.records.errors import InputError
from validation_assets.records.predictor import Predictor

Frame = Literal["typed", "given"]


def adapter_for(model: Portable, offer: Offer, frame: Frame | None = None) -> Adapter:
    value = model.value
    if isinstance(value, type):
        raise InputError(f"{value.__name__} is a class, not a fitted model. The sklearn backend can fit it.")
    if callable(value) and not _is_estimator(value):
        return FunctionAdapter(model, offer, takes_given=frame == "given")
    if frame == "typed":
        raise InputError("`frame: typed` is for a plain function. A model gets the table as it was given.")
    if isinstance(value, Predictor):
        return PredictorAdapter(value, offer)
    # By the exact class: a user's subclass may answer in its own way.
    match library_of(value), type(value).__name__:
        case "lightgbm", "Booster" | "LGBMClassifier" | "LGBMRegressor":
            return BoosterAdapter(value, offer)
        case "xgboost", _:
            return XGBoostAdapter(value, offer)
        case _, "ModelProto":
            return OnnxAdapter(value, offer)
        case "autogluon", "TabularPredictor":
            return AutoGluonAdapter(model, offer)
        case "mlflow", "PyFuncModel":
            return PyfuncAdapter(model, offer)
    if not _is_estimator(value):
        raise InputError(f"A {type(value).__name__} is not a model: it cannot be called, and has no predict.")
    return ScikitAdapter(model, offer)


def library_of(model: Any) -> str:
    return type(model).__module__.partition(".")[0]


def _is_estimator(model: Any) -> bool:
    """Or a method of a fitted one. A method of any other object is a plain function."""
    owner = getattr(model, "__self__", None)
    is_method = any(hasattr(owner, name) for name in ("n_features_in_", "feature_names_in_", "classes_"))
    return is_method or hasattr(model, "predict") or hasattr(model, "predict_proba")
