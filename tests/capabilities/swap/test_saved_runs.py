import numpy as np
import pandas as pd
import pytest

from tests.stats.builders import binary
from validation_assets import InputError, audit, compare

pytestmark = pytest.mark.e2e


def table(rows=1200):
    y, logit = binary(rows)
    noise = np.random.default_rng(1).normal(size=rows)
    return pd.DataFrame({"a": logit / 2 + noise, "b": logit / 2 - noise, "y": y})


def finding(result, check="quality_drop"):
    return next(each for each in result.findings if each.check == check)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return tmp_path_factory.mktemp("store")


@pytest.fixture(scope="module")
def audited(store):
    pair = {"incumbent": "linear", "candidate": "weak", "thresholds": {"max_quality_drop": 0.03}}
    return audit(table(), target="y", backends=["linear", "weak"], cv="3x1", out=store, **pair)


def test_a_saved_run_gives_the_same_verdict_and_the_reverse(audited):
    folder = audited.cases[0].run_dir
    assert audited.exit_code == 1
    assert finding(compare("linear", "weak", run=folder)) == finding(audited)
    assert compare("weak", "linear", run=folder).exit_code == 0
    assert (
        finding(compare("weak", "linear", run=folder, thresholds={"primary": "auc"})).limit_source
        == "default"
    )
    with pytest.raises(InputError, match='Did you mean "linear"'):
        compare("weak", "liner", run=folder)


def test_two_runs_are_paired_only_on_the_same_evidence(audited, store):
    first = audited.cases[0].run_dir
    second = audit(table(), target="y", backends="linear", cv="3x1", drop="b", out=store).cases[0].run_dir
    result = compare(f"{first}:linear", second, out=store)
    assert (result.verdict, finding(result, "coverage").verdict) == ("FAIL", "PASS")
    with pytest.raises(InputError, match="Name one"):
        compare(first, second)
    other = audit(
        table().assign(a=lambda rows: -rows["a"]), target="y", backends="linear", cv="2x1", out=store
    )
    with pytest.raises(InputError, match="different splits, sources"):
        compare(second, other.cases[0].run_dir)


def test_a_leaking_candidate_does_not_win_even_where_the_leak_was_declared(store):
    leaking = table().assign(refund=lambda rows: rows["y"] * 20 + rows["a"])
    expect = {"expect": [{"check": "target_copy", "verdict": "INCONCLUSIVE"}]}
    run = audit(leaking, target="y", backends=["dummy", "linear"], cv="2x1", out=store, settings=expect)
    result = compare("dummy", "linear", run=run.cases[0].run_dir)
    assert (finding(result).verdict, finding(result, "valid_evaluation").verdict) == ("PASS", "INCONCLUSIVE")
    assert result.exit_code == 3


def test_on_telco_the_boosters_replace_each_other_and_weak_fails(real_data, store):
    backends = ["histgb", "lightgbm", "weak"]
    run = audit(real_data / "Telco-Customer-Churn.csv", target="Churn", backends=backends, out=store)
    pairs = ("histgb", "lightgbm"), ("lightgbm", "histgb"), ("lightgbm", "weak")
    assert [compare(*pair, run=run.cases[0].run_dir).exit_code for pair in pairs] == [0, 0, 1]
