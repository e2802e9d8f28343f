import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

from tests.capabilities.rules.builders import domain, table
from validation_assets.api.rules.case import rules_case
from validation_assets.backends.common.portable import Portable
from validation_assets.capabilities.rules.inputs import Inputs
from validation_assets.records.errors import InputError


def loaded(labels, **settings):
    frame = table(4).drop(columns="y") if labels is None else table(4).assign(y=labels)
    return Inputs(inputs=__file__, target="y", **settings).dataset_from(frame)


@pytest.mark.parametrize(
    "labels", [None, ["good"] * 4, ["bad", "good", "good", "good"], ["bad", "bad", None, "good"]]
)
def test_the_rows_at_hand_do_not_decide_the_positive_class(labels):
    dataset = loaded(labels, classes=["bad", "good"])
    assert dataset.facts.classes == ("bad", "good")
    assert dataset.rows["y"].dropna().tolist() == [label for label in labels or () if label]


def test_without_labels_the_task_is_regression_unless_classes_are_known():
    assert loaded(None).facts.task == "regression"
    with pytest.raises(InputError, match="List them"):
        loaded(None, task="binary")


@pytest.mark.parametrize(
    ("estimator", "task"), [(LinearRegression, "regression"), (LogisticRegression, "multiclass")]
)
@pytest.mark.parametrize("labelled", [True, False])
def test_the_model_settles_the_task_and_gets_a_column_that_looks_like_an_id(
    tmp_path, estimator, task, labelled
):
    frame = table(42).assign(y=[1, 2, 3] * 14, row=np.arange(42))
    model = estimator().fit(frame[["a", "row"]], frame.y)
    frame.drop(columns=[] if labelled else "y").to_csv(tmp_path / "t.csv", index=False)
    rules = domain({"a": "inc"}, "cst", y={"type": "INT", "range": [1, 3]})
    settings = {"name": "c", "data": {"inputs": tmp_path / "t.csv"}, "rules": {"domain": rules}}
    facts = (
        rules_case(settings, {"model": "m.pkl", "columns": None, "classes": None}, Portable(model))
        .data.load()
        .facts
    )
    assert (facts.task, "row" in facts.features) == (task, True)


def case_for(folder, model, frame, rules):
    frame.to_csv(folder / "t.csv", index=False)
    settings = {"name": "c", "data": {"inputs": folder / "t.csv"}, "rules": {"domain": rules}}
    return rules_case(settings, {"model": "m.pkl", "columns": None, "classes": None}, Portable(model))


def test_a_derived_variable_is_added_only_for_a_model_that_names_it(tmp_path):
    frame, rules = table(), domain({"a": "inc"}, r={"type": "FLOAT", "formula": "a * n"})
    model = LinearRegression().fit(frame.assign(r=frame.a * frame.n)[["r", "b"]], frame.a)
    examples = case_for(tmp_path, model, frame, rules).data.load().examples
    assert examples["r"].tolist() == pytest.approx((frame.a * frame.n).tolist())
    assert "r" not in case_for(tmp_path, lambda x: x.a, frame, rules).data.load().examples
    with pytest.raises(InputError, match="5 unnamed columns"):
        case_for(tmp_path, LinearRegression().fit(np.eye(5), range(5)), frame, rules)


def test_the_message_is_about_the_classes_once_the_columns_are_found(tmp_path):
    frame = table(42).assign(y=["no", "yes"] * 21, row=np.arange(42))
    model = LogisticRegression().fit(frame[["a", "row"]], ["bad", "good"] * 21)
    with pytest.raises(InputError, match="cannot be matched to the labels"):
        case_for(tmp_path, model, frame, domain({"a": "inc"}, y={"type": "CAT", "values": ["no", "yes"]}))
