"""A cell is not reused once any of the user's code that it ran has changed."""

import pickle
import sys
from importlib import import_module

from tests.support import small_table
from validation_assets import audit

MODEL = """
import numpy as np
import scoring_sign

class Model:
    classes_ = np.array(["no", "yes"])
    feature_names_in_ = np.array(["a"])

    def predict_proba(self, table):
        yes = 1 / (1 + np.exp(scoring_sign.SIGN * np.asarray(table)[:, 0]))
        return np.column_stack([1 - yes, yes])
"""


def test_a_pickle_is_run_again_when_a_module_behind_it_changes(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "scoring_model").mkdir()
    (tmp_path / "scoring_model" / "__init__.py").write_text(MODEL)
    (tmp_path / "scoring_sign.py").write_text("SIGN = -1\n")
    (tmp_path / "model.pkl").write_bytes(pickle.dumps(import_module("scoring_model").Model()))
    del sys.modules["scoring_model"], sys.modules["scoring_sign"]

    def scored():
        backends = [{"backend": "saved", "model": tmp_path / "model.pkl"}]
        settings = {"default_checks": False}
        (case,) = audit(
            small_table(), target="label", split="none", backends=backends, settings=settings, out=tmp_path
        ).cases
        (auc,) = [metric.value for metric in case.metrics if metric.metric == "auc"]
        return case.cells[0].reused, auc > 0.5

    assert [scored(), scored()] == [(False, True), (True, True)]
    (tmp_path / "scoring_sign.py").write_text("SIGN = 1\n")
    assert scored() == (False, False)
