"""No test here uses a GPU: each hides it, or stands a mock in for it."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

from tests.backends import tables
from validation_assets.backends.base import BACKENDS
from validation_assets.records.errors import UnsupportedError

TABLE, Y = tables.plain(rows=60)


def test_which_backends_can_use_a_gpu():
    able = {name for name, backend in BACKENDS.classes.items() if "cuda" in backend.devices}
    assert able >= {"xgboost", "mlp", "tabpfn", "tabicl"} and not able & {"lightgbm", "histgb", "saved"}


def test_xgboost_never_falls_back_to_the_cpu(monkeypatch):
    xgboost = pytest.importorskip("xgboost")
    monkeypatch.setattr(xgboost, "build_info", lambda: {"USE_CUDA": False})
    with pytest.raises(RuntimeError, match="no GPU support"):
        tables.fit("xgboost", TABLE, Y, device="cuda")

    asked, real_fit = [], xgboost.XGBClassifier.fit

    def fit_on_the_cpu(model, *data, **options):
        asked.append(model.device)
        return real_fit(model.set_params(device="cpu"), *data, **options)

    monkeypatch.setattr(xgboost, "build_info", lambda: {"USE_CUDA": True})
    monkeypatch.setattr(xgboost.XGBClassifier, "fit", fit_on_the_cpu)
    settings = {"backend": "xgboost", "params": {"n_estimators": 2}}
    with pytest.raises(RuntimeError, match="ran on cpu, and cuda was requested"):
        tables.fit(settings, TABLE, Y, device="cuda")
    config = json.dumps({"learner": {"generic_param": {"device": "cuda:0"}}})
    monkeypatch.setattr(xgboost.Booster, "save_config", lambda _: config)
    assert tables.fit(settings, TABLE, Y, device="cuda").device == "cuda"
    assert asked == ["cuda", "cuda"]


@pytest.mark.parametrize("name", ["mlp", "tabpfn", "tabicl"])
def test_cuda_without_a_gpu_is_an_error(name, monkeypatch):
    torch = pytest.importorskip("torch")
    pytest.importorskip(BACKENDS.classes[name].module)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(RuntimeError, match="no usable GPU"):
        tables.fit(name, TABLE, Y, device="cuda")


def test_the_network_is_sent_to_the_gpu_and_must_arrive(monkeypatch):
    torch = pytest.importorskip("torch")
    asked, move = [], torch.Tensor.to

    def stay(tensor, *where, **options):
        if where and str(where[0]) == "cuda":
            asked.append(tensor.shape)
            return tensor
        return move(tensor, *where, **options)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.Tensor, "to", stay)
    with pytest.raises(RuntimeError, match="ran on cpu"):
        tables.fit({"backend": "mlp", "params": {"epochs": 1, "hidden": []}}, TABLE, Y, device="cuda")
    assert asked == [(2, 5), (2,), (60, 5), (60,)]


@pytest.mark.parametrize(("name", "kind"), [("tabpfn", "TabPFNClassifier"), ("tabicl", "TabICLClassifier")])
def test_a_pretrained_model_reports_where_it_ran(name, kind, monkeypatch, untrained_weights):
    settings = {"backend": name, "weights": untrained_weights(name, "binary")}

    def pretend(model, *_):
        model.device_, model.devices_ = f"{model.device}:0", (f"{model.device}:0",)
        return model

    estimator = getattr(pytest.importorskip(name), kind)
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr(estimator, "fit", pretend)
    limits = SimpleNamespace(MAX_NUMBER_OF_CLASSES=2, MAX_NUMBER_OF_SAMPLES=60, MAX_NUMBER_OF_FEATURES=3)
    monkeypatch.setattr(estimator, "get_inference_config", lambda _: limits, raising=False)
    assert tables.fit(settings, TABLE, Y, device="cuda").device == "cuda"


@pytest.mark.parametrize(
    ("limit", "message"), [("max_rows", "2 training rows"), ("max_features", "2 features")]
)
def test_tabicl_declines_a_large_table(limit, message, monkeypatch):
    monkeypatch.setattr(BACKENDS.classes["tabicl"], "identity", lambda _: None)
    with pytest.raises(UnsupportedError, match=f"at most {message}"):
        tables.fit({"backend": "tabicl", limit: 2}, TABLE, Y)


def test_tabpfn_keeps_to_its_checkpoints_limits(untrained_weights):
    settings = {"backend": "tabpfn", "weights": untrained_weights("tabpfn", "binary")}
    with pytest.raises(UnsupportedError, match="at most 10 classes, and this split has 12"):
        tables.fit(settings, TABLE, np.arange(60) % 12, "multiclass", classes=tuple("abcdefghijkl"))
    with pytest.raises(UnsupportedError, match="training rows on the CPU"):
        tables.fit(settings, *tables.plain(rows=5001))
    with pytest.raises(UnsupportedError, match="at most 10,000 training rows"):
        tables.fit(settings, *tables.plain(rows=10_001))
