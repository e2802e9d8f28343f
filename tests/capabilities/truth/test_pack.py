import json
import subprocess
import sys
from pathlib import Path

import pytest

import validation_assets as assay
from benchmarks.planted_truth.direct import pack, screen
from benchmarks.planted_truth.pipelines import BROKEN, renamed_and_rescaled
from validation_assets.case.overrides import Overrides
from validation_assets.case.pack import load_cases
from validation_assets.case.substitution import Substitution

FOREST = "sklearn.ensemble:RandomForestClassifier"


def test_own_function_and_backends_reach_every_case():
    own = Substitution.of(renamed_and_rescaled, FOREST, "histgb")
    cases = load_cases(["planted-truth"], Overrides(substitution=own)).or_raise()
    backends = {case.name: [backend.name for backend in case.backends] for case in cases}
    assert len(cases) >= 14 and all(case.out_of_scope for case in cases)
    assert {case.data.prepare for case in cases} == {
        "benchmarks.planted_truth.pipelines:renamed_and_rescaled"
    }
    assert backends["null-swap"] == ["linear", "RandomForestClassifier"]
    assert backends["regression"] == backends["kpi-totals"] == ["histgb"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"prepare": "no_such_module:build"}, "Cannot import"),
        ({"prepare": "features.py build"}, "not an import path"),
        ({"prepare": lambda tables, task: None}, "top level of a module"),
        ({"backend": "lightgmb"}, 'Did you mean "lightgbm"'),
        ({"regressor": "linear", "case": "panel"}, "would do nothing"),
    ],
)
def test_bad_substitutes_are_refused_before_anything_runs(tmp_path, arguments, message):
    with pytest.raises(assay.InputError, match=message):
        assay.run("planted-truth", out=tmp_path / "out", **arguments)
    assert not (tmp_path / "out").exists()


def test_prepare_is_refused_where_no_case_takes_it(tmp_path):
    (tmp_path / "iris.yaml").write_text("data: {example: iris}")
    with pytest.raises(assay.InputError, match="would do nothing"):
        assay.run(tmp_path / "iris.yaml", out=tmp_path / "out", prepare=renamed_and_rescaled)


@pytest.mark.parametrize("prepare", [None, renamed_and_rescaled])
def test_a_correct_pipeline_may_keep_or_drop_a_lookup_s_key(prepare):
    (case,) = pack(prepare, names=["three-table-join"])
    assert [each.check for each in screen(case)[2].findings if each.is_open] == []


@pytest.mark.e2e
def test_the_pack_passes(tmp_path):
    result = assay.run("planted-truth", out=tmp_path)
    assert [each.case for each in result.cases] == [case.name for case in pack()]
    assert result.exit_code == 0


@pytest.mark.e2e
@pytest.mark.parametrize("function", BROKEN, ids=lambda function: function.__name__)
def test_each_broken_pipeline_is_caught(tmp_path, function):
    case, check = BROKEN[function]
    result = assay.run("planted-truth", case=case, prepare=function, out=tmp_path)
    assert result.exit_code == 1
    assert any(each.check == check and each.verdict == "FAIL" for each in result.cases[0].findings)


@pytest.mark.e2e
def test_a_crash_in_the_working_directorys_module_is_a_failure_with_a_dossier(tmp_path):
    (tmp_path / "features.py").write_text("def build(tables, task):\n    print('hello')\n    return 1 / 0\n")
    command = [
        "run",
        "planted-truth",
        "--case",
        "panel",
        "--case",
        "noise-sweep",
        "--prepare",
        "features:build",
    ]
    done = subprocess.run(
        [sys.executable, "-m", "validation_assets", *command, "--json"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 1
    for case in json.loads(done.stdout)["cases"]:
        assert {cell["outcome"] for cell in case["cells"]} == {"halted"}
        assert "ZeroDivisionError" in Path(tmp_path, case["dossier"]).read_text()
