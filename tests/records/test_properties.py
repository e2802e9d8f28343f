import math

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from validation_assets.records.hashing import fingerprint, stream, table_hash
from validation_assets.records.verdict import Verdict, combine, decide
from validation_assets.tables.spreadsheet import write_csv

finite = st.floats(allow_nan=False, allow_infinity=False)


@given(finite, finite, finite)
def test_the_verdict_is_where_the_whole_interval_lies(one, other, limit):
    low, high = sorted((one, other))
    verdict = decide(low, high, limit)
    assert (verdict is Verdict.PASS) == (high <= limit)
    assert (verdict is Verdict.FAIL) == (low > limit)
    assert decide(-high, -low, -limit, at_least=True) is verdict


@given(finite, st.sampled_from([None, math.nan, math.inf, -math.inf]), st.booleans())
def test_an_undefined_bound_never_passes(number, undefined, at_least):
    assert decide(undefined, number, number, at_least=at_least) is Verdict.INCONCLUSIVE
    assert decide(number, undefined, number, at_least=at_least) is Verdict.INCONCLUSIVE


@given(st.lists(st.sampled_from(Verdict)))
def test_findings_pass_together_only_if_one_passes_and_none_is_open(verdicts):
    still_open = {Verdict.FAIL, Verdict.INCONCLUSIVE, Verdict.NOT_CHECKED} & set(verdicts)
    assert (combine(verdicts) is Verdict.PASS) == (Verdict.PASS in verdicts and not still_open)
    assert (combine(verdicts) is Verdict.FAIL) == (Verdict.FAIL in verdicts)


@given(st.dictionaries(st.text(), st.integers() | st.text(), min_size=1))
def test_a_fingerprint_ignores_key_order_but_no_value(settings):
    assert fingerprint(settings) == fingerprint(dict(reversed(settings.items())))
    for key in settings:
        assert fingerprint(settings) != fingerprint(settings | {key: [settings[key]]})


@given(st.lists(st.floats(-1e9, 1e9), min_size=2, unique=True), st.data())
def test_a_table_hash_covers_each_value_the_order_and_the_names(values, data):
    table = pd.DataFrame({"x": values})
    changed, row = table.copy(), data.draw(st.integers(0, len(values) - 1))
    changed.loc[row, "x"] = math.nextafter(values[row], math.inf)
    others = [changed, table[::-1], table.rename(columns={"x": "y"})]
    assert table_hash(table) == table_hash(table.copy())
    assert table_hash(table) not in map(table_hash, others)


def test_streams_differ_by_name_and_repeat():
    draws = [stream(*key).random() for key in [(0, "split"), (0, "split"), (0, "model"), (1, "split")]]
    assert draws[0] == draws[1]
    assert len(set(draws)) == 3


@pytest.mark.parametrize("dtype", ["object", "category", "string"])
def test_an_exported_formula_stays_text(tmp_path, dtype):
    table = pd.DataFrame(
        {"=A1": pd.Series(["=SUM(A1)", "@x", "-3", "plain"], dtype=dtype), "n": [-1, 2, 3, 4]}
    )
    write_csv(table, tmp_path / "out.csv")
    lines = (tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()
    assert lines == ["'=A1,n", "'=SUM(A1),-1", "'@x,2", "-3,3", "plain,4"]
