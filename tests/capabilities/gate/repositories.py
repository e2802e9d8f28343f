"""Small, real git repositories for the gate to examine."""

import os
import shutil
import subprocess
import sys
from textwrap import dedent

from validation_assets.config.bundled import BUNDLED, PACKAGE

METADATA = "row_id,patient_id,label,size\n" + "".join(
    f"{row:03},p{row // 4},{row // 4 % 2},{row * 7 % 23}\n" for row in range(80)
)
CONFIGURATION = """\
[target]
metadata = "data/metadata.csv"
group_key = "patient_id"
split_function = "study.split:make_split"
split_seed = 7

[review]
base_ref = "main"

[checks]
regression_tests = ["tests"]
"""
BY_ROW = """\
def make_split(frame, seed):
    test = frame.sample(frac=0.25, random_state=seed).index
    return frame.index.difference(test), test
"""
BY_PATIENT = """\
def make_split(frame, seed):
    patients = frame.drop_duplicates("patient_id").groupby("label").sample(3, random_state=seed)
    held_out = frame["patient_id"].isin(patients["patient_id"])
    return frame.index[~held_out], frame.index[held_out]
"""
CONFTEST = """\
import pandas as pd
import pytest

@pytest.fixture
def frame():
    return pd.read_csv("data/metadata.csv", dtype={"row_id": str}).set_index("row_id")
"""
NO_GUARD = """\
from study.split import make_split

def test_every_row_is_used(frame):
    train, test = make_split(frame, seed=0)
    assert sorted([*train, *test]) == sorted(frame.index)
"""
GUARD = """\
from study.split import make_split

def test_patients_are_apart(frame):
    train, test = make_split(frame, seed=0)
    assert not set(frame.patient_id[train]) & set(frame.patient_id[test])
"""
SOUND = {
    "invariant.toml": CONFIGURATION,
    "data/metadata.csv": METADATA,
    "study/__init__.py": "",
    "study/split.py": BY_PATIENT,
    "tests/conftest.py": CONFTEST,
    "tests/test_rows.py": NO_GUARD,
    "tests/test_guard.py": GUARD,
}
UNTESTED = SOUND | {"invariant.toml": CONFIGURATION.replace('["tests"]', "[]")}
"""Quick to examine, since pytest never starts."""


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    done = subprocess.run(
        ["git", *identity, *arguments], cwd=folder, check=True, capture_output=True, text=True
    )
    return done.stdout.strip()


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).unlink() if text is None else (folder / name).write_text(dedent(text))


def commit(folder, files):
    write(folder, files)
    if not (folder / ".git").exists():
        git(folder, "init", "--quiet", "--initial-branch=main")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--message=Change")
    return folder


def findings(result):
    return {finding.check: finding for finding in result.findings}


def installed_assay(folder):
    """The command and environment of a copy of this Assay that, like a wheel, is no checkout."""
    shutil.copytree(PACKAGE, folder / PACKAGE.name)
    if PACKAGE.parent == BUNDLED:
        shutil.copytree(BUNDLED / "resources", folder / "resources")
    return [sys.executable, "-P", "-m", PACKAGE.name], os.environ | {"PYTHONPATH": str(folder)}
