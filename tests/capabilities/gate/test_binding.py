import pytest

from tests.capabilities.gate import repositories as repos
from validation_assets.api.gate import history
from validation_assets.api.gate.examine import gate
from validation_assets.capabilities.gate.steps import binding, scratch
from validation_assets.capabilities.gate.steps.git import Git
from validation_assets.capabilities.gate.steps.target import Target
from validation_assets.records.errors import InputError


@pytest.fixture
def repository(tmp_path):
    return repos.commit(tmp_path / "study", repos.UNTESTED)


@pytest.mark.parametrize("how", ["edited", "deleted", "untracked", "staged", "overlooked"])
def test_a_dirty_tree_is_refused_and_nothing_is_written(repository, tmp_path, how):
    name = "notes.txt" if how in ("untracked", "staged") else "study/split.py"
    if how == "overlooked":
        repos.git(repository, "update-index", "--assume-unchanged", name)
    repos.write(repository, {name: None if how == "deleted" else "# an edit"})
    if how == "staged":
        repos.git(repository, "add", name)
    with pytest.raises(InputError, match=f"is dirty: {name}"):
        gate(repository, out=tmp_path / "store")
    assert not (tmp_path / "store").exists()


def test_assay_names_its_own_commit_and_refuses_its_own_edits(repository, tmp_path, monkeypatch):
    checkout = repos.commit(tmp_path / "assay", {"validation_assets/a.py": ""})
    monkeypatch.setattr(binding, "PACKAGE", checkout / "validation_assets")
    assert binding.bind(Git(repository), None, None, "python", []).assay_commit == repos.git(
        checkout, "rev-parse", "HEAD"
    )
    repos.write(checkout, {"validation_assets/a.py": "edited = True"})
    with pytest.raises(InputError, match=r"Assay's own checkout.* is dirty"):
        gate(repository, out=tmp_path / "store")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"base": "nowhere"}, 'The base "nowhere" is not in'),
        ({"python": "no/python"}, "was not found"),
        ({"timeout": 0}, "above 0"),
        ({"timeout": 1e300}, "up to a week"),
        ({"config": "none.toml"}, "There is no file"),
        ({"out": "."}, "holds the repository's own files"),
        ({"out": "study"}, "holds the repository's own files"),
    ],
)
def test_bad_arguments_are_refused(repository, monkeypatch, arguments, words):
    monkeypatch.chdir(repository)
    with pytest.raises(InputError, match=words):
        gate(**arguments)


def test_an_interpreter_that_cannot_start_is_bad_input(repository, tmp_path):
    (python := tmp_path / "python").touch(0o755)
    with pytest.raises(InputError, match="cannot start"):
        gate(repository, python=str(python), out=tmp_path / "store")


def test_a_branch_cannot_be_its_own_base(repository):
    main = repos.git(repository, "rev-parse", "HEAD")
    repos.git(repository, "switch", "--quiet", "--create", "change")
    bound = binding.bind(Git(repos.commit(repository, {})), None, "HEAD", "python", [])
    assert (bound.base_ref, bound.base) == ("main", main)


def test_renaming_the_configuration_hides_no_weakening(repository):
    base = repos.git(repository, "rev-parse", "HEAD")
    weaker = "data: {metadata: data/metadata.csv, group: label, split_function: study.split:make_split}"
    repos.commit(repository, {"invariant.toml": None, "assay-gate.yaml": weaker})
    assert [each.weakened for each in history.compare_with_base(Target.open(repository), base)] == [
        "the group changed from patient_id to label",
        "the seeds lost 7, 8, 9, 10, 11",
    ]


def test_a_scratch_copy_has_no_test_that_the_commit_lacks(repository, tmp_path):
    local = {"tests/test_mine.py": "", "tests/local/test_more.py": "", "study/_version.py": ""}
    repos.commit(repository, local | {".gitignore": "test_mine.py\nlocal/\n_version.py\n"})
    scratch.snapshot(Git(repository), tree := tmp_path / "tree", [])
    assert [name for name in local if (tree / name).exists()] == ["study/_version.py"]


def test_a_scratch_copy_has_ignored_data_and_outside_links_but_no_environment(repository, tmp_path):
    repos.write(tmp_path, {"outside/a.txt": "outside"})
    (repository / "linked").symlink_to("../outside")
    repos.commit(repository, {".gitignore": "raw/\nenv/\n", "raw/a.txt": "raw", "env/pyvenv.cfg": ""})
    scratch.snapshot(Git(repository), tree := tmp_path / "deep" / "tree", [])
    assert [(tree / name / "a.txt").read_text() for name in ("raw", "linked")] == ["raw", "outside"]
    assert not (tree / "raw").is_symlink() and not (tree / "env").exists()
