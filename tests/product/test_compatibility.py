"""The README's commands on other Pythons, and on the lowest libraries that `pyproject.toml` permits."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.operations.support import eventually, free_port, graphql, running
from tests.support import small_table

pytestmark = pytest.mark.installs

ROOT = Path(__file__).parents[2]
UV = [sys.executable, "-m", "uv", "--quiet"]


def python(version):
    home = ROOT / ".tools" / f"python-{version}"
    if not (home / "bin" / "python").exists():
        if not shutil.which("micromamba"):
            pytest.skip("micromamba is not installed")
        create = ["micromamba", "create", "-q", "-y", "-p", home, "-c", "conda-forge", f"python={version}"]
        subprocess.run(create, check=True)
    return home / "bin" / "python"


@pytest.mark.parametrize("version", ["lowest", *os.environ.get("ASSAY_TEST_PYTHONS", "3.14").split()])
def test_it_installs_and_gives_verdicts(tmp_path, version):
    venv, lowest = tmp_path / "venv", version == "lowest"
    subprocess.run([*UV, "venv", "--python", sys.executable if lowest else python(version), venv], check=True)
    resolution = ["--resolution", "lowest-direct" if lowest else "highest"]
    subprocess.run(
        [*UV, "pip", "install", "--python", venv, *resolution, "-r", ROOT / "pyproject.toml"], check=True
    )
    subprocess.run([*UV, "pip", "install", "--python", venv, "--no-deps", ROOT], check=True)
    small_table().to_csv(tmp_path / "table.csv", index=False)
    there = {"cwd": tmp_path, "env": {key: text for key, text in os.environ.items() if "PYTHON" not in key}}

    def assay(line, code=0):
        ended = subprocess.run(
            [venv / "bin" / "assay", *line.split()], capture_output=True, text=True, **there
        )
        assert ended.returncode == code, ended.stdout[-3000:] + ended.stderr[-3000:]
        return ended

    assert "--target" in assay("audit --help").stdout
    assert json.loads(assay("demo --json").stdout)["complete"]
    audit = "audit table.csv --target label --cv holdout"
    if version == "3.14":
        assert "AutoGluon needs Python 3.13" in assay(f"{audit} --backends autogluon", 2).stderr
    assert json.loads(assay(f"{audit} --json").stdout)["verdict"] == "PASS"
    assay("publish")
    port = free_port()
    with running([venv / "bin" / "assay", "ui", "--port", port], tmp_path / "ui.log", **there):
        nodes = eventually(lambda: graphql(f"http://127.0.0.1:{port}", "{ assetNodes { id } }")["assetNodes"])
    assert any("report" in node["id"] for node in nodes)
    shutil.rmtree(venv)
