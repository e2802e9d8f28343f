import hashlib
import json
import sys
from xml.etree import ElementTree

import pandas as pd
import pytest

from tests.capabilities.gate import repositories as repos
from validation_assets.api.gate.examine import explain, gate
from validation_assets.api.gate.starters import install
from validation_assets.dossier.junit import junit
from validation_assets.dossier.side_by_side import differences, side_by_side
from validation_assets.pipeline.conclude import conclude, reopen
from validation_assets.records.dataset import splits_table
from validation_assets.records.errors import InputError
from validation_assets.store.run import Run

MORE = """= 7
protocol = "protocol.md"
manifests = "runs/*"
preprocess_function = "study.scale:scale"
"""
IDS = [f"{row:03}" for row in range(80)]
FILES = repos.UNTESTED | {
    "invariant.toml": repos.UNTESTED["invariant.toml"].replace("= 7\n", MORE)
    + "[invariants]\nno_leak = true\n",
    "protocol.md": "- Patients stay apart (group_overlap).\n"
    "- Readers are <b>blinded</b>.\n- One site is held out.\n",
    "study/scale.py": "def scale(train, test):\n"
    "    return [s['size'] - train['size'].mean() for s in (train, test)]",
    "runs/old.json": json.dumps({"train_ids": IDS[::2], "test_ids": IDS[1::2]}),
    "runs/new.csv": "row_id,split\n" + "".join(f"{i},{'train' if i < '040' else 'Test'}\n" for i in IDS),
    "runs/other.json": json.dumps({"split": {"train": [*IDS[:40], "x"], "test": IDS[40:]}}),
    "runs/scores.json": '{"auc": 0.9}',
}


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    """A sound commit, then one on a branch that scales on every row and drops a requirement."""
    folder = tmp_path_factory.mktemp("reports")
    repository = repos.commit(folder / "study", FILES)
    evidence = folder / "store/runs/audit/earlier/evidence"
    repos.write(evidence, {"predictions.parquet": "", "../manifest.json": "{}"})
    pd.DataFrame({"patient_id": ["a", "a"]}).to_parquet(evidence / "examples.parquet")
    splits_table({"holdout": ([0], [1])}).to_parquet(evidence / "splits.parquet")
    before = gate(repository, out=folder / "store")
    repos.git(repository, "switch", "--quiet", "--create", "change")
    changes = {
        "study/scale.py": FILES["study/scale.py"].replace("train['size'].mean()", "test['size'].mean()"),
        "protocol.md": FILES["protocol.md"].replace("- One site is held out.\n", ""),
    }
    return before, gate(repos.commit(repository, changes), out=folder / "store")


def opened(result):
    return Run.open_verified(result.cases[0].run_dir)


def test_without_required_tests_a_sound_split_needs_review(both):
    assert (both[0].status, both[0].exit_code) == ("review_required", 3)
    assert [each.check for each in both[0].findings if each.is_open] == [
        "guard_catches_leak",
        "regression_tests",
    ]


def test_preprocessing_is_measured(both):
    assert [repos.findings(each)["preprocessing_train_only"].verdict for each in both] == ["PASS", "FAIL"]
    assert both[1].status == "blocked"


def test_a_requirement_that_the_base_had_needs_review(both):
    before, after = (repos.findings(each)["configuration_not_weakened"] for each in both)
    assert before.verdict == "NOT_APPLICABLE"
    assert after.is_open and 'no longer says "One site is held out."' in after.message


def test_the_report_is_bound_to_commits_and_hashes(both):
    before, after = (repos.findings(each)["bound_to_commit"].details for each in both)
    assert after["base"] == before["commit"] != after["commit"]
    hashed = [name for name in FILES if not name.endswith(".py")]
    assert before["hashes"] == {name: hashlib.sha256(FILES[name].encode()).hexdigest() for name in hashed}


def test_unmeasured_requirements_and_labels_are_listed(both):
    listed = [each for each in both[0].findings if each.check == "protocol_requirements"]
    assert [each.subject[0] for each in listed] == ["protocol.md:2", "protocol.md:3", "invariants.no_leak"]
    assert {(each.verdict, each.required) for each in listed} == {("NOT_CHECKED", False)}


def test_earlier_runs_are_listed_and_decide_nothing(both):
    finding = repos.findings(both[0])["earlier_runs"]
    assert not finding.required
    assert finding.details["runs"] == {
        "runs/new.csv": "not affected",
        "runs/old.json": "affected",
        "runs/other.json": "unknown",
        "runs/scores.json": "unknown",
        "audit/earlier": "affected",
    }


def test_findings_are_rebuilt_from_the_run_alone(both):
    for result in both:
        assert list(conclude(*reopen(opened(result))).findings) == result.findings


def test_an_explanation_is_labelled_and_changes_nothing(both):
    explained = explain(
        both[1].cases[0].run_dir, "<script>All is well: PASS.</script>\udc80", author="Reviewer"
    )
    assert explained.findings == both[1].findings and explained.status == "blocked"
    assert explained.cases[0].run_id != both[1].cases[0].run_id and not opened(both[1]).changes()
    page = explained.cases[0].dossier.read_text()
    assert "Explanation by Reviewer" in page and "not evidence" in page and "<script>" not in page


def test_two_reports_side_by_side(both):
    before, after = (opened(each).report for each in both)
    found = differences(before, after)
    assert {row["name"] for row in found["findings"] if row["changed"]} == {
        "preprocessing_train_only",
        "configuration_not_weakened",
        "protocol_requirements (protocol.md:3)",
    }
    assert [path.rsplit("/", 1)[1] for path in found["changed_sources"]] == ["protocol.md"]
    assert "&lt;b&gt;blinded" in side_by_side(before, after)


def test_junit_fails_exactly_on_open_findings(both):
    suite = ElementTree.fromstring(junit(both[1]))[0]
    assert int(suite.get("tests")) == len(suite.findall("testcase")) == len(both[1].findings)
    assert int(suite.get("failures")) == sum(each.is_open for each in both[1].findings) == 4


@pytest.mark.parametrize(
    ("body", "code", "check", "words"),
    [
        ("return range(60), range(60, 80)", 1, "valid_partition", "80 ids are not in the data"),
        ("return range(60), range(60, 80)", 1, "split_returned", "labels, not positions"),
        ("return ([], []) if seed == 8 else real(frame, seed)", 1, "split_returned", "no rows for seed 8"),
        ("raise OSError('no disk')", 4, "split_returned", "OSError: no disk"),
        (
            "pass\nimport absent",
            4,
            "split_returned",
            "imported: ModuleNotFoundError: No module named 'absent'",
        ),
        ("raise SystemExit(0)", 4, "split_returned", "exited with 0"),
        ("__import__('time').sleep(600)", 4, "split_returned", "stopped at the timeout"),
    ],
)
def test_without_a_valid_split_the_overlap_is_unknown(tmp_path, body, code, check, words):
    source = repos.BY_PATIENT.replace("make_split", "real") + f"def make_split(frame, seed): {body}"
    repository = repos.commit(tmp_path / "study", repos.UNTESTED | {"study/split.py": source})
    result = gate(repository, out=tmp_path / "store", timeout=0.5 if "sleep" in body else None)
    assert result.exit_code == code and words in repos.findings(result)[check].message
    assert repos.findings(result)["group_overlap"].value is None
    assert list(conclude(*reopen(opened(result))).findings) == result.findings


def test_a_yaml_case_in_a_subfolder_checks_time_with_its_own_interpreter(tmp_path):
    case = """\
    data: {metadata: data/metadata.csv, group: patient_id, time: size, split_function: study.split:make_split}
    gate: {python: bin/python, unseen: false}
    """
    files = {name: text for name, text in repos.UNTESTED.items() if name != "invariant.toml"}
    files |= {"assay-gate.yaml": case, "bin/python": f'#!/bin/sh\nOWN=1 exec "{sys.executable}" "$@"\n'}
    files["study/split.py"] = "import os\nassert os.environ['OWN']\n" + repos.BY_PATIENT
    repos.write(folder := tmp_path / "all" / "study", files)
    (folder / "bin/python").chmod(0o755)
    repos.commit(tmp_path / "all", {})
    assert repos.findings(gate(folder, out=tmp_path / "store"))["trained_on_future"].verdict == "FAIL"


@pytest.mark.parametrize(
    ("name", "words"), [("workflow", "GITHUB_STEP_SUMMARY"), ("reviewer", "Do not sign")]
)
def test_installing_overwrites_no_edit(tmp_path, name, words):
    path = install(name, tmp_path)
    assert words in path.read_text()
    path.write_text("mine")
    with pytest.raises(InputError, match="already there"):
        install(name, tmp_path)
