import numpy as np
import pandas as pd
import pytest

from tests.capabilities.truth.cases import EVENTS, LEDGER, TABLE, case_of, planted
from validation_assets import InputError, prepare_table
from validation_assets.capabilities.truth.generated import Generated
from validation_assets.capabilities.truth.generators.base import GENERATORS
from validation_assets.case.translate import build_case

MULTICLASS = {
    "task": "multiclass",
    "classes": {"x": 0.6, "y": 0.3, "z": 0.1},
    "effects": [{"linear": "tenure", "weight": 2, "favours": "z"}],
}


@pytest.mark.parametrize("rate", [0, 0.002, 0.3, 1])
@pytest.mark.parametrize("noise", [0, 1])
def test_the_positive_rate_is_hit_to_the_row(rate, noise):
    outcome = {"rate": rate, "noise": noise, "effects": [{"threshold": "tenure", "above": 0}]}
    assert planted(TABLE | {"outcome": outcome}).labels.sum() == round(1500 * rate)


def test_class_shares_are_hit():
    assert planted(TABLE | {"outcome": MULTICLASS}).labels.value_counts().to_dict() == {
        "x": 900,
        "y": 450,
        "z": 150,
    }


@pytest.mark.parametrize("base", [TABLE, TABLE | {"shape": "panel"}, EVENTS])
def test_more_columns_and_gaps_change_no_label(base):
    features = base.get("features", {})
    decoy = {"a_decoy": {"correlated": {"tenure": 0.8} if features else {}}}
    wider = base | {"irrelevant": 9, "missing": 0.2, "features": decoy | features}
    assert planted(wider).labels.equals(planted(base).labels)
    assert not planted(base, seed=1).labels.equals(planted(base).labels)


def test_features_have_the_stated_distribution_and_nothing_latent_is_in_the_table():
    features = {
        "income": {"distribution": "lognormal", "mean": 50, "sd": 20, "missing": 0.1},
        "age": {"range": [18, 80], "decimals": 0, "correlated": {"income": 0.6}},
        "plan": {"categories": {"a": 3, "b": 1}},
    }
    made = planted({"shape": "table", "rows": 40_000, "features": features})
    table = made.tables["entity"]
    assert list(table) == ["entity_id", "income", "age", "plan", "target"]
    assert (table["income"].mean(), table["income"].std()) == pytest.approx((50, 20), rel=0.02)
    assert table["income"].isna().mean() == pytest.approx(0.1, abs=0.01)
    assert (table["age"].min(), table["age"].max()) == (18, 80)
    assert table["age"].corr(table["income"], method="spearman") == pytest.approx(0.58, abs=0.02)
    assert (table["plan"] == "a").mean() == pytest.approx(0.75, abs=0.01)


def test_the_best_prediction_is_calibrated_and_does_not_see_through_gaps():
    features = {"tenure": {"missing": 0.4}, "proxy": {"correlated": {"tenure": 0.5}}}
    outcome = {"effects": [{"linear": "tenure", "weight": 2}]}
    made = planted({"shape": "table", "rows": 40_000, "features": features, "outcome": outcome})
    best, hidden = pd.Series(made.best[:, 1]), made.features["tenure"].isna()
    for rows in (hidden, ~hidden):
        bins = pd.DataFrame({"y": made.labels, "best": best})[rows].groupby(
            pd.qcut(best[rows], 4), observed=True
        )
        assert np.abs(bins["y"].mean() - bins["best"].mean()).max() < 0.04
    assert best[hidden].corr(made.features["proxy"][hidden]) > 0.9
    assert made.noise == ()


def test_regression_noise_is_what_the_best_prediction_leaves():
    outcome = {
        "task": "regression",
        "mean": 100,
        "scale": 10,
        "noise": 0.5,
        "effects": [{"quadratic": "tenure"}],
    }
    made = planted(TABLE | {"rows": 20_000, "outcome": outcome})
    assert (made.labels - made.best).std() == pytest.approx(5, rel=0.03)
    assert (made.labels.mean(), made.best.std()) == pytest.approx((100, 10), rel=0.05)


def test_prepare_table_and_the_generator_agree_on_every_aggregate():
    generator = Generated(generate=EVENTS).generate
    made = generator.plant(0)
    table = prepare_table(made.tables, generator.task())
    assert "target" not in made.tables["entity"]
    assert table["target"].tolist() == made.labels.tolist()
    pd.testing.assert_frame_equal(table[list(made.features)], made.features, check_dtype=False)


def test_a_ledger_adds_up_to_its_totals():
    totals = planted(LEDGER).totals
    assert totals["source"].tolist() == pytest.approx([1000.5, 1200, 300, 410.25], abs=1e-9)


@pytest.mark.parametrize("generate", [TABLE | {"outcome": MULTICLASS}, EVENTS, LEDGER])
def test_a_saved_case_generates_the_same_table(generate):
    case = case_of(generate)
    assert build_case(case.model_dump(mode="json")).data.load().examples.equals(case.data.load().examples)


def test_the_shapes_are_registered():
    assert list(GENERATORS.classes) == ["events", "ledger", "panel", "table"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"outcome": {"effects": [{"linear": "tenur"}]}}, 'Did you mean "tenure"'),
        ({"outcome": {"effects": [{"linear": "plan"}]}}, "is a category"),
        ({"outcome": {"effects": [{"threshold": "tenure"}]}}, 'goes with "above"'),
        ({"outcome": {"task": "regression", "rate": 0.1}}, '"rate" would do nothing'),
        ({"outcome": {"name": "tenure"}}, 'two columns would be named "tenure"'),
        ({"rows": 19_000_000, "irrelevant": 100}, "above the limit"),
        ({"shape": "tabel"}, 'Did you mean "table"'),
        (
            {
                "features": {
                    "tenure": {"correlated": {"b": 0.9, "c": 0.9}},
                    "b": {"correlated": {"c": -0.9}},
                    "c": {},
                }
            },
            "cannot all hold",
        ),
    ],
)
def test_impossible_settings_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        case_of(TABLE | change)
