"""Held-out rows wear out as candidates are tried on them."""

import numpy as np
import pandas as pd
import pytest

from tests.stats.builders import binary, noisy
from tests.support import findings
from validation_assets import InputError, compare
from validation_assets.pipeline.conclude import conclude, reopen
from validation_assets.records import attempts
from validation_assets.records.attempts import Attempt, AttemptCount
from validation_assets.store.run import Run
from validation_assets.store.store import Store

Y, LOGIT = binary(2500)


def version(number, rows=slice(2000)):
    table = pd.DataFrame({"id": range(len(Y)), "y": Y, "prediction": noisy(LOGIT, 0.1, number)})
    return table.assign(signal=LOGIT).iloc[rows]


def tried(number, store, rows=slice(2000), **thresholds):
    (case,) = compare(version(0, rows), version(number, rows), thresholds=thresholds, out=store).cases
    return case, findings(case, "attempts")[0], findings(case, "quality_drop")[0]


def test_any_swap_into_a_store_says_how_many_candidates_the_rows_have_seen(tmp_path):
    (_, first, _), (case, second, drop) = tried(1, tmp_path), tried(2, tmp_path)
    assert (first.verdict, first.value, second.verdict) == ("PASS", 1, "INCONCLUSIVE")
    assert "These rows have seen 2 candidates" in second.message
    assert drop.message.endswith("These rows have seen 2 candidates.")
    assert (case.verdict, drop.details["level"]) == ("PASS", 0.95)


def test_without_a_store_nothing_is_counted():
    assert tried(1, None)[1].verdict == "NOT_APPLICABLE"
    assert tried(1, None, attempts="counted")[0].verdict == "INCONCLUSIVE"


def test_declared_attempts_share_the_error_rate():
    once, shared = tried(1, None)[2], tried(1, None, attempts=20)[2]
    assert shared.details["level"] == pytest.approx(1 - 0.05 / 20)
    assert shared.high - shared.value > 1.5 * (once.high - once.value)


def test_a_floor_shares_it_too():
    require = {"auc": {"at_least": 0.7}}
    (case,) = compare(version(0), version(1), thresholds={"attempts": 5}, require=require).cases
    assert findings(case, "metric_limit")[0].details["level"] == pytest.approx(0.99)


def test_counted_attempts_together_stay_within_five_percent():
    turns = range(1, attempts.COUNTED_BUDGET + 1)
    assert sum(0.025 / Attempt("new", "counted", AttemptCount(turn, turn)).one_of for turn in turns) < 0.04


def test_the_same_version_again_costs_nothing_and_spent_rows_approve_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(attempts, "COUNTED_BUDGET", 2)
    first, second, third, again = (tried(number, tmp_path, attempts="counted") for number in (1, 2, 3, 1))
    assert [case.verdict for case, _, _ in (first, second, third)] == ["PASS", "PASS", "INCONCLUSIVE"]
    assert [drop.details["level"] for _, _, drop in (first, second)] == pytest.approx([0.95, 0.9875])
    assert "Fresh rows are due" in third[1].message
    assert (again[0].verdict, again[1].value, again[2].high) == ("PASS", 3, first[2].high)

    rebuilt = conclude(*reopen(Run(third[0].run_dir)), Store(tmp_path / "elsewhere"))
    assert rebuilt.findings == third[0].findings


def test_rows_are_known_in_another_order_and_fresh_ones_start_anew(tmp_path):
    tried(1, tmp_path)
    shuffled = np.random.default_rng(0).permutation(2000)
    assert tried(1, tmp_path, shuffled)[1].value == 1
    assert tried(2, tmp_path, slice(30, 2050))[1].value == 2
    assert tried(3, tmp_path, slice(2050, None))[1].value == 1


@pytest.mark.parametrize("shift", [0, -3])
def test_bare_labels_are_known_after_a_few_more_rows_but_not_by_their_numbers(tmp_path, shift):
    def seen(number, table, rows):
        y, logit = binary(2500, table, shift)
        old, new = (
            pd.DataFrame({"id": range(2500), "y": y, "prediction": noisy(logit, 0.1, seed)})[:rows]
            for seed in (0, number)
        )
        return findings(compare(old, new, out=tmp_path).cases[0], "attempts")[0].value

    assert [seen(1, 10, 2000), seen(2, 10, 2100), seen(3, 11, 2000)] == [1, 2, 1]


def test_a_damaged_ledger_is_not_taken_for_an_empty_one(tmp_path):
    tried(1, tmp_path)
    (tmp_path / "attempts/ledger.json").write_text("[{")
    with pytest.raises(InputError, match=r"ledger\.json is damaged"):
        tried(2, tmp_path)


@pytest.mark.parametrize("wrong", [0, 2.5, "many", True])
def test_a_wrong_number_of_attempts_is_refused(wrong):
    with pytest.raises(InputError, match="attempts"):
        tried(1, None, attempts=wrong)
