from pathlib import Path

import pytest

from tests.dossier.reports import case, cell, finding, metric
from validation_assets.cli.terminal import print_result
from validation_assets.records.result import Result

BACKENDS = ("dummy", "linear", "histgb", "lightgbm")
NAMES = ("log_loss", "auc", "average_precision", "accuracy", "f1", "brier", "ece")
OVERLAP = "48 of 50 test patients are also in training (patient_id). AUC is 0.97 here and 0.71 apart."


@pytest.fixture
def shown(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")

    def show(*cases):
        print_result(Result(cases=cases))
        return capsys.readouterr().out

    return show


def usual(*findings, **fields):
    metrics = [metric(backend, name) for backend in BACKENDS for name in NAMES]
    saved = {"run_dir": Path("/store/runs/a/1"), "dossier": Path("/store/runs/a/1/dossier.html")}
    return case(*findings, cells=[cell(name) for name in BACKENDS], metrics=metrics, **(saved | fields))


def test_one_case_gives_the_verdict_the_figures_and_the_dossier(shown):
    text = shown(usual(finding("group_overlap", "FAIL", OVERLAP), finding()))
    assert "FAIL  churn  1 check failed: group_overlap." in text
    assert "FAIL  group_overlap  48 of 50 test patients" in text
    assert "0.82 to 0.86" in text
    assert "1 passed" in text
    assert text.endswith("Dossier: /store/runs/a/1/dossier.html\n")


def test_a_pass_shows_the_interval_that_earned_it(shown):
    drop = finding("quality_drop", "PASS", "No worse.", value=0, low=-0.01, high=0.01, limit=0.02)
    text = shown(usual(finding(), drop))
    assert "PASS  quality_drop  No worse." in text
    assert "valid_split" not in text


def test_a_pass_that_only_found_nothing_says_what_it_did_not_look_at(shown):
    late = finding("unavailable_column", "NOT_CHECKED", "Name the late columns.", required=False)
    assert "NOT_CHECKED  unavailable_column  Name the late columns." in shown(usual(finding(), late))
    assert "late columns" not in shown(usual(finding("group_overlap", "FAIL", OVERLAP), late))


def test_two_cases_fit_one_screen_however_much_is_open(shown):
    failures = [finding(f"check_{n}", "FAIL", OVERLAP) for n in range(30)]
    lines = shown(usual(*failures), usual(*failures, name="planted", as_expected=True)).splitlines()
    assert len(lines) <= 36
    assert max(map(len, lines)) <= 80
    assert "and 28 more in the dossier" in "".join(lines)


def test_many_cases_get_a_line_each_and_only_trouble_is_spelled_out(shown):
    planted = usual(finding("leak", "FAIL", "Planted."), name="planted", as_expected=True)
    broken = usual(finding("fan_out", "FAIL", "Rows doubled."), name="broken")
    text = shown(*(usual(name=f"fine{n}") for n in range(12)), planted, broken)
    assert all(text.count(f"fine{n} ") == 1 for n in range(12))
    assert "Rows doubled." in text
    assert "Planted." not in text
    assert "FAIL  13 of 14 cases passed or ended as declared." in text


def test_users_text_is_neither_markup_nor_escape_codes(shown):
    text = shown(case(finding("rule", "FAIL", "[/bold] :smile: \x1b[2J\x9b"), metrics=[metric("[red]x")]))
    assert "[/bold] :smile: \\x1b[2J\\x9b" in text
    assert "[red]x" in text
