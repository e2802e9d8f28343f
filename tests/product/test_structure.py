"""What keeps the code easy to change."""

import ast
import shutil
from collections import defaultdict

import pytest
from pydantic import Field

from tests.support import small_table
from validation_assets import audit
from validation_assets.backends.base import BACKENDS
from validation_assets.capabilities.documents.section import Grading
from validation_assets.capabilities.rules.probe import RuleSearch
from validation_assets.capabilities.rules.search.settings import Search
from validation_assets.capabilities.swap.limits import SWAP_LIMITS
from validation_assets.case.identity import backend_identity, probe_code
from validation_assets.case.translate import build_case
from validation_assets.checks.base import CHECKS
from validation_assets.config import own_code
from validation_assets.config.bundled import PACKAGE
from validation_assets.data.split import Split
from validation_assets.extend import Probe, Searcher


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for file in PACKAGE.rglob("*.py"):
        for node in ast.parse(file.read_bytes()).body:
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(str(file.relative_to(PACKAGE)))
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("copy") / PACKAGE.name
    return shutil.copytree(PACKAGE, folder, ignore=shutil.ignore_patterns("__pycache__"))


@pytest.fixture
def changes_after(copy, monkeypatch):
    """Whose fingerprint an edit to one file of the package changes."""
    monkeypatch.setattr(own_code, "PACKAGE", copy)
    search = RuleSearch.model_construct(domain=None, search=Search())

    def identities():
        own_code.code_behind.cache_clear()
        return {
            "fit": backend_identity(BACKENDS.parse("lightgbm")),
            "search": probe_code(search),
            "outside": probe_code(Outside(searchers={"first": [search.search.searcher]})),
            "judge": probe_code(Grading(rubric=[{"id": "a", "statement": "It is short."}]).judging),
        }

    def changed(name):
        before = identities()
        (copy / name).write_text((copy / name).read_text() + "\n# edited\n")
        return {key for key, after in identities().items() if after != before[key]}

    yield changed
    own_code.code_behind.cache_clear()


@pytest.mark.parametrize(
    "name",
    [
        "backends/lightgbm.py",
        "backends/common/encoding.py",
        "records/dataset.py",
        "records/grouping.py",
        "pipeline/fitting.py",
        "pipeline/cost.py",
    ],
)
def test_an_edit_that_could_change_a_fit_refits(changes_after, name):
    assert "fit" in changes_after(name)


@pytest.mark.parametrize(
    ("name", "changed"),
    [
        ("capabilities/gate/observations.py", set()),
        ("capabilities/gate/checks/inspect_split.py", set()),
        ("capabilities/swap/checks/quality_drop.py", set()),
        ("capabilities/rules/searchers/adaptive.py", {"search"}),
        ("capabilities/rules/domain/formula.py", {"search"}),
        ("capabilities/documents/grading/prompt.py", {"judge"}),
    ],
)
def test_an_edit_to_a_capability_discards_only_its_own_work(changes_after, name, changed):
    assert changes_after(name) - {"outside"} == changed


def test_code_that_looks_a_metric_up_by_name_covers_the_metric(changes_after):
    before = own_code.code_behind("validation_assets.stats.paired")
    changes_after("stats/metrics/brier.py")
    assert own_code.code_behind("validation_assets.stats.paired") != before


class Outside(Probe):
    """From another package, which may call anything that Assay offers."""

    probe: str = "outside"
    searchers: dict[str, list[Searcher]] = Field(default_factory=dict)

    def run(self, subject):
        return {}


@pytest.mark.parametrize(
    ("name", "discarded"),
    [
        ("stats/scorers.py", True),
        ("stats/metrics/auc.py", True),
        ("tables/read.py", True),
        ("capabilities/rules/searchers/adaptive.py", True),
        ("capabilities/gate/observations.py", False),
    ],
)
def test_an_extension_runs_again_when_code_that_it_may_call_changes(changes_after, name, discarded):
    assert ("outside" in changes_after(name)) is discarded


def test_a_case_splits_once_and_builds_its_checks_once(tmp_path, monkeypatch):
    calls = []
    assign, parse = Split.assign, CHECKS.parse
    monkeypatch.setattr(Split, "assign", lambda *given: calls.append("split") or assign(*given))
    monkeypatch.setattr(CHECKS, "parse", lambda name, *more: calls.append(name) or parse(name, *more))
    audit(small_table(), target="label", backends=["dummy"], cv="holdout", out=tmp_path)
    assert (calls.count("split"), calls.count("constant_columns")) == (1, 1)


def test_a_changed_copy_of_a_case_has_its_own_checks():
    case = build_case({"name": "wine", "data": {"example": "wine"}})
    assert case.all_checks()
    assert case.model_copy(update={"default_checks": False}).all_checks() == []


@pytest.mark.parametrize("limit", SWAP_LIMITS, ids=lambda limit: limit.key)
def test_each_limit_of_a_swap_reaches_its_check(limit):
    swap = {"incumbent": "linear", "candidate": "histgb", limit.key: 0.123}
    case = build_case({"name": "wine", "data": {"example": "wine"}, "swap": swap})
    assert [check.limit for check in case.all_checks() if check.check == limit.check] == [0.123]
