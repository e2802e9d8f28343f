"""The user's own models and estimators, through the front doors."""

import warnings
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from xgboost import XGBClassifier

from tests.support import assay
from validation_assets import audit, check_rules, compare
from validation_assets.records.errors import InputError

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(
    {"net income": RANDOM.normal(size=600), "store": pd.Categorical(RANDOM.choice([10, 20, 30], 600))}
)
Y = (RANDOM.random(600) < np.where(X["store"] == 20, 0.75, 0.15)).astype(int)
TABLE = X.assign(y=Y)
ENCODE = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["store"]), remainder="passthrough")
LINEAR = make_pipeline(ENCODE, LogisticRegression())


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def only(result, check):
    return next(finding for finding in result.findings if finding.check == check)


def rule(variables, premises, conclusion):
    variables = variables | {"y": {"type": "CAT", "values": [0, 1]}}
    return {
        "variables": variables,
        "rules": {"rule": {"premises": premises, "conclusion": {"y": conclusion}}},
    }


@pytest.mark.e2e
def test_one_command_compares_files_of_any_framework(capsys):
    from catboost import CatBoostClassifier

    boosted = LGBMClassifier(n_estimators=20, verbose=-1, n_jobs=1)
    models = {
        "old.joblib": CalibratedClassifierCV(LINEAR, cv=2).fit(X, Y),
        "grid.joblib": GridSearchCV(boosted, {"num_leaves": [4]}, cv=2).fit(X, Y),
        "new.cbm": CatBoostClassifier(40, cat_features=["store"], verbose=0, allow_writing_files=False).fit(
            X, Y
        ),
    }
    for file, model in models.items():
        model.save_model(file) if file.endswith("cbm") else joblib.dump(model, file)
    TABLE.to_csv("holdout.csv", index=False)
    named = [part for file in models for part in ("--model", f"{Path(file).stem}={file}")]
    swap = ["--incumbent", "old", "--candidate", "new", "--json"]
    (case,) = assay(capsys, "audit", "holdout.csv", "--target", "y", *named, *swap).json["cases"]
    found = {each["backend"]: each["value"] for each in case["metrics"] if each["metric"] == "auc"}
    own = {Path(file).stem: roc_auc_score(Y, model.predict_proba(X)[:, 1]) for file, model in models.items()}
    assert found == pytest.approx(own, abs=1e-9) and case["complete"] and len(case["cells"]) == 3

    Path("new.cbm").write_bytes(b"CBM1 and no more")
    broken = assay(capsys, "audit", "holdout.csv", "--target", "y", *named, *swap)
    assert (broken.code, broken.json["verdict"]) == (4, "INCONCLUSIVE")
    assert "Cannot read" in str(broken.json["cases"][0]["findings"])


@pytest.mark.e2e
def test_two_thresholds_on_one_model_are_two_models():
    cuts = {f"at{cut}": FixedThresholdClassifier(LINEAR, threshold=cut / 100).fit(X, Y) for cut in (50, 90)}
    limits = {"primary": "f1", "max_disagreement": 0.05}
    result = audit(TABLE, target="y", models=cuts, incumbent="at50", candidate="at90", thresholds=limits)
    assert only(result, "quality_drop").verdict == only(result, "disagreement").verdict == "FAIL"
    assert "own threshold of 0.5" in only(result, "plausible_answers").message


@pytest.mark.e2e
def test_estimators_are_fitted_on_the_user_s_frame_and_labels():
    plan = pd.Series(RANDOM.choice(np.array(["a", "b", np.nan], dtype=object), 600))
    table = TABLE.assign(plan=plan, y=np.array(["stay", "leave"])[Y])
    fill = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder())
    encode = make_column_transformer((fill, ["plan"]), (OneHotEncoder(categories=[[10, 20, 30]]), ["store"]))
    pipeline = make_pipeline(encode, LogisticRegression(class_weight={"stay": 1, "leave": 3}))
    boosted = make_pipeline(encode, XGBClassifier(n_estimators=5, n_jobs=1))
    learners = {"pipeline": pipeline, "bare": LogisticRegression(), "boosted": boosted}
    (case,) = audit(table, target="y", backends=learners, cv="holdout").cases
    assert [cell.settings["encoding"] for cell in case.cells] == ["given", "dense", "given"]
    assert all(each.value > 0.7 for each in case.metrics if each.metric == "auc")
    answers = pd.read_parquet(case.run_dir / "evidence" / "predictions.parquet").query(
        "backend == 'pipeline'"
    )
    train = table.drop(answers["row"])
    own = clone(pipeline).fit(train, train["y"]).predict_proba(table.loc[answers["row"]])[:, 0]
    np.testing.assert_allclose(answers["prediction"], own, rtol=0, atol=1e-9)


@pytest.mark.e2e
def test_a_rule_that_the_model_breaks_is_not_proved():
    model = CalibratedClassifierCV(LINEAR, cv=2).fit(X, Y)
    domain = rule({"store": {"type": "CAT", "values": [10, 20, 30]}}, {"store": "var"}, "cst")
    assert only(check_rules(model, domain, TABLE, categorical="store"), "rule_holds").verdict == "FAIL"


@pytest.mark.e2e
def test_rules_on_xgboost_are_proved_and_wait_for_the_order_of_columns():
    table = pd.DataFrame(RANDOM.uniform(size=(300, 2)), columns=["a", "b"])
    table["y"] = (table["a"] - table["b"] + RANDOM.normal(0, 0.2, 300) > 0).astype(int)
    model = XGBClassifier(n_estimators=10, monotone_constraints=(1, -1), n_jobs=1)
    model.fit(table[["a", "b"]].to_numpy(), table["y"])
    variables = {name: {"type": "FLOAT", "range": [0, 1]} for name in "ab"}
    proved = check_rules(model, rule(variables, {"a": "inc"}, "nodec"), table)
    assert (proved.verdict, only(proved, "rule_holds").details["status"]) == ("PASS", "proved")
    swapped = check_rules(model, rule(variables, {"b": "inc"}, "nodec"), table[["b", "a", "y"]])
    assert swapped.verdict == "INCONCLUSIVE" and "another order" in only(swapped, "plausible_answers").message
    held = only(swapped, "rule_holds")
    assert (held.verdict, held.details["status"], held.method) == ("INCONCLUSIVE", "unproved", "search")


@pytest.mark.e2e
def test_a_model_that_refuses_gaps_is_told_where_they_are():
    from catboost import CatBoostClassifier

    table = TABLE.assign(plan=RANDOM.choice(np.array(["a", "b", np.nan], dtype=object), 600))
    model = CatBoostClassifier(3, cat_features=["plan"], verbose=0, allow_writing_files=False)
    model.fit(table[["net income", "plan"]].fillna("none"), Y)
    result = audit(table, target="y", models={"filled": model})
    assert 'There are gaps in "plan"' in only(result, "cells_finished").message


@pytest.mark.e2e
def test_a_limit_on_a_check_that_does_not_apply_holds_the_case():
    checks = {"checks": [{"check": "mean_score", "at_least": 0.7}]}
    result = audit(TABLE, target="y", backends="dummy", cv="holdout", settings=checks)
    assert (result.verdict, only(result, "mean_score").verdict) == ("INCONCLUSIVE", "NOT_CHECKED")


@pytest.mark.e2e
def test_the_example_notebook_runs(monkeypatch):
    import nbclient
    import nbformat

    monkeypatch.setenv("PYTHONPATH", str(root := Path(__file__).parents[2]))
    notebook = nbformat.read(root / "docs" / "notebook.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=300, resources={"metadata": {"path": "."}}).execute()
    shown = [
        output["data"] for cell in notebook.cells for output in cell.get("outputs", ()) if "data" in output
    ]
    assert "<table>" in shown[0]["text/html"] and len(shown[0]["text/plain"]) < 1000


def test_an_unknown_keyword_is_answered_with_the_function_s_own():
    with pytest.raises(InputError, match=r'"modles" is not a keyword of audit\(\). Did you mean "models"'):
        audit(TABLE, target="y", modles={})


@pytest.mark.parametrize("library", ["polars", "pyarrow"])
def test_a_result_from_any_table_shows_itself_and_fails_a_test(library):
    module, risk = pytest.importorskip(library), np.where(X["store"] == 20, 0.75, 0.15)
    make = module.DataFrame if library == "polars" else module.table
    good, bad = (make({"id": np.arange(600), "y": Y, "prediction": p}) for p in (risk, risk**8))
    compare(bad, good).raise_for_verdict()
    result = compare(good, bad)
    with pytest.raises(AssertionError, match="FAIL  quality_drop  By log loss, candidate is worse"):
        result.raise_for_verdict()
    with pytest.warns(UserWarning, match="always true"):
        assert result
    with warnings.catch_warnings(action="error"):
        assert len(repr(result).splitlines()) < 9 and "quality_drop" in result._repr_html_()
    assert set(result.findings_table().query("verdict == 'FAIL'")["check"]) >= {"quality_drop"}
    assert result.metrics_table().query("metric == 'auc'")["value"].min() > 0.7


@pytest.mark.e2e
def test_a_file_s_other_kind_of_gap_is_asked_about_and_reviewed_for_one_model():
    random = np.random.default_rng(1)
    plan = pd.Series(random.choice(np.array(["a", "b", np.nan], dtype=object), 600))
    table = pd.DataFrame({"plan": plan, "y": (random.random(600) < np.where(plan == "a", 0.2, 0.7)) * 1})
    table.to_parquet("holdout.parquet")

    def fitted(unknown, rows):
        steps = SimpleImputer(strategy="constant"), OneHotEncoder(handle_unknown=unknown)
        return make_pipeline(*steps, LogisticRegression()).fit(rows[["plan"]], rows["y"])

    models = {name: fitted("ignore", table) for name in ("deaf", "seen")}
    models |= {"strict": fitted("error", table), "same": fitted("ignore", pd.read_parquet("holdout.parquet"))}
    review = {"check": "plausible_answers", "backends": ["seen"], "reason": "It is served from Parquet."}
    result = audit("holdout.parquet", target="y", models=models, settings={"reviewed": [review]})
    found = {each.backend: each for each in result.findings if each.check == "plausible_answers"}
    assert [name for name, each in found.items() if each.is_open] == ["deaf"]
    assert "gaps in plan" in found["deaf"].message and "NaN for gaps" in found["strict"].message
    auc = result.metrics_table().query("metric == 'auc' and backend == 'strict'")["value"].item()
    assert auc == pytest.approx(
        roc_auc_score(table["y"], models["strict"].predict_proba(table[["plan"]])[:, 1])
    )
    with pytest.raises(InputError, match='needs "backends"'):
        audit(table, target="y", models=models, settings={"reviewed": [review | {"backends": []}]})


@pytest.mark.e2e
def test_a_wrong_order_that_still_beats_chance_is_asked_about():
    random = np.random.default_rng(1)
    table = pd.DataFrame(random.normal([0, 40, 5000], [1, 10, 900], (600, 3)), columns=["a", "age", "pay"])
    y = (2 * table["a"] + (table["age"] - 40) / 10 + random.normal(size=600) > 0) * 1
    models = {
        name: LGBMClassifier(n_estimators=20, verbose=-1, n_jobs=1).fit(table[order].to_numpy(), y)
        for name, order in (("right", ["a", "age", "pay"]), ("wrong", ["a", "pay", "age"]))
    }
    result = audit(table.assign(y=y), target="y", models=models)
    (doubt,) = (each for each in result.findings if each.check == "plausible_answers" and each.is_open)
    assert doubt.backend == "wrong" and "another order" in doubt.message and doubt.details["ranking_z"][0] > 3
