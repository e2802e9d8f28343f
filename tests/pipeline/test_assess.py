from typing import ClassVar

import pandas as pd
import pytest

from validation_assets.case.translate import build_case
from validation_assets.checks.base import Check
from validation_assets.pipeline.assess import Assessment, assess, evidence_for
from validation_assets.pipeline.conclude import result_of
from validation_assets.records.dataset import Facts
from validation_assets.records.estimate import MetricEstimate
from validation_assets.records.result import Result
from validation_assets.records.verdict import Verdict


class Scripted(Check):
    check: str = "degenerate_target"
    family: ClassVar = "leak"
    reviewable: ClassVar = True
    says: str = "PASS"
    subject: tuple[str, ...] = ()

    def evaluate(self, evidence):
        if self.says == "crash":
            raise KeyError("oops")
        if self.says != "nothing":
            yield self.finding(Verdict(self.says), "Scripted.", subject=self.subject)


def judged(*checks, auc=None, **settings):
    case = build_case(
        {"name": "c", "data": {"example": "iris"}, "default_checks": False, "checks": checks, **settings}
    )
    tables = {"examples": pd.DataFrame({"a": [1], "b": [2]}), "rows": pd.DataFrame({"id": ["1"]})}
    evidence = evidence_for(case, Facts(target="y", task="binary"), tables)
    so_far = Assessment(metrics=[MetricEstimate(backend="m", metric="auc", value=auc)])
    assessment = assess(case, evidence, ["data", "results", "findings"], so_far)
    return Result(cases=(result_of(case, evidence, assessment, smoke=False),))


@pytest.mark.parametrize(
    ("said", "code"),
    [
        (["PASS", "NOT_APPLICABLE"], 0),
        (["PASS", "NOT_CHECKED"], 3),
        (["NOT_APPLICABLE"], 3),
        (["PASS", "crash"], 4),
        (["PASS", "nothing"], 4),
        (["FAIL", "crash"], 1),
    ],
)
def test_exit_codes(said, code):
    assert judged(*(Scripted(says=each) for each in said)).exit_code == code


@pytest.mark.parametrize(("auc", "verdict"), [(0.99, "FAIL"), (0.7, "NOT_APPLICABLE"), (None, "NOT_CHECKED")])
def test_a_condition_is_true_false_or_unknown(auc, verdict):
    (finding,) = judged(Scripted(says="FAIL", when={"metric": "auc", "above": 0.95}), auc=auc).findings
    assert (finding.verdict, finding.kind) == (verdict, "conditional")


@pytest.mark.parametrize(
    ("says", "subject", "verdict"),
    [
        ("INCONCLUSIVE", ["a"], "PASS"),
        ("INCONCLUSIVE", ["a", "b"], "INCONCLUSIVE"),
        ("INCONCLUSIVE", [], "INCONCLUSIVE"),
        ("FAIL", ["a"], "FAIL"),
        ("crash", ["a"], "INCONCLUSIVE"),
    ],
)
def test_a_review_settles_only_a_suspicion_about_its_columns(says, subject, verdict):
    result = judged(
        Scripted(says=says, subject=subject), reviewed=[{"columns": ["a"], "reason": "Known at intake."}]
    )
    assert result.verdict == verdict
    assert ("reviewed" in result.findings[0].details) == (verdict == "PASS")


@pytest.mark.parametrize(
    ("said", "code"),
    [
        (["INCONCLUSIVE", "PASS"], 0),
        (["PASS"], 1),
        (["FAIL"], 1),
        (["INCONCLUSIVE", "FAIL"], 1),
        (["crash"], 1),
    ],
)
def test_a_case_succeeds_exactly_when_it_ends_as_declared(said, code):
    expect = [{"check": "degenerate_target", "verdict": "warn"}]
    assert judged(*(Scripted(says=each) for each in said), expect=expect).exit_code == code
