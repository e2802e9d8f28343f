import time
import zlib

import dagster as dg
import joblib
import pytest

from tests.operations.support import model
from tests.support import small_table
from validation_assets import audit
from validation_assets.assets.location import location
from validation_assets.case.translate import build_case
from validation_assets.operations.alerts import turned_bad
from validation_assets.operations.versions.folder import Folder
from validation_assets.records.errors import InputError
from validation_assets.records.execution import Execution
from validation_assets.records.verdict import Verdict
from validation_assets.resources import device


def test_the_graph_loads_beside_a_malformed_case(tmp_path):
    (tmp_path / "good.yaml").write_text("data: {example: iris}\nsplit: {cv: 2x1}\nbackends: [linear]\n")
    (tmp_path / "bad.yaml").write_text("data: {example: irsi}\n")
    definitions = location([str(tmp_path)], Execution(out=tmp_path / "store"))
    dg.Definitions.validate_loadable(definitions)
    graph = definitions.resolve_asset_graph()
    parents = {
        node.key.to_user_string(): {parent.to_user_string() for parent in node.parent_keys}
        for node in graph.asset_nodes
    }
    prepared = {"data", "split", "screen"}
    cells = prepared | {"case/settings", "all_cells", "predict"}
    assert {name: each for name, each in parents.items() if each and "versions" not in name} == {
        "data": {"case/data"},
        "split": {"case/data", "data"},
        "screen": {"case/settings", "data", "split"},
        "all_cells": prepared | {"case/backends"},
        "fit/linear": prepared | {"case/backends"},
        "predict": prepared | {"case/backends", "fit/linear"},
        "bootstrap": cells,
        "contrast": cells,
        "assert": cells | {"bootstrap", "contrast"},
        "report": cells | {"contrast", "assert"},
        "verdict": {"case/settings", "report"},
    }
    assert {"cases/good", "hub", "versions/verdict"} < parents.keys()
    assert graph.get(dg.AssetKey("predict")).partitions_def.get_partition_keys() == [
        "good/r0f0/s0",
        "good/r0f1/s0",
    ]
    assert "bad.yaml:1  data.example" in graph.get(dg.AssetKey("malformed_cases")).description


def test_a_file_waits_until_it_is_settled_and_whole(tmp_path):
    joblib.dump(model(1), tmp_path / "whole.joblib")
    content = (tmp_path / "whole.joblib").read_bytes()
    others = {"half.pkl": content[:200], "packed.joblib": zlib.compress(content)[:200], "empty.pkl": b""}
    for name, written in (others | {"next.joblib.part": content, ".hidden.pkl": content}).items():
        (tmp_path / name).write_bytes(written)
    assert Folder(tmp_path, settle_seconds=600).versions() == []
    assert [version.name for version in Folder(tmp_path, 0).versions()] == ["whole.joblib"]
    assert Folder(tmp_path, 0).faults().keys() == others.keys()
    time.sleep(0.02)
    (tmp_path / "half.pkl").write_bytes(content)
    assert [version.name for version in Folder(tmp_path, 0).versions()] == ["whole.joblib", "half.pkl"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"watch": {"folder": "models", "incumbent": "linear"}}, "held out"),
        ({"watch": {"folder": "models"}, "split": {"cv": "holdout"}}, 'needs an "incumbent"'),
        ({"watch": {"folder": "models", "incumbent": "@champion"}}, 'go with "registry"'),
    ],
)
def test_a_watch_that_could_not_judge_a_version_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        build_case({"name": "c", "data": {"example": "iris"}, **settings})


@pytest.mark.parametrize(
    ("before", "now", "calls"),
    [
        (None, "FAIL", True),
        ("PASS", "INCONCLUSIVE", True),
        ("INCONCLUSIVE", "FAIL", True),
        ("FAIL", "FAIL", False),
        ("FAIL", "INCONCLUSIVE", False),
        ("FAIL", "PASS", False),
    ],
)
def test_the_webhook_is_for_a_turn_to_the_worse(before, now, calls):
    assert turned_bad(Verdict(now), before and Verdict(before)) is calls


@pytest.mark.parametrize(
    ("policy", "gpu", "backends", "resolved"),
    [
        ("cpu", None, ["xgboost"], "cpu"),
        ("auto", True, ["xgboost"], "cuda"),
        ("auto", True, ["xgboost", "linear"], "cpu"),
        ("auto", False, ["xgboost"], "cpu"),
        ("cuda", True, ["xgboost", "linear"], "cuda"),
    ],
)
def test_the_device_policy_with_a_mocked_gpu(monkeypatch, policy, gpu, backends, resolved):
    monkeypatch.setattr(device, "has_gpu", lambda: pytest.fail("looked for a GPU") if gpu is None else gpu)
    case = build_case({"name": "c", "data": {"example": "iris"}, "backends": backends})
    assert device.DevicePolicy(device=policy).resolve(case).resolved == resolved


def test_a_cuda_sweep_excludes_cpu_backends_and_never_falls_back(monkeypatch, tmp_path):
    monkeypatch.setattr(device, "has_gpu", lambda: True)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    result = audit(
        small_table(),
        target="label",
        cv="holdout",
        backends=["linear", "xgboost"],
        device="cuda",
        out=tmp_path,
    )
    linear, xgboost = result.cases[0].cells
    assert (linear.outcome, linear.device.attempted, "cuda" in linear.reason) == ("excluded", None, True)
    assert (xgboost.failed, xgboost.device.attempted, xgboost.device.effective) == (True, "cuda", None)
    assert result.exit_code == 4
