"""Prediction files as tools write them give the result of a plain one."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from validation_assets import compare
from validation_assets.records.errors import InputError

RANDOM = np.random.default_rng(0)
RISK = RANDOM.uniform(0.05, 0.95, 600)
Y = (RANDOM.random(600) < RISK).astype(int)
WORSE = np.where(RISK > 0.5, 1.5 - RISK, 0.5 - RISK)
IDS, WORDS = np.arange(600), np.array(["no", "yes"])


def plain(p):
    return pd.DataFrame({"id": IDS, "y": Y, "prediction": p})


def drop(result):
    return next(finding for finding in result.findings if finding.check == "quality_drop")


def spark(p, probability):
    return pd.DataFrame(
        {"id": IDS, "label": Y * 1.0, "probability": probability, "prediction": (p > 0.5) * 1.0}
    )


LAYOUTS = {
    "spark": (lambda p: spark(p, p), {}),
    "spark vector": (lambda p: spark(p, [f"[{1 - each},{each}]" for each in p]), {}),
    "spark struct": (lambda p: spark(p, [{"type": 1, "values": [1 - each, each]} for each in p]), {}),
    "h2o": (
        lambda p: pd.DataFrame({"predict": (p > 0.3) * 1, "p0": 1 - p, "p1": p}),
        {"labels": pd.DataFrame({"churn": Y, "age": IDS % 3}), "target": "churn", "by_position": True},
    ),
    "h2o words": (
        lambda p: pd.DataFrame(
            {"id": IDS, "predict": WORDS[(p > 0.5) * 1], "no": 1 - p, "yes": p, "y": WORDS[Y]}
        ),
        {},
    ),
    "tidymodels": (
        lambda p: pd.DataFrame(
            {".pred_class": WORDS[(p > 0.5) * 1], ".pred_no": 1 - p, ".pred_yes": p, "id": "train/test split"}
            | {".row": IDS, "churn": WORDS[Y], ".config": "Preprocessor1_Model1"}
        ),
        {"target": "churn"},
    ),
    "kaggle": (
        lambda p: pd.DataFrame({"PassengerId": IDS, "Survived": p}),
        {"labels": pd.DataFrame({"PassengerId": IDS, "Survived": Y, "Usage": "Public"})[::-1]},
    ),
    "own names": (
        lambda p: pd.DataFrame({"customer": IDS, "left": Y, "risk": p, "prediction": 7}),
        {"id": "customer", "target": "left", "prediction": "risk"},
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_gives_the_plain_result(layout, tmp_path):
    write, options = LAYOUTS[layout]
    paths = [tmp_path / f"{name}.{'parquet' if 'struct' in layout else 'csv'}" for name in ("old", "new")]
    for path, p in zip(paths, (RISK, WORSE), strict=True):
        getattr(write(p), f"to_{path.suffix[1:]}")(path, index=False)
    found, expected = drop(compare(*paths, **options)), drop(compare(plain(RISK), plain(WORSE)))
    assert found.verdict == "FAIL" and found.value == pytest.approx(expected.value, abs=1e-7)


def test_labels_beside_probabilities_give_the_model_s_own_threshold():
    write, options = LAYOUTS["h2o"]
    cells = compare(write(RISK), write(RISK), **options).cases[0].cells
    assert cells[0].threshold == pytest.approx(0.3, abs=0.01)


def test_two_columns_of_one_table():
    table = plain(RISK).assign(new=WORSE)
    assert compare(table, table, prediction=["prediction", "new"]).verdict == "FAIL"


@pytest.mark.parametrize("labels", [[0, 1], ["no", "yes"], ["a", "b", "c"], [1, 2, 3]], ids=str)
def test_labels_are_compared_as_labels(labels):
    truth, names = IDS % len(labels), np.array(labels)
    old, new = (
        plain(names[np.where(IDS % n == 0, truth - 1, truth)]).assign(y=names[truth]) for n in (11, 5)
    )
    result = compare(old, new, thresholds={"primary": "accuracy"})
    assert (result.verdict, drop(result).value) == ("FAIL", pytest.approx((120 - 55) / 600))
    figures = result.metrics_table().set_index("metric")["value"]
    assert figures[["log_loss", "auc", "brier"]].isna().all()
    assert drop(compare(old, new)).subject == ("balanced_accuracy",)
    with pytest.raises(InputError, match="cannot score labels"):
        compare(old, new, thresholds={"primary": "log_loss"})


def test_auc_compares_two_files_of_zeros_and_ones_but_not_one_with_probabilities():
    y = IDS % 2
    old, new = (plain(np.where(IDS % n == 0, 1 - y, y)).assign(y=y) for n in (11, 5))
    result = compare(old, new, thresholds={"primary": "auc"})
    lost = roc_auc_score(y, old["prediction"]) - roc_auc_score(y, new["prediction"])
    assert (result.verdict, drop(result).value) == ("FAIL", pytest.approx(lost))
    with pytest.raises(InputError, match="cannot score labels"):
        compare(old, new.assign(prediction=new["prediction"] / 2 + 0.25), thresholds={"primary": "auc"})


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (plain(RISK).drop(columns="id"), {}, "--by-position"),
        (plain(RISK), {"by_position": True}, "It has ids"),
        (plain(RISK).drop(columns="y"), {"labels": plain(RISK)[:-1]}, "1 of its ids have no label"),
        (plain(RISK), {"labels": plain(RISK).assign(y=1 - Y)}, "differs from the labels"),
        (spark(RISK, np.maximum(RISK, 1 - RISK)), {}, "does not follow them"),
        (plain(RISK), {"thresholds": {"primary": "auc", "max_quality_drop": 2}}, "For 2%, write 0.02"),
    ],
)
def test_what_could_be_misread_is_refused(table, options, message):
    with pytest.raises(InputError, match=message):
        compare(table, table, **options)
