"""The checks of a fitted model against the planted truth."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from benchmarks.planted_truth import pipelines
from benchmarks.planted_truth.direct import pack
from tests.capabilities.truth import cases
from tests.capabilities.truth.cases import TABLE, case_of, fitted, verdicts
from validation_assets import InputError
from validation_assets.capabilities.truth.planted import truth_of

TOP, NOISE, BEST = "planted_feature_in_top_k_importance", "noise_not_in_top_importance", "score_near_best"
HIGH_AUC = "high_auc_implies_leakage_warning"
RECOVERY = [TOP, NOISE, BEST]
REGRESSION = TABLE | {"outcome": {"task": "regression", "mean": 20, "effects": [{"linear": "tenure"}]}}


class Generous(Ridge):
    def predict(self, X):
        return 1.05 * super().predict(X)


@pytest.mark.parametrize("function", [None, pipelines.renamed_and_rescaled, cases.transformed])
def test_the_signal_is_recovered_under_any_name(function):
    found = fitted(case_of(TABLE, function, [*RECOVERY, HIGH_AUC], backends=["dummy", "linear"]))
    assert [each.subject for each in found[TOP]] == [("tenure",), ("plan",)]
    assert verdicts(each for name in RECOVERY for each in found[name]) == {"PASS"}
    assert verdicts(found[HIGH_AUC]) == {"NOT_APPLICABLE"}


def test_a_correlated_decoy_does_not_count_as_the_dropped_driver():
    features = TABLE["features"] | {"decoy": {"correlated": {"tenure": 0.95}}}
    found = fitted(case_of(TABLE | {"features": features}, pipelines.dropped_driver, RECOVERY))
    assert found[TOP][0].verdict == "FAIL" and "No column" in found[TOP][0].message


@pytest.mark.parametrize("function", [cases.without_lookups, pipelines.lookup_by_position])
def test_neither_a_lookups_key_nor_a_wrong_join_counts_as_its_feature(function):
    (case,) = pack(function, names=["three-table-join"])
    assert "distance" not in truth_of(case.data.load().facts).lineage.values()


def test_noise_at_the_top_and_a_lost_signal_fail():
    found = fitted(case_of(TABLE, cases.label_in_the_noise, RECOVERY))
    assert found[NOISE][0].verdict == "FAIL" and found[NOISE][0].subject == ("noise_1",)


def test_a_model_that_learns_nothing_fails():
    found = fitted(case_of(TABLE, None, RECOVERY, backends=["dummy"]))
    assert verdicts(found[TOP]) == {"FAIL"}
    assert [each.verdict for each in found[BEST]] == ["FAIL", "PASS"]


@pytest.mark.parametrize(("audited", "verdict"), [(True, "PASS"), (False, "FAIL")])
def test_a_leak_beats_the_best_and_must_be_warned_of(audited, verdict):
    found = fitted(
        case_of(TABLE | {"leak": {"name": "refund"}}, None, [BEST, HIGH_AUC], default_checks=audited)
    )
    assert [each.verdict for each in found[BEST]] == ["PASS", "FAIL"]
    assert (found[HIGH_AUC][0].verdict, found[HIGH_AUC][0].kind) == (verdict, "conditional")


def test_what_does_not_apply_or_was_not_run_does_not_pass():
    checks = [TOP, NOISE, "sweep_response", {"check": "swap_finds_no_gain", "incumbent": "linear"}]
    found = fitted(case_of(TABLE | {"outcome": {}}, None, [*checks, {"check": BEST, "backends": ["liner"]}]))
    assert verdicts(found[BEST]) == {"NOT_CHECKED"}
    idle = (TOP, NOISE, "sweep_response", "swap_finds_no_gain")
    assert verdicts(each for name in idle for each in found[name]) == {"NOT_APPLICABLE"}


def test_a_biased_backend_fails():
    generous = {"backend": "sklearn", "estimator": "tests.capabilities.truth.test_recovery:Generous"}
    found = fitted(case_of(REGRESSION, None, ["predictions_unbiased"], backends=["linear", generous]))
    assert [each.verdict for each in found["predictions_unbiased"]] == ["PASS", "FAIL"]
    assert found["predictions_unbiased"][1].value == pytest.approx(0.05, abs=0.005)


@pytest.mark.parametrize(("incumbent", "verdict"), [("linear", "PASS"), ("dummy", "FAIL")])
def test_a_gain_is_found_only_where_there_is_one(incumbent, verdict):
    check = {"check": "swap_finds_no_gain", "incumbent": incumbent}
    found = fitted(case_of(TABLE, None, [check], backends=[incumbent, "lightgbm"]))
    assert verdicts(found["swap_finds_no_gain"]) == {verdict}


def test_known_answers():
    answers = {
        "PASS": [{"of": "rows", "equals": 1500}, {"of": "auc", "equals": 0.88, "tolerance": 0.08}],
        "FAIL": [{"of": "sum", "equals": 451}, {"of": "rows", "where": {"target": 1}, "equals": 1500}],
        "NOT_CHECKED": [{"of": "mean", "column": "plan", "equals": 0}, {"of": "rmse", "equals": 0}],
    }
    checks = [{"check": "known_answer", **each} for own in answers.values() for each in own]
    found = fitted(case_of(TABLE, None, checks))["known_answer"]
    assert [each.verdict for each in found] == [verdict for verdict, own in answers.items() for _ in own]
    assert found[2].value == found[3].value == 450


@pytest.mark.parametrize(
    ("vary", "values"),
    [("rows", [200, 2000]), ("noise", [0.5, 4]), ("missing", [0, 0.6]), ("irrelevant", [0, 60])],
)
def test_a_sweep_gives_each_dataset_its_own_split(vary, values):
    case = case_of(TABLE, data={"sweep": {"vary": vary, "values": values, "seeds": 2}})
    dataset = case.data.load()
    assert list(dataset.tables["splits"]["split"].unique()) == [split for split, _ in case.slots]
    assert np.array_equal(np.sort(dataset.tables["splits"]["row"]), np.arange(len(dataset.rows)))
    assert all(note.startswith(f"In {vary}-") for note in dataset.facts.notes[1:])
    fall, not_above = fitted(case)["sweep_response"]
    assert fall.verdict != "FAIL" and not_above.verdict == "PASS"
    assert fall.value > 0.1 or vary in ("rows", "irrelevant")


def test_a_leak_shows_in_a_sweep():
    case = case_of(TABLE, pipelines.label_as_feature, data={"sweep": {"vary": "noise", "values": [1, 2]}})
    assert fitted(case)["sweep_response"][1].verdict == "FAIL"


def test_a_sweep_of_impossible_values_is_refused():
    with pytest.raises(InputError, match="the sweep's value 2"):
        case_of(TABLE, data={"sweep": {"vary": "missing", "values": [0, 2]}})
