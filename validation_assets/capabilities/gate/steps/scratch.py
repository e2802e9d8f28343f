"""Scratch copies of a repository. Its code runs only in them, so the user's tree stays as it is."""

import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from validation_assets.capabilities.gate.steps.git import HOOK_VARIABLES, Git
from validation_assets.records.errors import InputError

_TOOLS = Path(__file__).parent / "inside"
_CACHES = {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".nox", "node_modules"}
_TESTS = ("test_*.py", "*_test.py", "conftest.py")
_COPIED_BYTES = 64 * 1024**2
_COPIED_FILES = 2_000
_NOT_INHERITED = (*HOOK_VARIABLES, "PYTEST_ADDOPTS", "PYTEST_CURRENT_TEST", "GITHUB_STEP_SUMMARY")


@dataclass(frozen=True)
class ProcessEnding:
    code: int | None
    """None if it was stopped at the timeout."""
    told: str
    """How it ended, with its last output."""


@dataclass(frozen=True)
class Scratch:
    home: Path
    """Holds `tree`, the copy; `tools`, what runs inside it; and the files that those write."""
    inner: Path
    """The repository's folder within its git tree."""
    import_roots: tuple[Path, ...]
    python: str
    timeout: float

    @property
    def tree(self) -> Path:
        return self.home / "tree"

    @property
    def folder(self) -> Path:
        return self.tree / self.inner

    @property
    def tools(self) -> Path:
        return self.home / "tools"

    @contextmanager
    def copy(self) -> Iterator["Scratch"]:
        with TemporaryDirectory(prefix="assay-gate-", ignore_cleanup_errors=True) as home:
            own = Scratch(Path(home).resolve(), self.inner, self.import_roots, self.python, self.timeout)
            shutil.copytree(self.tree, own.tree, symlinks=True)
            shutil.copytree(
                _TOOLS, own.tools, ignore=shutil.ignore_patterns("__*"), copy_function=shutil.copyfile
            )
            yield own

    def run(self, arguments: Sequence[str]) -> ProcessEnding:
        """Start the repository's interpreter in the copy, whose modules hide any installed ones."""
        environment = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
        paths = [
            *(self.folder / root for root in self.import_roots),
            self.tools,
            os.environ.get("PYTHONPATH"),
        ]
        environment["PYTHONPATH"] = os.pathsep.join(str(path) for path in paths if path)
        with (self.home / "output.log").open("w+b") as log:
            try:
                child = psutil.Popen(
                    [self.python, *arguments],
                    cwd=self.folder,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                )
            except OSError as error:
                raise InputError(f"The interpreter {self.python} cannot start: {error.strerror}.") from None
            try:
                child.wait(self.timeout)
            except psutil.TimeoutExpired:
                return ProcessEnding(None, f"it was stopped at the timeout of {self.timeout:g} seconds.")
            finally:
                _stop(child)
            log.seek(max(log.seek(0, os.SEEK_END) - 4000, 0))
            lines = [
                line.strip() for line in log.read().decode(errors="replace").splitlines() if line.strip()
            ]
        code = int(child.returncode)
        return ProcessEnding(code, self.portable(f"it exited with {code}: {' '.join(lines[-3:])}"))

    def portable(self, text: str) -> str:
        """Short, and without the copy's own path, which differs from run to run."""
        text = text.replace(f"{self.folder}{os.sep}", "").replace(str(self.home), "<scratch>")
        return text[:500].encode(errors="replace").decode()


def snapshot(git: Git, tree: Path, left_out: Sequence[Path]) -> None:
    """Copy the working tree. Ignored files come too, as data often is; large ones as links.

    Ignored tests stay behind, because a guard that the commit lacks guards nothing.
    """
    if commit := git.commit():
        # Projects find their root by `.git`, and some ask git for their version.
        git.run("clone", "--quiet", "--shared", "--no-checkout", str(git.top), str(tree))
        Git(tree).run("reset", "--quiet", commit)
    for name in git.entries("ls-files", "--recurse-submodules"):
        _copy(git.top / name, tree / name)
    ignored = git.entries("ls-files", "--others", "--ignored", "--exclude-standard", "--directory")
    ignored = [name for name in ignored if not any(map(Path(name).match, _TESTS))]
    for name in sorted([*git.untracked(), *ignored]):
        source, target = git.top / name, tree / name
        is_tooling = _CACHES.intersection(Path(name).parts) or (source / "pyvenv.cfg").exists()
        if is_tooling or any(map(source.is_relative_to, left_out)) or os.path.lexists(target):
            continue
        if source.is_symlink() or _is_small(source):
            _copy(source, target)
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.symlink_to(source)
    _mend_links(git.top, tree)


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_symlink() or source.is_file():
        shutil.copy2(source, target, follow_symlinks=False)
    elif source.is_dir():
        shutil.copytree(source, target, symlinks=True, ignore=shutil.ignore_patterns(*_CACHES, *_TESTS))


def _is_small(source: Path) -> bool:
    size = 0
    for count, path in enumerate(source.rglob("*") if source.is_dir() else [source]):
        if (size := size + path.lstat().st_size) > _COPIED_BYTES or count > _COPIED_FILES:
            return False
    return True


def _mend_links(top: Path, tree: Path) -> None:
    """A relative link that leaves the repository, such as `data -> ../data`, would dangle in the copy."""
    for folder, folders, files in os.walk(tree):
        for link in (Path(folder, name) for name in (*folders, *files)):
            if link.is_symlink() and not link.exists() and (own := top / link.relative_to(tree)).exists():
                link.unlink()
                link.symlink_to(own.resolve())


def _stop(child: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        for process in [*child.children(recursive=True), child]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        child.wait()
