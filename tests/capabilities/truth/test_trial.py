"""The checks of a prepare function."""

from pathlib import Path

import pytest

from benchmarks.planted_truth import pipelines
from tests.capabilities.truth import cases
from tests.capabilities.truth.cases import (
    DEGENERATE,
    EVENTS,
    LEDGER,
    PANEL,
    TABLE,
    case_of,
    screened,
    verdicts,
)
from validation_assets import InputError
from validation_assets.capabilities.truth.trial.trial import TRIAL_CHECKS
from validation_assets.case.translate import build_case

ON_DATA = ["positive_rate", "exact_windows", "halts_on_degenerate_input"]


def failed(found):
    return {name for name, own in found.items() if any(each.is_open for each in own)}


@pytest.mark.parametrize(
    "function",
    [None, pipelines.renamed_and_rescaled, cases.without_keys, cases.key_in_the_index, cases.truth_values,
     cases.yes_and_no, cases.yes_and_no_without_keys, cases.single_precision, cases.binned_and_clipped],
)  # fmt: skip
def test_correct_functions_pass(function):
    found = screened(case_of(EVENTS, function, ON_DATA))
    assert verdicts(found.pop("halts_on_degenerate_input")) == {"NOT_APPLICABLE"}
    assert {name: verdicts(own) for name, own in found.items()} == {name: {"PASS"} for name in found}


@pytest.mark.parametrize(
    ("function", "check", "words"),
    [
        (cases.crashes, "pipeline_runs", "KeyError: 'signup_date'"),
        (cases.exits, "pipeline_runs", "SystemExit"),
        (cases.is_cancelled, "pipeline_runs", "GeneratorExit"),
        (cases.returns_nothing, "valid_schema", "NoneType"),
        (cases.no_target, "valid_schema", "is not among its columns"),
        (cases.only_the_target, "valid_schema", "No column is left"),
        (cases.gaps_in_the_target, "valid_schema", "missing in 4 of"),
        (cases.column_twice, "valid_schema", "tenure"),
        (cases.shuffled_without_keys, "valid_schema", "No column holds entity_id"),
        (cases.no_rows, "row_count_eq_n_entities", "0 rows for 1,500"),
    ],
)
def test_without_a_table_the_case_halts_and_nothing_later_passes(function, check, words):
    found = screened(case_of(TABLE, function, default_checks=True))
    (finding,) = found[check]
    assert finding.verdict == "FAIL" and finding.halts and words in finding.message
    later = list(found)[list(found).index(check) + 1 :]
    assert "degenerate_target" in later
    assert verdicts(each for name in later for each in found[name]) == {"NOT_APPLICABLE"}


@pytest.mark.parametrize(
    ("generate", "function", "check", "words"),
    [
        (EVENTS, pipelines.fan_out, "no_fan_out", "several rows"),
        (TABLE, pipelines.appended_twice, "no_duplicates", "20 rows are copies"),
        (EVENTS, pipelines.lost_rows, "row_count_eq_n_entities", "Lost"),
        (TABLE, cases.one_lost_one_repeated, "row_count_eq_n_entities", "Lost: 1 (entity-0001)"),
        (TABLE, pipelines.inverted_labels, "labels_match_truth", "inverted"),
        (TABLE, pipelines.inverted_labels, "positive_rate", "70.00%"),
        (TABLE, pipelines.misaligned_labels, "labels_match_truth", "wrong rows"),
        (LEDGER, pipelines.biased_by_5_percent, "labels_match_truth", "1.05 times"),
        (EVENTS, pipelines.label_window_off_by_a_day, "labels_match_truth", "is 1, and should be 0"),
        (EVENTS, pipelines.feature_window_off_by_a_day, "exact_windows", "starts a day early"),
        (EVENTS, cases.includes_the_cutoff_day, "exact_windows", "is a day late"),
        (EVENTS, cases.includes_the_cutoff_day, "features_ignore_the_future", "orders_count_30d"),
        (EVENTS, pipelines.four_weeks_for_a_month, "exact_windows", "takes in other events"),
        (EVENTS, cases.one_order_a_day, "exact_windows", "takes in other events"),
        (LEDGER, cases.as_of_the_last_cutoff, "features_ignore_the_future", "paid changed"),
        (PANEL, cases.mean_of_all_snapshots, "features_ignore_the_future", "usual changed"),
        (TABLE, pipelines.target_encoding, "features_ignore_the_future", "plan changed"),
        (TABLE, cases.mutates, "no_side_effects", "changed its input"),
        (DEGENERATE, pipelines.no_halt, "halts_on_degenerate_input", "nothing halts"),
    ],
)
def test_a_fault_is_named(generate, function, check, words):
    finding = screened(case_of(generate, function, ON_DATA))[check][0]
    assert finding.verdict == "FAIL" and finding.required and words in finding.message


def test_printing_is_shown_and_blocks_only_when_named(capsys):
    (finding,) = screened(case_of(TABLE, cases.prints))["no_side_effects"]
    assert (finding.verdict, finding.required, finding.details["printed"]) == ("FAIL", False, "joining\n")
    assert failed(screened(case_of(TABLE, cases.prints, ["no_side_effects"]))) == {"no_side_effects"}
    assert not capsys.readouterr().out


@pytest.mark.parametrize(
    ("generate", "function"),
    [(PANEL, cases.mean_of_earlier_snapshots), (LEDGER, pipelines.renamed_and_rescaled)],
)
def test_an_entitys_past_and_a_columns_scale_are_not_foresight(generate, function):
    assert verdicts(screened(case_of(generate, function))["features_ignore_the_future"]) == {"PASS"}


def test_the_function_cannot_move_the_working_directory(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    case_of(TABLE, cases.moves_house).data.load()
    assert Path.cwd() == tmp_path


def test_a_random_column_is_not_taken_for_foresight():
    assert verdicts(screened(case_of(TABLE, cases.unseeded))["features_ignore_the_future"]) == {"NOT_CHECKED"}


@pytest.mark.parametrize("function", [None, cases.crashes, cases.yes_and_no])
def test_either_way_of_halting_on_a_degenerate_target_is_right(function):
    found = screened(case_of(DEGENERATE, function, ["degenerate_target", "halts_on_degenerate_input"]))
    assert failed(found) == {"degenerate_target"} and found["degenerate_target"][0].halts
    assert verdicts(found["halts_on_degenerate_input"]) == {"PASS"}


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (None, ["PASS"] * 3),
        (pipelines.renamed_and_rescaled, ["PASS"] * 3),
        (pipelines.biased_by_5_percent, ["PASS", "FAIL", "FAIL"]),
        (pipelines.appended_twice, ["PASS", "FAIL", "FAIL"]),
    ],
)
def test_kpi_totals(function, expected):
    assert [
        each.verdict for each in screened(case_of(LEDGER, function, ["kpi_totals"]))["kpi_totals"]
    ] == expected


def test_nothing_passes_on_a_table_that_no_function_made():
    checks = [*TRIAL_CHECKS, *ON_DATA, "kpi_totals"]
    found = screened(build_case({"name": "iris", "data": {"example": "iris"}, "checks": checks}))
    assert verdicts(each for name in checks for each in found[name]) == {"NOT_APPLICABLE", "NOT_CHECKED"}


@pytest.mark.parametrize("path", ["no_such_module:build", "tests.capabilities.truth.cases:TABLE"])
def test_what_is_not_a_function_is_bad_input(path):
    with pytest.raises(InputError, match=path):
        case_of(TABLE, data={"prepare": path}).data.load()
