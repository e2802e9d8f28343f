"""Watching a real MLflow registry on SQLite."""

import subprocess
import sys
from dataclasses import replace

import pytest
import yaml

from tests.operations.support import environment, free_port, validate_pending
from tests.support import small_table
from validation_assets.case.pack import load_cases
from validation_assets.operations.alerts import Alerts
from validation_assets.operations.versions.registry import ModelRegistry
from validation_assets.operations.versions.watcher import Watcher
from validation_assets.records.execution import Execution
from validation_assets.records.result import CaseResult
from validation_assets.store.store import Store

pytestmark = pytest.mark.e2e

OWN_CODE = """
from sklearn.linear_model import LogisticRegression

class Scorecard(LogisticRegression):
    pass
"""
# In a process of its own, so that neither its modules nor MLflow's global settings reach the tests.
REGISTER = """
import sys, mlflow, xgboost
from own_scorecard import Scorecard
from tests.operations.support import model
from tests.support import small_table

class Generic(mlflow.pyfunc.PythonModel):
    def __init__(self, inner):
        self.inner = inner

    def predict(self, context, model_input):
        return self.inner.predict_proba(model_input[["a", "b"]])[:, 1]

mlflow.set_tracking_uri(sys.argv[1])
table = small_table(4000, 5)
rows, about = table[["a", "b"]], dict(name="model", registered_model_name="churn", pip_requirements=[])
matrix = xgboost.DMatrix(rows, table.label == "yes")
booster = xgboost.train({"objective": "binary:logistic", "max_depth": 2, "nthread": 1}, matrix, 20)
pickled = dict(serialization_format="cloudpickle", **about)
with mlflow.start_run():
    mlflow.sklearn.log_model(model(1), **pickled)
    mlflow.xgboost.log_model(booster, **about)
    mlflow.sklearn.log_model(Scorecard().fit(rows, table.label), code_paths=["own_scorecard.py"], **pickled)
    mlflow.pyfunc.log_model(python_model=Generic(model(2)), **about)
    mlflow.sklearn.log_model(model(3, worse=True), **pickled)
mlflow.MlflowClient().set_registered_model_alias("churn", "champion", "1")
"""


@pytest.fixture(scope="module")
def uri(tmp_path_factory):
    pytest.importorskip("mlflow")
    folder = tmp_path_factory.mktemp("registry")
    (folder / "own_scorecard.py").write_text(OWN_CODE)
    command = [sys.executable, "-c", REGISTER, f"sqlite:///{folder}/mlflow.db"]
    subprocess.run(command, cwd=folder, env=environment(), check=True)
    (folder / "own_scorecard.py").unlink()
    return command[-1]


def watching(folder, **watch):
    small_table(3000).to_csv(folder / "held_out.csv", index=False)
    case = {
        "data": {"file": "held_out.csv", "target": "label", "drop": ["colour"]},
        "split": {"by": "none"},
        "default_checks": False,
        "backends": [],
        "watch": {"registry": "churn", "incumbent": "@champion"} | watch,
    }
    (folder / "churn.yaml").write_text(yaml.safe_dump(case))
    return load_cases([folder / "churn.yaml"]).or_raise()[0]


def test_every_flavor_is_validated_and_tagged_and_nothing_is_promoted(uri, tmp_path):
    import mlflow

    thresholds = {"primary": "log_loss", "max_quality_drop": 0.05}
    results = validate_pending(
        watching(tmp_path, tracking_uri=uri, thresholds=thresholds), Execution(out=tmp_path / "store")
    )
    assert [cell.reason for result in results for cell in result.cells if cell.failed] == []
    assert [result.verdict for result in results] == ["PASS", "PASS", "PASS", "FAIL"]
    assert "own_scorecard" not in sys.modules
    client = mlflow.MlflowClient(uri, uri)
    tags = [client.get_model_version("churn", str(number)).tags for number in range(1, 6)]
    assert [(each.get("assay.verdict"), each.get("assay.run_id")) for each in tags] == [
        (None, None),
        *((result.verdict, result.run_id) for result in results),
    ]
    assert str(client.get_model_version_by_alias("churn", "champion").version) == "1"


@pytest.mark.parametrize("mistake", ["name", "path", "alias", "server"])
def test_a_wrong_or_unreachable_registry_is_an_error_and_an_alert(uri, tmp_path, monkeypatch, mistake):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    wrong, said = {
        "name": ({"registry": "chrun"}, "chrun"),
        "path": ({"tracking_uri": f"sqlite:///{tmp_path}/mlfow.db"}, "no MLflow store"),
        "alias": ({"incumbent": "@champ"}, "champ"),
        "server": ({"tracking_uri": f"http://127.0.0.1:{free_port()}"}, "127.0.0.1"),
    }[mistake]
    case, store = watching(tmp_path, **{"tracking_uri": uri} | wrong), Store(tmp_path / "store")
    with pytest.raises(Exception, match=said):
        Watcher(case, case.watch, store).pending(Alerts(store))
    assert [said in each.cause for each in Alerts(store).troubles()] == [True]
    assert not list(tmp_path.glob("*.db"))


def test_a_mistyped_name_is_an_error_without_an_alias_too(uri):
    with pytest.raises(Exception, match="chrun"):
        ModelRegistry("chrun", uri, None).versions()


def test_each_case_reads_its_own_registry(uri, tmp_path, monkeypatch):
    import mlflow

    monkeypatch.chdir(tmp_path)
    other = f"sqlite:///{tmp_path}/other.db"
    mlflow.MlflowClient(other, other).create_registered_model("churn")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    counts = [len(ModelRegistry("churn", own, None).versions()) for own in (other, None, other)]
    assert counts == [0, 5, 0]
    assert len(ModelRegistry("churn", other, None, registry_uri=uri).versions()) == 5


def test_unity_catalog_gets_tags_without_dots(uri, monkeypatch):
    """Unity Catalog's address is only named: the client is the local registry's."""
    local = ModelRegistry("churn", uri, None)
    client, first = local._client, local.versions()[0]
    monkeypatch.setattr(ModelRegistry, "_client", client)
    catalog = replace(local, tracking_uri="databricks://team")
    assert catalog._addresses == ("databricks://team", "databricks-uc://team")
    catalog.report(first, CaseResult(case="churn", verdict="PASS", rows=1))
    assert client.get_model_version("churn", "1").tags.keys() == {
        "assay_verdict",
        "assay_run_id",
        "assay_dossier",
    }
