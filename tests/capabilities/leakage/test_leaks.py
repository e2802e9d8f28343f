"""The checks that read the table before any fit: each fires, stays silent, and does not apply."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

from benchmarks.leak_tables import KINDS, table
from benchmarks.leakage import alarms, assay_speaks, evidence_of
from validation_assets.checks.base import CHECKS
from validation_assets.records.finding import Contrast
from validation_assets.tables.read import read_table

SCREENS = ("target_copy", "missingness_leak", "target_from_pair", "duplicate_rows", "undeclared_group")
RNG = np.random.default_rng(0)
ROWS = 600
BASE = pd.DataFrame(RNG.normal(size=(ROWS, 4)), columns=list("abcd"))
SOUND = BASE.assign(y=BASE["a"] + RNG.normal(size=ROWS) > 0)
NOISE = RNG.normal(size=ROWS)


def run(check, frame, **settings):
    return list(CHECKS.parse(check).evaluate(evidence_of(frame, **settings)))


def verdicts(check, frame, **settings):
    return [(finding.verdict, *finding.subject) for finding in run(check, frame, **settings)]


@pytest.mark.parametrize("kind", KINDS)
def test_planted_faults_are_found_and_clean_tables_pass(kind):
    for made in (table(kind, seed) for seed in range(3)):
        assert assay_speaks(made) == (made.check is not None)


@pytest.mark.parametrize("check", SCREENS)
def test_a_screen_is_silent_on_a_sound_table_and_does_not_apply_without_features(check):
    evidence = evidence_of(SOUND.assign(b=SOUND["b"].mask(NOISE > 1)))
    assert [finding.verdict for finding in CHECKS.parse(check).evaluate(evidence)] == ["PASS"]
    bare = replace(evidence, facts=evidence.facts.model_copy(update={"features": {}}))
    assert [finding.verdict for finding in CHECKS.parse(check).evaluate(bare)] == ["NOT_APPLICABLE"]


@pytest.mark.parametrize("check", ["target_copy", "missingness_leak", "target_from_pair", "undeclared_group"])
def test_too_few_rows_never_pass(check):
    (finding,) = run(check, SOUND.head(12))
    assert (finding.verdict, finding.is_open) == ("NOT_CHECKED", True)


def test_copies_are_named_and_priced_together():
    frame = SOUND.assign(
        status=SOUND["y"].map({True: "closed", False: "open"}), refund=SOUND["y"] * 9 + NOISE
    )
    findings = run("target_copy", frame.assign(refund=frame["refund"].mask(BASE["d"] > 1)))
    assert {finding.subject for finding in findings} == {("status", "refund")}
    assert {frozenset(finding.contrast.without) for finding in findings} == {frozenset({"status", "refund"})}


def test_a_copy_of_a_rare_class_survives_the_sampling():
    rng = np.random.default_rng(1)
    y = np.arange(30_000) % 2_000 == 0
    frame = pd.DataFrame({"a": rng.normal(size=len(y)), "flag": y * 1, "y": y})
    assert verdicts("target_copy", frame) == [("INCONCLUSIVE", "flag")]


def test_a_category_cannot_look_like_a_copy_by_having_many_levels():
    frame = SOUND.assign(code=[f"c{n % 500}" for n in range(ROWS)])
    assert verdicts("target_copy", frame, keep=["code"]) == [("PASS",)]


def test_one_shared_outlier_is_not_a_copy():
    frame = BASE.assign(y=NOISE)
    frame.loc[0, ["a", "y"]] = 1e9
    assert verdicts("target_copy", frame) == verdicts("target_from_pair", frame) == [("PASS",)]


def test_strong_honest_features_pass():
    assert alarms(evidence_of(load_breast_cancer(as_frame=True).frame, target="target")) == []


def test_columns_missing_in_opposite_halves_raise_nothing():
    half = np.arange(ROWS) < ROWS / 2
    evidence = evidence_of(SOUND.assign(a=SOUND["a"].mask(half), b=SOUND["b"].mask(~half)))
    assert (alarms(evidence), len(evidence.rows)) == ([], ROWS)


@pytest.mark.parametrize(
    ("how", "y"),
    [
        ("a − b", BASE["a"] - BASE["b"]),
        ("a × b", BASE["a"] * BASE["b"]),
        ("a / b", BASE["a"] / BASE["b"]),
        ("a weighted sum", 2 * BASE["a"] + BASE["b"] > 0.5),
        ("a threshold on each", (BASE["a"] > 0.3) & (BASE["b"] < 0.2)),
        ("a threshold on each", (BASE["a"] > 0.5) ^ (BASE["b"] > -0.4)),
    ],
)
def test_a_pair_is_named_with_the_way_it_combines(how, y):
    (finding,) = run("target_from_pair", BASE.assign(y=y, b=BASE["b"].mask(NOISE > 1)))
    assert (finding.subject, finding.contrast) == (("a", "b"), Contrast(without=("a", "b")))
    assert how in finding.message


def test_a_copy_is_not_reported_again_in_every_pair():
    assert verdicts("target_from_pair", BASE.assign(y=2 * BASE["a"])) == [("PASS",)]


def test_an_unavailable_column_fails_only_while_it_is_used():
    check = {"check": "unavailable_column", "columns": ["a"]}
    assert verdicts(check, SOUND) == [("FAIL", "a")]
    assert verdicts(check, SOUND, drop=["a"]) == [("PASS", "a")]
    (undeclared,) = run("unavailable_column", SOUND)
    assert (undeclared.verdict, undeclared.required) == ("NOT_CHECKED", False)


def test_duplicates_are_counted_with_example_rows():
    (finding,) = run("duplicate_rows", pd.concat([SOUND, SOUND.head(150)]))
    assert finding.value == pytest.approx(300 / 750 * 2 / 3, abs=0.04)
    assert all(int(second) - int(first) == ROWS for first, second in finding.details["example_ids"])


def test_a_group_is_suspected_only_while_it_crosses_the_split():
    unit = np.arange(ROWS) // 6
    frame = BASE.assign(scan=[f"p{u}-{n}.png" for n, u in enumerate(unit)], y=NOISE[unit] > 0, day=unit)
    (finding,) = run("undeclared_group", frame.drop(columns="day"))
    assert finding.contrast == Contrast(group="scan", pattern="(.+)-")
    assert verdicts("undeclared_group", frame, by="group", group="day") == [("PASS",)]
    assert verdicts("undeclared_group", frame, by="time", time="day") == [("NOT_APPLICABLE",)]


def test_copied_rows_do_not_turn_features_into_groups():
    assert verdicts("undeclared_group", pd.concat([SOUND, SOUND])) == [("PASS",)]


def test_a_limit_says_whose_it_is():
    assert run("duplicate_rows", SOUND)[0].limit_source == "default"
    assert run({"check": "duplicate_rows", "limit": 0.2}, SOUND)[0].limit_source == "user"


def test_a_measurement_with_repeated_values_is_not_a_group():
    age = np.arange(ROWS) % 60
    assert verdicts("undeclared_group", BASE.assign(age=age, y=age + NOISE)) == [("PASS",)]


def test_a_degenerate_target_halts():
    for y in ("no", 3.5):
        (finding,) = run("degenerate_target", BASE.assign(y=y))
        assert (finding.verdict, finding.halts) == ("FAIL", True)
    late = BASE.assign(day=range(ROWS), y=np.arange(ROWS) > 590)
    assert run("degenerate_target", late, by="time", time="day")[0].halts
    assert verdicts("degenerate_target", SOUND) == [("PASS", "y")]
    evidence = evidence_of(SOUND)
    documents = replace(evidence, facts=evidence.facts.model_copy(update={"task": "generation"}))
    assert next(CHECKS.parse("degenerate_target").evaluate(documents)).verdict == "NOT_APPLICABLE"


def test_constant_columns_block_only_when_nothing_varies():
    (finding,) = run("constant_columns", SOUND.assign(b=np.nan, c="x"))
    assert (finding.details, finding.is_open) == ({"empty": ["b"], "constant": ["c"]}, False)
    assert run("constant_columns", SOUND.assign(a=1)[["a", "y"]])[0].is_open
    assert verdicts("constant_columns", SOUND.assign(b=np.where(NOISE > 0, 1, np.nan))) == [("PASS",)]


def test_a_rare_class_is_named():
    assert verdicts("rare_classes", SOUND.assign(y=["odd", *SOUND["y"][1:].astype(str)])) == [
        ("INCONCLUSIVE", "odd")
    ]
    assert verdicts("rare_classes", SOUND) == [("PASS",)]
    assert verdicts("rare_classes", BASE.assign(y=NOISE)) == [("NOT_APPLICABLE",)]


@pytest.mark.parametrize(
    ("file", "settings", "expected"),
    [
        ("titanic3", {"target": "survived"}, {("missingness_leak", "boat"), ("missingness_leak", "body")}),
        ("titanic3", {"target": "survived", "drop": ["boat", "body"]}, set()),
        ("bike_day", {"target": "cnt"}, {("target_from_pair", "casual", "registered")}),
        (
            "bike_hour",
            {"target": "cnt", "time": "dteday", "by": "time"},
            {("target_from_pair", "casual", "registered")},
        ),
        ("parkinsons", {"target": "status"}, {("undeclared_group", "name")}),
        ("aSAH", {"target": "outcome"}, {("target_copy", "gos6")}),
        ("Telco-Customer-Churn", {"target": "Churn"}, set()),
        ("bank-additional", {"target": "y"}, set()),
    ],
)
def test_public_tables_give_their_known_leaks_and_no_others(real_data, file, settings, expected):
    found = alarms(evidence_of(read_table(real_data / f"{file}.csv"), **settings))
    assert {(finding.check, *finding.subject) for finding in found} == expected
