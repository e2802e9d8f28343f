import numpy as np
import pytest

from tests.capabilities.rules.builders import UNIT, check, dataset_of, domain, table
from validation_assets.capabilities.rules.checks.rule_holds import RuleHolds
from validation_assets.records.cell import Cell
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Plot

RISES = domain({"a": "inc"})


def cliff(x):
    return x.a - 2 * (x.a > 0.5)


def test_it_fires_with_the_share_of_rows_and_shows_the_worst():
    checked = check(cliff, RISES)
    finding = checked.finding
    assert (finding.check, finding.subject, finding.verdict, finding.limit) == (
        "rule_holds",
        ("rule",),
        "FAIL",
        0,
    )
    assert finding.value == (table().a <= 0.5).mean()
    assert 1.5 < finding.details["mean_deviation"] <= finding.details["largest_deviation"] < 2
    (curve,) = (output.series[0] for output in checked.outputs if isinstance(output, Plot))
    assert curve.y == pytest.approx([x - 2 * (x > 0.5) for x in curve.x])


def test_it_stays_silent_within_the_tolerance_or_the_allowed_share():
    assert check(lambda x: x.a * 3 + 1e6, RISES).finding.verdict == "PASS"
    assert check(lambda x: -x.a / 10, domain({"a": "inc"}, tolerance=0.1)).finding.verdict == "PASS"
    finding = check(cliff, RISES, allow=0.6).finding
    assert (finding.verdict, finding.limit_source, finding.details["status"]) == ("PASS", "user", "violated")


@pytest.mark.parametrize(
    ("conclusion", "obeying"),
    [("inc", [2]), ("dec", [-2]), ("nodec", [0, 2]), ("noinc", [-2, 0]), ("cst", [0])],
)
def test_each_conclusion(conclusion, obeying):
    rules = domain({"n": "inc"}, conclusion, tolerance=0.5)
    assert [
        k for k in (-2, 0, 2) if check(lambda x, k=k: k * x.n, rules).finding.verdict == "PASS"
    ] == obeying


@pytest.mark.parametrize(
    ("model", "rules", "settings"),
    [
        (cliff, domain({"a": "inc"}, b={"type": "FLOAT", "range": [5, 6]}), {}),
        (cliff, domain({"a": "inc"}, constraints={"never": "a < 0"}), {}),
        (
            cliff,
            domain({"a": "inc"}, constraints={"stuck": "a == b"}),
            {"frame": table().assign(b=table().a)},
        ),
        (lambda x: x.a + 5, RISES, {"skip_mispredicted": True}),
        (lambda x: x.a.where(x.a < 0.999), RISES, {}),
    ],
    ids=["out of range", "constraint", "no feasible point", "all mispredicted", "NaN"],
)
def test_missing_evidence_never_passes(model, rules, settings):
    finding = check(model, rules, **settings).finding
    assert finding.verdict == "INCONCLUSIVE"
    assert finding.details["reason"]


def test_excluded_and_mispredicted_rows_are_counted():
    frame = table().assign(y=lambda x: x.a + (np.arange(40) < 10))
    details = check(
        lambda x: x.a, domain({"a": "inc"}, tolerance=0.1, b=UNIT | {"range": [0, 0.5]}), frame
    ).details
    assert details["out_of_domain"] == (frame.b > 0.5).sum() == 40 - details["verifications"]
    assert details["mispredicted"] == (frame.b[:10] <= 0.5).sum()


def test_without_a_finished_search_nothing_is_checked():
    evidence = Evidence(
        dataset_of(table()).facts, {}, [Cell(backend="m", split="all", seed=0, outcome="error")]
    )
    for own in (RuleHolds(), RuleHolds(domain=RISES)):
        assert [finding.verdict for finding in own.evaluate(evidence)] == ["NOT_CHECKED"]
