import pytest

from tests.dossier.reports import case, cell, finding
from validation_assets.dossier.wording import decision, number


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (None, "–"),
        (-0.0, "0"),
        (0.02, "0.02"),
        (0.84012, "0.840"),
        (7043, "7,043"),
        (1234.56, "1,235"),
        (99.97, "100"),
        (0.99996, "0.99996"),
        (0.99999997, "1.00"),
        (1.2345e-7, "1.23e-07"),
        (3.14159e20, "3.14e+20"),
    ],
)
def test_numbers(value, text):
    assert number(value) == text


@pytest.mark.parametrize(
    ("result", "word", "tone"),
    [
        (case(), "PASS", "PASS"),
        (case(finding(verdict="FAIL", required=False), finding()), "PASS", "PASS"),
        (case(finding(verdict="NOT_APPLICABLE")), "INCONCLUSIVE", "INCONCLUSIVE"),
        (case(smoke=True), "INCONCLUSIVE", "INCONCLUSIVE"),
        (case(cells=[cell(outcome="timeout")]), "INCOMPLETE", "INCONCLUSIVE"),
        (case(finding(verdict="FAIL"), as_expected=True), "AS DECLARED", "PASS"),
        (case(finding(verdict="FAIL"), as_expected=True, smoke=True), "AS DECLARED", "INCONCLUSIVE"),
        (case(as_expected=False), "NOT AS DECLARED", "FAIL"),
    ],
)
def test_only_what_may_approve_looks_like_a_pass(result, word, tone):
    assert (decision(result).word, decision(result).tone) == (word, tone)
