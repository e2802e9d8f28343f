"""Answers that are missing or partial, on observations built by hand."""

import pytest

from validation_assets.capabilities.gate.checks.base import RepositoryCheck
from validation_assets.capabilities.gate.observations import Observations
from validation_assets.checks.base import CHECKS
from validation_assets.records.dataset import Facts
from validation_assets.records.evidence import Evidence

NAMES = [name for name, check in CHECKS.classes.items() if issubclass(check, RepositoryCheck)]
HASHED = {"hashes": [{"role": "metadata", "path": "m.csv", "sha256": "0"}]}


def first_finding(check, **seen):
    evidence = Evidence(Facts(target="", task="regression", group="patient"), Observations(**seen).tables())
    return next(iter(CHECKS.parse(check).evaluate(evidence)))


@pytest.mark.parametrize("name", NAMES)
def test_no_check_passes_without_its_observations(name):
    assert first_finding(name).verdict == "NOT_CHECKED"
    assert first_finding(name, **HASHED).verdict in ("NOT_CHECKED", "NOT_APPLICABLE", "INCONCLUSIVE")


@pytest.mark.parametrize(
    ("real", "leaky", "control", "leaks", "words"),
    [
        ("passed", "passed", "passed", 1, "also accepts a leaky one"),
        ("passed", "failed", "passed", 0, "No required test calls the split function"),
        ("passed", "failed", "failed", 1, "also on a sound one"),
        ("passed", "broke", "passed", 1, "only broke by accident"),
        ("failed", "failed", "passed", 1, "No guard"),
    ],
)
def test_a_guard_needs_all_three_arms(real, leaky, control, leaks, words):
    arms = {"real": real, "leaky": leaky, "control": control}
    trials = [{"arm": arm, "test": "t", "outcome": outcome} for arm, outcome in arms.items()]
    finding = first_finding(
        "guard_catches_leak", trials=trials, sessions=[{"arm": "leaky", "leaks": leaks}], **HASHED
    )
    assert finding.is_open and words in finding.message


def test_a_step_that_is_not_required_may_go_unanswered_but_may_not_fail():
    check = {"check": "regression_tests", "required": False}
    assert not first_finding(check, **HASHED).is_open
    assert first_finding(check, trials=[{"arm": "real", "test": "t", "outcome": "failed"}], **HASHED).is_open


@pytest.mark.parametrize("outcomes", [["raised"], ["changed", "changed"], ["same", "same", "raised"]])
def test_preprocessing_that_cannot_be_measured_needs_review(outcomes):
    tried = [{"change": "a change", "outcome": outcome} for outcome in outcomes]
    finding = first_finding(
        {"check": "preprocessing_train_only", "function": "a:b"}, perturbations=tried, **HASHED
    )
    assert (finding.verdict, finding.required) == ("INCONCLUSIVE", True)
