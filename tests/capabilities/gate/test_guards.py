"""One repository holds every kind of test, so that the experiment runs once."""

from io import StringIO

import pandas as pd
import pytest

from tests.capabilities.gate import repositories as repos
from validation_assets.api.gate.examine import gate, preview

HELPERS = """
import hashlib, importlib, importlib.util, pathlib, subprocess, sys, unittest
import pandas as pd, pytest
import study
from study import make_split as split
from study.registry import SPLITS
from study.inner import make_split as defined

def shared(frame, function=split):
    train, test = function(frame, seed=1)
    return set(frame.patient_id[train]) & set(frame.patient_id[test])
"""
GUARDS = """
def test_re_export(frame): assert not shared(frame)
def test_attribute(frame): assert not shared(frame, study.make_split)
def test_definition(frame): assert not shared(frame, defined)
def test_registry(frame): assert not shared(frame, SPLITS["make_split"])

def test_by_path(frame):
    spec = importlib.util.spec_from_file_location("other", "src/study/inner.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    assert not shared(frame, module.make_split)

def test_script(): subprocess.run([sys.executable, "check.py"], check=True, env={})

def test_own_frame():
    assert not shared(pd.DataFrame({"patient_id": list(range(12)) * 2, "label": [0, 1] * 12}))

def test_raise(frame):
    if shared(frame):
        raise ValueError("patients on both sides")

def test_fail(frame):
    if shared(frame):
        pytest.fail("patients on both sides")

@pytest.fixture
def checked(frame): assert not shared(frame)
def test_fixture(checked): pass

class TestCase(unittest.TestCase):
    def test_unittest(self): self.assertEqual(shared(pd.read_csv("data/metadata.csv")), set())
"""
OTHERS = """
def test_sizes(frame): assert [len(side) for side in split(frame, seed=1)] == [56, 24]
def test_balance(frame): assert frame.label[split(frame, seed=1)[1]].mean() == 0.5
def test_repeats(frame): assert split(frame, seed=1)[0].equals(split(frame, seed=1)[0])
def test_seed_matters(frame): assert not split(frame, seed=1)[0].equals(split(frame, seed=2)[0])
def test_order(frame): assert split(frame, seed=1)[1].is_monotonic_increasing
def test_pinned(frame): assert list(split(frame, seed=1)[1]) == REAL
def test_name(): assert split.__name__ == "make_split"
def test_no_patient_overlap(frame): assert len(shared(frame)) >= 0
def test_accident(frame): {0: "fine"}[len(shared(frame))]
def test_source(): assert len(pathlib.Path("src/study/inner.py").read_text().splitlines()) == 6

@pytest.mark.skip
def test_skipped(frame): assert not shared(frame)

@pytest.mark.xfail
def test_excused(frame): assert not shared(frame)
"""
AT_IMPORT = 'assert not shared(pd.read_csv("data/metadata.csv"))\n'


def real_test_rows():
    exec(repos.BY_PATIENT, names := {})
    frame = pd.read_csv(StringIO(repos.METADATA), dtype={"row_id": str}).set_index("row_id")
    return list(names["make_split"](frame, seed=1)[1])


@pytest.fixture(scope="module")
def examined(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guards")
    files = {
        "invariant.toml": repos.CONFIGURATION.replace("study.split:", "study:"),
        "pytest.ini": "[pytest]\naddopts = -x\n",
        "data/metadata.csv": repos.METADATA,
        "src/study/__init__.py": "from study.inner import make_split\n",
        "src/study/registry.py": "SPLITS = {}\ndef register(f): return SPLITS.setdefault(f.__name__, f)\n",
        "src/study/inner.py": "from study.registry import register\n@register\n" + repos.BY_PATIENT,
        "check.py": "import sys; sys.path.insert(0, 'src')\n" + HELPERS + AT_IMPORT,
        "tests/conftest.py": repos.CONFTEST,
        "tests/test_guards.py": HELPERS + GUARDS,
        "tests/test_import.py": HELPERS + AT_IMPORT,
        "tests/test_others.py": f"{HELPERS}REAL = {real_test_rows()}{OTHERS}",
    }
    repository = repos.commit(folder / "study", files)
    return repository, gate(repository, out=folder / "store")


def test_a_guard_counts_however_it_is_written_and_nothing_else_does(examined):
    _, result = examined
    guards = repos.findings(result)["guard_catches_leak"].details["guards"]
    written = "re_export attribute definition registry by_path script own_frame raise fail fixture"
    assert set(guards) == {
        *(f"tests/test_guards.py::test_{name}" for name in written.split()),
        "tests/test_guards.py::TestCase::test_unittest",
        "tests/test_import.py",
    }
    assert (result.status, result.exit_code) == ("no_findings", 0)


def test_the_repository_is_left_as_it_was(examined):
    assert repos.git(examined[0], "status", "--porcelain", "--ignored") == ""


IN_ORDER = """
def test_order(frame):
    train, test = make_split(frame, seed=0)
    assert frame.day[train].max() < frame.day[test].min()
"""


@pytest.mark.e2e
@pytest.mark.parametrize(
    ("tests", "verdict", "words"),
    [
        (repos.GUARD, "INCONCLUSIVE", "no training row is later"),
        (repos.NO_GUARD + IN_ORDER, "INCONCLUSIVE", "share no group"),
        (repos.GUARD + IN_ORDER, "PASS", "test_order"),
    ],
    ids=["group", "time", "both"],
)
def test_a_group_and_a_time_each_need_a_guard(tmp_path, tests, verdict, words):
    files = {
        "invariant.toml": repos.CONFIGURATION.replace("= 7", '= 7\ntime_key = "day"'),
        "data/metadata.csv": "row_id,patient_id,day\n" + "".join(f"r{n},p{n // 4},{n}\n" for n in range(40)),
        "study/split.py": "def make_split(frame, seed): return frame.index[:28], frame.index[28:]",
        "tests/test_guard.py": tests,
    }
    (finding,) = preview(
        "find_invariant_tests", repos.commit(tmp_path / "study", repos.SOUND | files), out=tmp_path / "store"
    )
    assert finding.verdict == verdict and words in finding.message


@pytest.mark.e2e
@pytest.mark.parametrize(
    ("test", "verdict", "words"),
    [
        ("", "INCONCLUSIVE", "none was collected"),
        ("import pytest\n@pytest.mark.skip\ndef test_it(): pass", "INCONCLUSIVE", "all were skipped"),
        ("import os\ndef test_a(): pass\ndef test_b(): os._exit(0)", "INCONCLUSIVE", "did not finish"),
        ("def test_it(): assert 1 == 2", "FAIL", "assert 1 == 2"),
        ("import no_such_library", "FAIL", "no_such_library"),
        (None, "INCONCLUSIVE", "not in the repository: tests/test_guard.py"),
    ],
)
def test_each_required_path_needs_a_test_that_passes(tmp_path, test, verdict, words):
    paths = repos.CONFIGURATION.replace('"tests"', '"tests/test_rows.py", "tests/test_guard.py"')
    repository = repos.commit(tmp_path / "study", repos.SOUND | {"invariant.toml": paths})
    repos.write(repository, {"tests/test_guard.py": test})
    (finding,) = preview("regression_tests", repository, out=tmp_path / "store")
    assert finding.verdict == verdict and words in finding.message
