"""The questions that the gate asks of git."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from validation_assets.records.errors import InputError

# A hook sets these for its own repository, and they would redirect every command to it.
HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")


@dataclass(frozen=True)
class Git:
    top: Path

    @classmethod
    def around(cls, folder: Path) -> "Git":
        if not folder.is_dir():
            raise InputError(f"There is no folder {folder}.")
        return cls(Path(cls(folder).text("rev-parse", "--show-toplevel")).resolve())

    def run(self, *arguments: str) -> bytes:
        environment = {name: value for name, value in os.environ.items() if name not in HOOK_VARIABLES}
        command = ["git", "--no-optional-locks", "-C", str(self.top), *arguments]
        try:
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=environment)
        except FileNotFoundError:
            raise InputError("The gate needs git, which is not installed.") from None
        if done.returncode:
            raise InputError(f"{self.top}: git says: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout

    def text(self, *arguments: str) -> str:
        return os.fsdecode(self.run(*arguments)).strip()

    def entries(self, command: str, *arguments: str) -> list[str]:
        return [os.fsdecode(entry) for entry in self.run(command, "-z", *arguments).split(b"\0") if entry]

    def commit(self, ref: str = "HEAD") -> str | None:
        try:
            return self.text("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        except InputError:
            return None

    def content(self, commit: str, path: Path) -> bytes | None:
        """A file as it was at a commit, or None if it was not there."""
        if not path.is_relative_to(self.top):
            return None
        name = path.relative_to(self.top).as_posix()
        present = self.entries("ls-tree", "--name-only", commit, "--", name)
        return self.run("cat-file", "blob", f"{commit}:{name}") if present else None

    def untracked(self) -> list[str]:
        names = self.entries("ls-files", "--others", "--exclude-standard")
        return [name for name in names if "__pycache__" not in Path(name).parts]

    def modified(self) -> list[str]:
        """Tracked files that differ from the commit, even those that git was told to overlook."""
        status = self.entries(
            "status", "--porcelain", "--no-renames", "-uno", "--ignore-submodules=untracked"
        )
        changed = [entry[3:] for entry in status]
        for entry in self.entries("ls-files", "-v", "--stage"):
            details, _, name = entry.partition("\t")
            flag, _, blob, _ = details.split()
            if flag != "H" and (self.top / name).is_file() and self.text("hash-object", "--", name) != blob:
                changed.append(name)
        return list(dict.fromkeys(changed))
