import subprocess
import sys

import pytest

from tests.support import assay
from validation_assets.store.run import Run
from validation_assets.store.store import Store


def test_one_case_shows_it_all_and_the_summary_fits_a_screen(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "110")
    ended = assay(capsys, "demo")
    assert ended.code == 0
    assert len(ended.out.splitlines()) <= 40
    assert "assay audit" in ended.out
    cases = {path.parent.name: Run.open(path).result for path in Store(tmp_path / "assay-evidence").runs()}
    passed = {finding.family for finding in cases["loan-default"].findings if finding.verdict == "PASS"}
    assert passed >= {"split", "leak", "truth", "swap", "rule"}
    assert {cell.outcome for case in cases.values() for cell in case.extra_cells} == {"ok"}
    assert (cases["readmission"].verdict, cases["readmission"].as_expected) == ("FAIL", True)
    named = [finding.subject for finding in cases["renewals"].findings if finding.check == "feed_intact"]
    assert (named, cases["renewals"].as_expected) == ([("income",)], True)
    assert any("reviewed" in finding.details for finding in cases["breast-cancer"].findings)


@pytest.mark.parametrize("module", ["pandas", "numpy", "pydantic", "dagster"])
def test_help_loads_no_heavy_library(module):
    script = f"import sys, validation_assets.cli.main; sys.exit({module!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
