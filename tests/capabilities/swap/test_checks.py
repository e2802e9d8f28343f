from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from tests.stats.builders import binary, evidence_of, noisy, partitions
from validation_assets.capabilities.swap.section import Swap
from validation_assets.records.cell import Cell, Cost
from validation_assets.records.exhibit import Export, Table
from validation_assets.records.finding import Finding

ROWS = 4000
Y, LOGIT = binary(ROWS)
GOOD, TWIN, BAD = noisy(LOGIT, 0.2, 1), noisy(LOGIT, 0.2, 2), noisy(LOGIT, 2, 3)
SITE = np.array(["north", "south", "east", "west", "isle"])[np.arange(ROWS) % 41 // 10]


def outputs(check, evidence, **settings):
    swap = Swap(incumbent="old", candidate="new", **settings)
    return list(next(each for each in swap.checks() if each.check == check).evaluate(evidence))


def first(check, evidence, **settings):
    return outputs(check, evidence, **settings)[0]


def standing(check, evidence, **settings):
    finding = first(check, evidence, **settings)
    return finding.verdict, finding.is_open


def against(new, rows=ROWS, **fields):
    return evidence_of(Y[:rows], {"old": GOOD[:rows], "new": new[:rows]}, **fields)


def regression(noise, scale=1.0):
    y = LOGIT + np.random.default_rng(5).normal(size=ROWS)
    answers = {"old": LOGIT, "new": LOGIT + noise * np.random.default_rng(6).normal(size=ROWS)}
    return evidence_of(y * scale, {name: own * scale for name, own in answers.items()}, task="regression")


def test_quality_passes_fails_and_says_where_its_limit_came_from():
    passed, failed = (
        first("quality_drop", against(TWIN)),
        first("quality_drop", against(BAD), max_quality_drop=0.1),
    )
    assert (passed.verdict, passed.limit, passed.limit_source, passed.subject) == (
        "PASS",
        0.02,
        "default",
        ("log_loss",),
    )
    assert (failed.verdict, failed.limit_source, failed.backend) == ("FAIL", "user", "new")
    assert standing("quality_drop", against(TWIN), max_quality_drop=-0.02) == ("FAIL", True)


def test_the_rows_that_it_asks_for_settle_it():
    doubt = first("quality_drop", against(TWIN, 100))
    assert doubt.verdict == "INCONCLUSIVE"
    assert f"About {doubt.details['more_rows']:,} more rows" in doubt.message
    alike = np.arange(100 + doubt.details["more_rows"]) % 100
    assert (
        first("quality_drop", evidence_of(Y[alike], {"old": GOOD[alike], "new": TWIN[alike]})).verdict
        == "PASS"
    )


@pytest.mark.parametrize(
    ("metric", "fields", "method"),
    [
        ("auc", {}, "delong"),
        ("accuracy", {}, "tango"),
        ("f1", {}, "pearson_score"),
        ("auc", {"groups": np.arange(ROWS) // 4}, "clustered_t"),
        ("auc", {"splits": partitions(ROWS, 3, 2)}, "corrected_t"),
        (
            "auc",
            {"splits": partitions(ROWS, 3, 2), "fixed_backends": frozenset({"old", "new"})},
            "clustered_t",
        ),
    ],
)
def test_the_method_follows_the_design(metric, fields, method):
    assert first("quality_drop", against(TWIN, **fields), primary=metric).method == method


def test_in_a_split_by_time_the_unit_is_a_period():
    evidence = against(TWIN, 900, split_by="time")
    evidence.rows["time"] = np.datetime64("2024-01-01") + np.arange(900)[::-1]
    finding = first("quality_drop", evidence, max_quality_drop=0)
    assert finding.details["units"] == 30
    assert "periods of 30 rows" in finding.message


def test_too_few_units_can_fail_but_never_pass():
    groups = np.arange(ROWS) % 6
    doubt = first("quality_drop", against(TWIN, groups=groups), max_quality_drop=1)
    assert doubt.verdict == "INCONCLUSIVE"
    assert "6 independent groups are too few" in doubt.message
    assert first("quality_drop", against(BAD, groups=groups)).verdict == "FAIL"
    assert first("quality_drop", against(TWIN, groups=np.zeros(ROWS))).verdict == "INCONCLUSIVE"


def test_an_undefined_metric_never_passes():
    evidence = evidence_of(np.ones(50, int), {"old": GOOD[:50], "new": GOOD[:50]})
    assert "one class" in first("quality_drop", evidence, primary="auc").message
    assert standing("quality_drop", evidence, primary="auc") == ("INCONCLUSIVE", True)
    assert standing("quality_drop", evidence) == ("INCONCLUSIVE", True)


def test_a_drop_in_rmse_does_not_depend_on_the_targets_units():
    small, large = (first("quality_drop", regression(0.5, scale)) for scale in (1, 1e6))
    assert small.value == pytest.approx(1.25**0.5 - 1, abs=0.02)
    assert (large.low, large.high, large.verdict) == (
        pytest.approx(small.low),
        pytest.approx(small.high),
        "FAIL",
    )


def test_documents_are_compared_by_mean_score_and_clustered_by_case():
    scores, cases = np.random.default_rng(0).uniform(0.5, 1, 120), np.arange(120) // 4
    worse = evidence_of(np.zeros(120), {"old": scores, "new": scores**3}, task="generation", groups=cases)
    finding = first("quality_drop", worse)
    assert (finding.verdict, finding.subject, finding.details["units"]) == ("FAIL", ("mean_score",), 30)
    assert first("disagreement", worse).details["broken"] == 120
    same = evidence_of(np.zeros(120), {"old": scores, "new": scores}, task="generation", groups=cases)
    assert first("quality_drop", same).high > 0.1
    assert 72 <= 30 + first("quality_drop", same).details["more_groups"] <= 100


@pytest.mark.parametrize("check", ["quality_drop", "worst_slice", "calibration", "disagreement"])
def test_without_common_rows_a_limit_is_not_met(check):
    limits = {"max_slice_drop": 1, "max_ece_increase": 1, "max_disagreement": 1}
    assert standing(check, against(np.full(ROWS, np.nan)), **limits) == ("NOT_CHECKED", True)


def test_coverage_notices_skipped_rows():
    assert standing("coverage", against(TWIN)) == ("PASS", False)
    finding = first("coverage", against(np.where(np.arange(ROWS) == 7, np.nan, TWIN)))
    assert (finding.verdict, finding.value, finding.details["ids"]) == ("FAIL", 1, ["row7"])
    nothing = evidence_of(Y, {"old": np.full(ROWS, np.nan), "new": TWIN})
    assert standing("coverage", nothing) == ("NOT_CHECKED", True)


@pytest.mark.parametrize(("status", "verdict"), [("refused", "FAIL"), ("ok", "INCONCLUSIVE")])
def test_a_reply_without_a_grade_is_not_the_candidates_failure(status, verdict):
    scores = {"old": np.ones(3), "new": np.array([1, np.nan, 1])}
    replies = pd.DataFrame({"backend": "new", "row": range(3), "status": ["ok", status, "ok"]})
    evidence = evidence_of(np.ones(3), scores, task="generation", tables={"outputs": replies})
    assert standing("coverage", evidence) == (verdict, True)


@pytest.mark.parametrize(("outcome", "verdict"), [("timeout", "FAIL"), ("missing", "INCONCLUSIVE")])
def test_coverage_notices_a_lost_cell(outcome, verdict):
    splits, answers = partitions(ROWS, 2), TWIN.copy()
    answers[splits["r0f1"][1]] = np.nan
    evidence = against(answers, splits=splits)
    cells = [*evidence.cells[:-1], Cell(backend="new", split="r0f1", seed=0, outcome=outcome)]
    finding = first("coverage", replace(evidence, cells=cells))
    assert (finding.verdict, finding.details["splits"]) == (verdict, ["r0f1"])


def test_a_baseline_must_be_beaten_only_if_it_is_named():
    def with_dummy(new):
        return evidence_of(Y, {"dummy": np.full(ROWS, 0.5), "old": GOOD, "new": new})

    assert standing("baseline_gain", with_dummy(TWIN)) == ("PASS", False)
    assert standing("baseline_gain", with_dummy(1 - TWIN)) == ("FAIL", True)
    assert standing("baseline_gain", with_dummy(np.full(ROWS, 0.5))) == ("INCONCLUSIVE", False)
    assert standing("baseline_gain", with_dummy(np.full(ROWS, 0.5)), baseline="dummy") == (
        "INCONCLUSIVE",
        True,
    )
    assert standing("baseline_gain", against(TWIN)) == ("NOT_APPLICABLE", False)


@pytest.mark.parametrize(
    ("column", "harmed", "label"),
    [
        (SITE, SITE == "isle", "isle"),
        (np.where(SITE == "isle", np.nan, 1.0), SITE == "isle", "(missing)"),
        (np.where(SITE == "isle", np.arange(ROWS).astype(str), SITE), SITE == "isle", "(rare values)"),
        (np.arange(ROWS), np.arange(ROWS) >= 3000, "over 2999"),
    ],
)
def test_an_exploratory_slice_can_fail_the_swap(column, harmed, label):
    finding = first("worst_slice", against(np.where(harmed, 1 - TWIN, TWIN), examples={"x": column}))
    assert (finding.verdict, finding.is_open, finding.subject) == ("FAIL", True, ("x", label))
    assert finding.details["exploratory"]


def test_only_a_declared_slice_must_pass():
    evidence = against(TWIN, examples={"site": SITE})
    assert standing("worst_slice", evidence, max_slice_drop=0.01) == ("INCONCLUSIVE", False)
    assert standing("worst_slice", evidence, max_slice_drop=0.01, slices=["site"]) == ("INCONCLUSIVE", True)
    assert standing("worst_slice", evidence, slices=["site"]) == ("PASS", False)
    for fewest in (2000, 5000):
        assert standing("worst_slice", evidence, slices=["site"], min_slice_n=fewest) == ("NOT_CHECKED", True)


def test_a_declared_slice_with_one_class_never_passes():
    evidence = against(TWIN, examples={"label": Y})
    assert standing("worst_slice", evidence, primary="auc", slices=["label"]) == ("INCONCLUSIVE", True)


def test_calibration_blocks_by_a_clear_failure_or_by_the_users_limit():
    bold = first("calibration", against(expit(3 * LOGIT)))
    assert (bold.verdict, bold.is_open) == ("FAIL", True)
    assert bold.details["slope"] == pytest.approx(1 / 3, abs=0.05)
    assert standing("calibration", against(TWIN)) == ("PASS", False)
    assert standing("calibration", against(TWIN, 200)) == ("INCONCLUSIVE", False)
    assert standing("calibration", against(TWIN, 200), max_ece_increase=0.03) == ("INCONCLUSIVE", True)


@pytest.mark.parametrize(
    ("check", "limit"),
    [
        ("worst_slice", "max_slice_drop"),
        ("calibration", "max_ece_increase"),
        ("disagreement", "max_disagreement"),
        ("confident_disagreement", "max_confident_disagreement"),
        ("latency_ratio", "max_latency_ratio"),
        ("memory_ratio", "max_memory_ratio"),
    ],
)
def test_an_absent_input_blocks_only_where_its_limit_is_set(check, limit):
    scores = evidence_of(Y, {"old": LOGIT, "new": LOGIT})
    assert standing(check, scores, primary="auc") == ("NOT_APPLICABLE", False)
    assert standing(check, scores, primary="auc", **{limit: 1}) == ("NOT_CHECKED", True)


def test_disagreements_are_split_marked_and_exported():
    old = np.array([[0.95, 0.03, 0.02], [0.5, 0.4, 0.1], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8]])
    new = np.array([[0.02, 0.95, 0.03], [0.1, 0.8, 0.1], [0.8, 0.1, 0.1], [0.1, 0.1, 0.8]])
    examples = {"change": [10, 20, 30, 40]}
    evidence = evidence_of(
        np.array([0, 1, 2, 2]), {"old": old, "new": new}, task="multiclass", examples=examples
    )
    finding, _, export = outputs("disagreement", evidence)
    assert finding.value == 0.75
    assert finding.details == {"fixed": 1, "broken": 1, "both_wrong": 1, "near_the_boundary": 1}
    assert isinstance(export, Export)
    assert "feature values" in export.caption
    assert export.rows[
        ["id", "change", "confident", "near_boundary", "change (feature)"]
    ].to_numpy().tolist() == [
        ["row0", "broken", True, False, 10],
        ["row2", "both wrong", False, False, 30],
        ["row1", "fixed", False, True, 20],
    ]
    assert first("confident_disagreement", evidence).value == 0.25


@pytest.mark.parametrize("check", ["disagreement", "confident_disagreement"])
def test_disagreement_decides_only_with_a_limit(check):
    limit = {f"max_{check}": 0.08}
    assert standing(check, against(1 - GOOD)) == ("NOT_CHECKED", False)
    assert standing(check, against(1 - GOOD), **limit) == ("FAIL", True)
    assert standing(check, against(TWIN), **limit) == ("PASS", False)


def test_disagreement_stands_beside_the_incumbents_own_churn():
    evidence = against(TWIN, splits=partitions(ROWS, 2, 2))
    table = evidence.tables["predictions"]
    flipped = (table["backend"] == "old") & table["split"].str.startswith("r1") & (table["row"] < 400)
    table.loc[flipped, "prediction"] = 1 - table["prediction"]
    assert "retraining old alone changes 10%" in first("disagreement", evidence).message


def test_values_disagree_beyond_a_share_of_the_targets_spread():
    assert first("disagreement", regression(0.45)).value == pytest.approx(0.32, abs=0.03)


def costed(factors, folds=3, answers=None, **cost):
    evidence = evidence_of(Y, answers or {"old": GOOD, "new": TWIN}, splits=partitions(ROWS, 3))
    cells = []
    for position, cell in enumerate(evidence.cells):
        factor = factors[cell.backend] * (1 + position % 4 / 100)
        own = {
            "single_row_p50_seconds": factor,
            "single_row_p95_seconds": 1.1 * factor,
            "peak_memory_bytes": int(factor * 1e8),
        }
        own = (own | (cost if cell.backend == "new" else {})) if position % 3 < folds else {}
        cells.append(cell.model_copy(update={"cost": Cost(fit_seconds=1, **own)}))
    return replace(evidence, cells=cells)


@pytest.mark.parametrize("check", ["latency_ratio", "memory_ratio"])
@pytest.mark.parametrize("folds", [1, 3])
def test_cost_decides_only_with_a_limit(check, folds):
    evidence = costed({"old": 1, "new": 3}, folds)
    assert first(check, evidence).value == pytest.approx(3, rel=0.04)
    assert standing(check, evidence) == ("NOT_CHECKED", False)
    assert standing(check, evidence, **{f"max_{check}": 2}) == ("FAIL", True)
    assert standing(check, evidence, **{f"max_{check}": 4}) == ("PASS", False)


@pytest.mark.parametrize(
    ("check", "cost"),
    [
        ("latency_ratio", {"contended": True}),
        ("latency_ratio", {"threads": 8}),
        ("memory_ratio", {"peak_memory_bytes": 0}),
    ],
)
def test_an_invalid_measurement_never_passes(check, cost):
    assert standing(check, costed({"old": 1, "new": 1}, **cost), **{f"max_{check}": 9}) == (
        "NOT_CHECKED",
        True,
    )


def test_the_shortlist_holds_the_cheaper_that_are_no_worse():
    answers = {"old": GOOD, "new": TWIN, "cheap": TWIN, "poor": BAD}
    finding, table = outputs(
        "shortlist", costed({"old": 1, "new": 2, "cheap": 0.5, "poor": 0.1}, answers=answers)
    )
    assert (finding.subject, finding.required) == (("cheap",), False)
    assert isinstance(table, Table)
    assert [row[:2] for row in table.rows] == [
        ("cheap", "faster and smaller"),
        ("new", "not cheaper"),
        ("poor", "not shown to be as good"),
    ]
    assert first("shortlist", costed(dict.fromkeys(answers, 1), answers=answers)).subject == ()
    assert standing("shortlist", against(TWIN)) == ("NOT_APPLICABLE", False)


def test_an_open_leak_holds_the_swap_back():
    def audited(verdict):
        return against(
            TWIN, findings=[Finding(check="target_copy", family="leak", verdict=verdict, message="")]
        )

    assert standing("valid_evaluation", audited("INCONCLUSIVE")) == ("INCONCLUSIVE", True)
    assert standing("valid_evaluation", audited("PASS")) == ("PASS", False)
    assert standing("valid_evaluation", against(TWIN)) == ("NOT_CHECKED", False)
