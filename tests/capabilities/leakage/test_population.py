"""Whether the test rows resemble an unlabelled sample of the population."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.leakage import evidence_of
from tests.support import assay, small_table
from validation_assets import audit
from validation_assets.checks.base import CHECKS
from validation_assets.records.errors import InputError

TABLE = small_table(1_500)
SAMPLE = small_table(1_500, seed=1).drop(columns="label")


def compared(sample, table=TABLE, check="resembles_population", **settings):
    evidence = evidence_of(table, target="label", **settings)
    evidence.tables |= {} if sample is None else {"population": sample}
    (finding,) = CHECKS.parse(check).evaluate(evidence)
    return finding


def test_a_sample_of_the_same_population_passes_and_no_sample_does_not():
    assert compared(SAMPLE).verdict == "PASS"
    assert (compared(None).verdict, compared(None).is_open) == ("NOT_CHECKED", True)


@pytest.mark.parametrize(
    ("sample", "columns"),
    [
        (SAMPLE.assign(a=SAMPLE["a"] + 1), {"a"}),
        (SAMPLE.assign(b=SAMPLE["b"] * 1000, colour=SAMPLE["colour"].str.upper()), {"b", "colour"}),
        (SAMPLE.assign(a=SAMPLE["a"].mask(SAMPLE.index % 2 == 0)), {"a"}),
        (SAMPLE.assign(colour=SAMPLE["colour"].mask(SAMPLE.index % 2 == 0, "pink")), {"colour"}),
        (SAMPLE.assign(b=SAMPLE["a"]), {"a", "b"}),
    ],
)
def test_only_the_columns_that_differ_are_named(sample, columns):
    finding = compared(sample)
    assert (finding.verdict, set(finding.subject)) == ("FAIL", columns)


def test_few_rows_or_few_groups_prove_nothing():
    few = compared(SAMPLE.head(30))
    assert (few.verdict, few.subject) == ("INCONCLUSIVE", ())
    assert compared(SAMPLE, TABLE.assign(site=TABLE.index % 10), group="site").verdict == "INCONCLUSIVE"


def test_a_sample_at_the_limit_seldom_passes():
    rng = np.random.default_rng(0)
    shift = 0.378  # The largest gap between two unit normals so far apart is 0.15.
    table = lambda mean: pd.DataFrame({"a": rng.normal(mean, size=500), "label": np.arange(500) % 2})  # noqa: E731
    assert sum(compared(table(shift), table(0)).verdict == "PASS" for _ in range(60)) <= 3


def test_many_levels_and_codes_read_as_numbers_are_no_difference():
    rng = np.random.default_rng(0)
    table = TABLE.assign(code=[f"{n:04}" for n in rng.integers(400, size=1_500)])
    assert compared(SAMPLE.assign(code=rng.integers(400, size=1_500)), table).verdict == "PASS"
    assert compared(SAMPLE.assign(code=rng.integers(400, 800, size=1_500)), table).subject == ("code",)


def test_an_ignored_column_may_differ_and_is_listed():
    finding = compared(SAMPLE.drop(columns="a"), check={"check": "resembles_population", "ignore": ["a"]})
    assert finding.verdict == "PASS" and finding.message.endswith("Not compared: a.")


@pytest.mark.parametrize(
    ("sample", "message"),
    [(SAMPLE.drop(columns="b"), "population lacks b"), (SAMPLE.assign(a="high"), '"a" holds numbers')],
)
def test_a_sample_that_does_not_fit_is_bad_input(tmp_path, sample, message):
    with pytest.raises(InputError, match=message):
        audit(TABLE, target="label", population=sample, out=tmp_path)


def test_the_flag_is_saved_with_the_case_and_a_new_sample_changes_the_verdict(tmp_path, capsys):
    TABLE.to_csv(tmp_path / "table.csv", index=False)
    SAMPLE.to_csv(live := tmp_path / "live.csv", index=False)
    common = "--out", tmp_path / "out", "--json"
    options = "--target", "label", "--backends", "linear", "--cv", "holdout", "--population", live
    first = assay(
        capsys, "audit", tmp_path / "table.csv", *options, "--save-case", tmp_path / "c.yaml", *common
    )
    assert first.code == 0 and "file: live.csv" in (tmp_path / "c.yaml").read_text()
    assert "Measured by resembles_population" in Path(first.json["cases"][0]["dossier"]).read_text()
    SAMPLE.assign(a=SAMPLE["a"] + 2).to_csv(live, index=False)
    assert assay(capsys, "run", tmp_path / "c.yaml", *common).code == 1
