import json
import subprocess
from xml.etree import ElementTree

import pytest

from tests.capabilities.gate import repositories as repos

pytestmark = pytest.mark.e2e


def test_a_repository_goes_red_green_red_with_the_first_report_intact(tmp_path):
    command, environment = repos.installed_assay(tmp_path / "installed")
    repository = tmp_path / "study"

    def assay(*arguments):
        return subprocess.run(
            [*command, *arguments], cwd=repository, env=environment, capture_output=True, text=True
        )

    def gate(status, code, *arguments):
        done = assay("gate", "--json", *arguments)
        assert done.returncode == code, done.stderr
        result = json.loads(done.stdout)
        assert result["status"] == status
        found = {finding["check"]: finding for finding in result["cases"][0]["findings"]}
        assert found["bound_to_commit"]["details"]["commit"] == repos.git(repository, "rev-parse", "HEAD")
        return result["cases"][0], found

    repos.commit(repository, repos.SOUND | {"study/split.py": repos.BY_ROW, "tests/test_guard.py": ""})
    red, found = gate(
        "blocked", 1, "--junit", str(tmp_path / "junit.xml"), "--summary", str(tmp_path / "job.md")
    )
    assert found["group_overlap"]["value"] > 10
    assert found["regression_tests"]["verdict"] == "PASS"
    assert found["inspect_split"]["subject"] == ["study/split.py:2"]
    failures = ElementTree.parse(tmp_path / "junit.xml").findall(".//failure/..")
    assert [test.get("name") for test in failures] == ["group_overlap[patient_id]", "guard_catches_leak"]
    assert (tmp_path / "job.md").read_text().startswith("**Assay gate: `blocked`**\n\n# study: FAIL")
    assert repos.git(repository, "status", "--porcelain") == ""
    first = {
        path: path.read_bytes() for path in repository.glob("assay-evidence/runs/**/*") if path.is_file()
    }

    repos.write(repository, {"study/split.py": repos.BY_PATIENT})
    refused = assay("gate", "--json")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "dirty: study/split.py" in refused.stderr

    repos.commit(repository, {})
    gate("review_required", 3)
    repos.commit(repository, {"tests/test_guard.py": repos.GUARD})
    green, found = gate("no_findings", 0)
    assert found["group_overlap"]["value"] == 0

    repos.commit(repository, {"study/split.py": repos.BY_ROW})
    again, found = gate("blocked", 1)
    assert found["regression_tests"]["verdict"] == "FAIL"

    assert len({red["run_id"], green["run_id"], again["run_id"]}) == 3
    assert first and all(path.read_bytes() == content for path, content in first.items())
    assert assay("verify", red["run_dir"]).returncode == 0
    rebuilt = json.loads(assay("report", red["run_dir"], "--json").stdout)["cases"][0]
    assert (rebuilt["findings"], rebuilt["run_id"]) == (red["findings"], red["run_id"])
    shown = assay("diff", red["run_dir"], green["run_dir"], "--html", str(tmp_path / "both.html"))
    assert "group_overlap" in shown.stdout and "regression_tests" not in shown.stdout
    assert red["run_id"][:12] in (tmp_path / "both.html").read_text()
