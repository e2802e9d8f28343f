"""Assay installed as a user installs it: into a clean environment, outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.operations.support import eventually, free_port, graphql, running
from tests.support import small_table

pytestmark = pytest.mark.e2e

ROOT = Path(__file__).parents[2]
UV = [sys.executable, "-m", "uv", "--quiet"]


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_demo_audit_and_ui_work_beside_a_users_own_resources_module(tmp_path, origin):
    if origin == "wheel":
        subprocess.run([*UV, "build", "--wheel", "--out-dir", tmp_path / "dist", ROOT], check=True)
        (requirement,) = (tmp_path / "dist").glob("*.whl")
    else:
        subprocess.run(["git", "clone", "--quiet", ROOT, tmp_path / "clone"], check=True)
        subprocess.run(["git", "-C", tmp_path / "clone", "checkout", "--quiet", "-B", "main"], check=True)
        requirement = f"git+{(tmp_path / 'clone').as_uri()}"
    venv, work = tmp_path / "venv", tmp_path / "work"
    subprocess.run([*UV, "venv", "--python", sys.executable, venv], check=True)
    subprocess.run(
        [*UV, "pip", "install", "--python", venv, "-c", ROOT / "constraints.txt", requirement], check=True
    )

    work.mkdir()
    (work / "resources.py").write_text("raise RuntimeError('this is not the module that Assay wants')\n")
    small_table().to_csv(work / "table.csv", index=False)
    clean = {key: value for key, value in os.environ.items() if not key.startswith("PYTHON")}
    assay, there, port = venv / "bin" / "assay", {"cwd": work, "env": clean}, free_port()
    for arguments in (["demo"], ["audit", "table.csv", "--target", "label", "--cv", "holdout"]):
        ended = subprocess.run([assay, *arguments, "--json"], capture_output=True, text=True, **there)
        assert ended.returncode == 0, ended.stderr
        assert all(Path(case["dossier"]).exists() for case in json.loads(ended.stdout)["cases"])
    with running([assay, "ui", "--port", port], tmp_path / "ui.log", **there):
        query = "{ assetNodes { partitionKeys } }"
        nodes = eventually(lambda: graphql(f"http://127.0.0.1:{port}", query)["assetNodes"])
    assert any({"table", "loan-default"} <= set(node["partitionKeys"]) for node in nodes)
    shutil.rmtree(venv)
