"""Runs that earlier releases stored must keep opening. Add a folder for each format; never edit one."""

import json
from pathlib import Path

import pytest

from tests.support import assay
from validation_assets.dossier.render import render
from validation_assets.store.run import Run

STORED = sorted(path for path in Path(__file__).with_name("stored").iterdir() if path.is_dir())
each_format = pytest.mark.parametrize("path", STORED, ids=lambda path: path.name)


@each_format
def test_it_verifies(path, capsys):
    assert assay(capsys, "verify", path).code == 0
    assert path.name == f"format-{Run.open(path).manifest['format']}"


@each_format
def test_it_renders(path):
    run = Run.open(path)
    for page in render(run.report).values():
        assert run.manifest["run_id"] in page
        assert "scorecard" in page


@each_format
def test_its_findings_are_rebuilt_from_its_evidence(path, tmp_path, capsys):
    def verdicts(findings):
        return {(each["check"], each["backend"], *each["subject"], each["verdict"]) for each in findings}

    (rebuilt,) = assay(capsys, "report", path, "--out", tmp_path, "--json").json["cases"]
    assert rebuilt["complete"]
    assert verdicts(rebuilt["findings"]) >= verdicts(json.loads((path / "findings.json").read_bytes()))
