"""The manual is tested: its examples run, its links resolve, and its reference is current.

A fence says what a block is: `sh` and `python` run, in order, in one folder a page; `file=NAME` is written
there first, beside the tables that pages call the reader's own. `yaml case`, `yaml profile` and the files in
`READERS` are validated. Any other block is an illustration. A command that ends in a comment such as `# PASS`
must give that verdict.
"""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from validation_assets.capabilities.gate.configuration.gate_file import read_configuration
from validation_assets.case.pack import load_cases
from validation_assets.case.profile import load_execution
from validation_assets.config.yaml_file import read_yaml
from validation_assets.dossier.hub.disclosures import _File as Disclosures

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*) ?(.*)\n((?s:.*?))^```$", re.MULTILINE)
EXIT_CODES = {"PASS": 0, "FAIL": 1, "INCONCLUSIVE": 3}
PROMISED_VERDICT = re.compile(rf"  # ({'|'.join(EXIT_CODES)})$", re.MULTILINE)
READERS = {
    "file=invariant.toml": read_configuration,
    "file=assay-gate.yaml": read_configuration,
    "file=disclosures.yaml": lambda path: read_yaml(path).parse(Disclosures),
}


def blocks(page):
    return FENCE.findall(page.read_text(encoding="utf-8"))


def pages_with(wanted):
    found = [page for page in PAGES if any(wanted(language, role) for language, role, _ in blocks(page))]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.name)


def write_file(folder, role, text):
    path = folder / role.removeprefix("file=")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def write_tables(folder):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(1200, 2)).round(3), columns=["age", "spend"])
    score = table["age"] + random.normal(size=len(table))
    customers = table.assign(churn=score > 0)
    customers[:300].to_csv(folder / "customers.csv", index=False)
    customers[:200].to_csv(folder / "train.csv", index=False)
    customers[200:300].to_csv(folder / "test.csv", index=False)
    visits = table.assign(relapse=score > 0, patient=table.index // 3, discharge_note="seen")
    visits[:300].to_excel(folder / "visits.xlsx", index=False)
    days = pd.date_range("2020-01-01", periods=len(table))
    table.assign(units=score, day=days).to_parquet(folder / "sales.parquet")


@pages_with(lambda _, role: role in ("case", "profile", *READERS))
def test_settings_are_valid(page, tmp_path):
    for _, role, text in blocks(page):
        (tmp_path / "example.yaml").write_text(text, encoding="utf-8")
        if role in READERS:
            assert READERS[role](write_file(tmp_path, role, text))
        elif role.startswith("file="):
            write_file(tmp_path, role, text)
        elif role == "case":
            assert load_cases([tmp_path / "example.yaml"]).or_raise()
        elif role == "profile":
            assert load_execution(tmp_path / "example.yaml").model_fields_set


@pytest.mark.e2e
@pages_with(lambda language, role: language in ("sh", "python") and not role)
def test_examples_run(page, tmp_path):
    write_tables(tmp_path)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    # A verdict is no error: only exits 2 and 4 are.
    shell = (
        'set -e\nassay() { code=0; command assay "$@" || { code=$?; [ $code = 1 ] || [ $code = 3 ]; }; }\n'
    )
    for language, role, text in blocks(page):
        script = shell + PROMISED_VERDICT.sub(lambda verdict: f"; [ $code = {EXIT_CODES[verdict[1]]} ]", text)
        command = {"sh": ["bash", "-c", script], "python": [sys.executable, "-c", text]}.get(language)
        if role.startswith("file="):
            write_file(tmp_path, role, text)
        elif command and not role:
            ended = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
            assert ended.returncode == 0, f"{text}\n{ended.stdout}\n{ended.stderr}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text(encoding="utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", FENCE.sub("", page.read_text(encoding="utf-8"))):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []


def test_the_reference_is_current():
    generator = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))
    assert generator["PAGE"].read_text(encoding="utf-8") == generator["Reference"]().page(), "run: make docs"
