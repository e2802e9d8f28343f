"""The backends that bring files or code of their own, through the command line and real workers."""

import json
import subprocess
import sys

import joblib
import lightgbm
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from tests.backends import tables

CASE = """
name: mixed
data: {file: table.csv, target: churn}
split: {cv: holdout}
backends:
  - {backend: saved, name: text, model: model.txt, version: 3}
  - {backend: saved, name: pickled, model: model.joblib}
  - {backend: saved, name: function, model: "own:score"}
  - {backend: sklearn, name: forest, estimator: "own:Forest", params: {n_estimators: 20}}
  - {backend: sklearn, name: svm, estimator: sklearn.svm.LinearSVC}
  - {backend: autogluon, models: [GBM, LR], params: {num_bag_folds: 2}}
"""
OWN = """
import numpy as np
from sklearn.ensemble import RandomForestClassifier

class Forest(RandomForestClassifier):
    pass

def score(rows):
    return 1 / (1 + np.exp(-rows["net income"]))
"""


@pytest.mark.e2e
def test_saved_imported_and_autogluon_models_in_one_case(tmp_path):
    old, y = tables.plain(seed=1)
    lightgbm.LGBMClassifier(n_jobs=1, verbose=-1).fit(old, y).booster_.save_model(tmp_path / "model.txt")
    joblib.dump(LogisticRegression().fit(old[["debt", "net income"]], y), tmp_path / "model.joblib")
    table, y = tables.plain(rows=400)
    table.assign(churn=np.array(["no", "yes"])[y]).to_csv(tmp_path / "table.csv", index=False)
    (tmp_path / "own.py").write_text(OWN)
    (tmp_path / "case.yaml").write_text(CASE)

    main = "from validation_assets.cli.main import main; main()"
    command = [sys.executable, "-c", main, "run", "case.yaml", "--json", "--jobs", "1", "--out", "store"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.stdout, done.stderr
    case = json.loads(done.stdout)["cases"][0]
    cells = {cell["backend"]: cell for cell in case["cells"]}
    assert cells.pop("svm")["outcome"] == "unsupported"
    assert {name: cell["reason"] for name, cell in cells.items() if cell["outcome"] != "ok"} == {}
    assert cells["text"]["settings"]["version"] == "3"
    auc = {metric["backend"]: metric["value"] for metric in case["metrics"] if metric["metric"] == "auc"}
    assert set(auc) == set(cells) and min(auc.values()) > 0.75
