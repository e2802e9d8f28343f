"""Models that a release pickled keep loading and predicting. Never write the files in `models/` again."""

import pickle
import pkgutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.released.surface import released

MODELS = Path(__file__).with_name("models")
RUN = Path(__file__).parents[1] / "product" / "stored" / "format-1"
EXPECTED = pd.read_csv(MODELS / "predictions.csv")


@pytest.mark.parametrize("path", released("pickled_names"))
def test_a_name_that_a_pickle_may_hold_resolves(path):
    assert callable(pkgutil.resolve_name(path))


@pytest.mark.parametrize("name", EXPECTED.columns)
def test_a_released_model_predicts_the_same(name):
    features = pd.read_csv(MODELS / "features.csv", dtype={"colour": "category"})
    model = pickle.loads((MODELS / f"{name}.pkl").read_bytes())
    np.testing.assert_allclose(model.predict(features), EXPECTED[name], rtol=1e-9)
    assert isinstance(model.settings, dict)
    assert model.device == "cpu"
    assert set(model.split_points() or ()) <= set(features)


@pytest.mark.parametrize("backend", ["scorecard", "boosted"])
def test_the_stored_run_predicts_the_same(backend):
    examples = pd.read_parquet(RUN / "evidence" / "examples.parquet")
    stored = pd.read_parquet(RUN / "evidence" / "predictions.parquet").query("backend == @backend")
    model = pickle.loads((RUN / "models" / backend / "holdout-s0.pkl").read_bytes())
    assert len(stored) == 60
    np.testing.assert_allclose(model.predict(examples.take(stored["row"])), stored["prediction"], rtol=1e-9)
