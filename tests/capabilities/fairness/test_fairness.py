"""Protected groups in swaps, audits, saved runs and watched versions."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from typer.testing import CliRunner

from validation_assets import audit, compare
from validation_assets.case.translate import build_case
from validation_assets.cli.main import app
from validation_assets.operations.versions.version_case import version_case
from validation_assets.records.errors import InputError

ROWS, RANDOM = 8000, np.random.default_rng(0)
RISK, AGE = RANDOM.normal(-1, 1, ROWS), RANDOM.integers(18, 46, ROWS)
YOUNG, WOMAN, NOISE = AGE < 25, RANDOM.random(ROWS) < 0.5, RANDOM.normal(0, 0.1, ROWS)
OLD = pd.DataFrame({"id": range(ROWS), "y": (RANDOM.random(ROWS) < expit(RISK)).astype(int), "age": AGE})
OLD = OLD.assign(
    band=np.where(YOUNG, "young", "older"), sex=np.where(WOMAN, "f", "m"), prediction=expit(RISK)
)


def swap(shift=0.0, old=OLD, thresholds=None, weight=None, cut=0.2, **settings):
    new = old.assign(prediction=expit(RISK + NOISE + shift))
    fairness = {"groups": ["band"], "favourable": 0} | settings
    return compare(
        old, new, decision={"threshold": cut}, fairness=fairness, thresholds=thresholds, weight=weight
    )


def found(result, check="group_harm"):
    return [finding for finding in result.findings if finding.check == check]


def test_a_penalty_that_passes_its_declared_slice_fails_for_the_group():
    result = swap(
        0.6 * YOUNG, thresholds={"slices": ["band"], "max_quality_drop": 0.05, "max_slice_drop": 0.1}
    )
    harm = found(result)[0]
    assert {finding.check for finding in result.findings if finding.is_open} == {"group_harm"}
    assert (result.verdict, harm.family, harm.subject) == ("FAIL", "fairness", ("band", "young"))
    approved = [(expit(risk) < 0.2)[YOUNG].mean() for risk in (RISK, RISK + NOISE + 0.6)]
    assert harm.details["group"] == pytest.approx(approved)
    assert "threshold 0.2" in harm.message


def test_an_equal_candidate_passes_and_limits_that_are_not_set_decide_nothing():
    result = swap()
    assert (result.verdict, found(result)[0].verdict, found(result)[0].required) == ("PASS", "PASS", True)
    for check in ("selection_ratio", "equalized_odds_gap", "group_rates"):
        assert all(not each.required and each.value is not None for each in found(result, check))


def test_a_loss_that_all_groups_share_is_no_harm_to_one():
    assert found(swap(0.3, max_harm=0.05))[0].verdict == "PASS"


def test_equal_approvals_for_the_wrong_people_fail():
    shuffled = np.where(YOUNG, np.where(OLD["y"] == 1, -1.0, 0.4), 0)
    overall, deserving = found(swap(shuffled))
    assert overall.verdict != "FAIL" and (deserving.verdict, deserving.required) == ("FAIL", True)


@pytest.mark.parametrize("direction", [1, -1])
def test_without_a_favourable_class_both_are_judged(direction):
    assert found(swap(direction * 0.6 * YOUNG, favourable=None))[0].verdict == "FAIL"


@pytest.mark.parametrize(("shift", "verdict"), [(0, "PASS"), (1, "FAIL")])
def test_absolute_limits_bind_the_candidate(shift, verdict):
    result = swap(shift * YOUNG, min_selection_ratio=0.8, max_equalized_odds_gap=0.1)
    for check in ("selection_ratio", "equalized_odds_gap"):
        assert [(f.backend, f.verdict, f.required) for f in found(result, check)] == [
            ("candidate", verdict, True)
        ]


def test_a_harm_that_each_column_hides_shows_in_their_intersection():
    shift = 0.6 * YOUNG * np.where(WOMAN, 1, -1) + 0.2 * ~YOUNG * np.where(WOMAN, -1, 1)
    result = swap(shift, groups=["band", "sex"], require_intersections=False)
    assert {each.subject[:3] for each in found(result) if each.verdict == "FAIL"} == {
        ("band", "sex", "young & f")
    }


def test_numbered_groups_are_not_merged_into_quarters_and_a_quantity_says_that_it_is():
    codes = OLD["id"] % 12
    result = swap(0.6 * (codes == 0), old=OLD.assign(band=codes))
    assert (found(result)[0].verdict, found(result)[0].subject) == ("FAIL", ("band", "0"))
    assert "Quarters" in found(swap(groups=["age"]))[0].message


def test_the_default_limit_does_not_hide_a_low_rate_being_halved():
    harm = found(swap(3.3 * YOUNG, old=OLD.assign(prediction=expit(RISK + 2.9 * YOUNG)), cut=0.5))[0]
    before, after = harm.details["group"]
    assert after < before / 2 and harm.high < 0.03 and harm.is_open


@pytest.mark.parametrize("check", ["group_harm", "selection_ratio", "equalized_odds_gap"])
def test_many_attempts_widen_each_interval(check):
    once, often = (found(swap(0.3 * YOUNG, thresholds={"attempts": n}), check)[0] for n in (1, 20))
    assert often.low < once.low and once.high < often.high


def test_small_and_missing_groups_are_undecided_and_hold_back_a_pass():
    band = OLD["band"].mask(OLD["id"] < 4, "minor").mask(OLD["id"] > ROWS - 6)
    result = swap(old=OLD.assign(band=band), min_selection_ratio=0.0)
    assert result.verdict == found(result, "selection_ratio")[0].verdict == "INCONCLUSIVE"
    for check in ("group_harm", "group_rates"):
        assert sorted(found(result, check)[0].details["undecided"]) == ["(missing)", "minor"]


@pytest.mark.parametrize(
    "settings",
    [
        {"old": OLD.assign(band="all")},
        {"cut": 1.0},
        {"old": OLD.assign(group=OLD["id"] % 8)},
        {"old": OLD.assign(w=np.where(OLD["id"] < 12, 1e6, 1)), "weight": "w"},
    ],
    ids=["one group", "one decision", "eight units", "few effective rows"],
)
def test_empty_evidence_does_not_pass(settings):
    assert found(swap(**settings))[0].is_open


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"groups": ["bnad"]}, "band"),
        ({"groups": ["y"]}, "target"),
        ({"groups": []}, "must name"),
        ({"favourable": "approved"}, "not a class"),
        ({"bands": {"band": [1]}}, "does not hold numbers"),
        ({"min_selection_ratio": 80}, "min_selection_ratio"),
        ({"min_selection_ratio": 0.8, "favourable": None}, "needs"),
        ({"old": OLD.assign(band=[f"b{n}" for n in range(ROWS)])}, "above the limit"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        swap(**settings)


def test_values_are_refused_with_what_to_use_instead():
    values = OLD.assign(y=RISK, prediction=RISK + NOISE)
    with pytest.raises(InputError, match="slices"):
        compare(values, values, fairness={"groups": "band"})


def test_the_flags_reach_the_check(tmp_path):
    OLD.to_csv(tmp_path / "old.csv", index=False)
    OLD.assign(prediction=expit(RISK + 0.6 * YOUNG)).to_csv(tmp_path / "new.csv", index=False)
    sides = [
        "--incumbent",
        tmp_path / "old.csv",
        "--candidate",
        tmp_path / "new.csv",
        "--out",
        tmp_path / "out",
    ]
    flags = ["--protected", "sex", "--protected", "band", "--favourable", "0", "--max-harm", "0.04", "--json"]
    ended = CliRunner().invoke(app, ["swap", *map(str, sides), *flags])
    findings = json.loads(ended.stdout)["cases"][0]["findings"]
    failed = [
        (f["subject"], f["limit"]) for f in findings if f["check"] == "group_harm" and f["verdict"] == "FAIL"
    ]
    assert ended.exit_code == 1 and (["band", "young"], 0.04) in failed


def test_a_dropped_column_is_judged_in_an_audit_and_in_a_swap_of_its_run(tmp_path):
    table = pd.DataFrame({"debt": RISK + 2 * YOUNG, "age": AGE})[:1500]
    table["default"] = np.random.default_rng(1).random(1500) < expit(table["debt"])
    fairness = {"groups": "age", "bands": {"age": [25]}, "favourable": False, "min_selection_ratio": 0.8}
    result = audit(
        table,
        target="default",
        drop="age",
        backends=["dummy", "linear"],
        cv="3x1",
        fairness=fairness,
        out=tmp_path,
    )
    assert [(f.backend, f.verdict) for f in found(result, "selection_ratio")] == [("linear", "FAIL")]
    assert not found(result) and "Rates by age" in result.cases[0].dossier.read_text()
    later = compare("dummy", "linear", run=result.cases[0].run_dir, fairness={"max_harm": 0.05})
    assert (found(later)[0].verdict, found(later)[0].subject) == ("FAIL", ("age", "under 25"))


def test_a_watched_version_is_held_to_the_groups_and_without_one_a_harm_limit_is_refused(tmp_path):
    settings = {"name": "loans", "data": {"file": "loans.csv", "target": "y"}, "split": {"cv": "holdout"}}
    settings |= {"backends": ["linear"], "fairness": {"groups": "band", "max_harm": 0.02}}
    with pytest.raises(InputError, match="would do nothing"):
        build_case(settings)
    case = build_case(settings | {"watch": {"folder": tmp_path, "incumbent": "linear"}})
    version = version_case(
        case, case.watch, "v2", {"new_version": {"backend": "dummy", "name": "new_version"}}
    )
    (harm,) = (check for check in version.all_checks() if check.check == "group_harm")
    assert (harm.incumbent, harm.candidate, harm.limit) == ("linear", "new_version", 0.02)
