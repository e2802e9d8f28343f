"""The repository under examination, with the files that its configuration names."""

import glob
import os
import shutil
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from validation_assets.capabilities.gate.configuration.gate_case import GateCase
from validation_assets.capabilities.gate.configuration.gate_file import find_configuration, read_configuration
from validation_assets.capabilities.gate.configuration.protocol import requirements_in
from validation_assets.capabilities.gate.observations import Hashed, Requirement
from validation_assets.capabilities.gate.steps.git import Git
from validation_assets.records.errors import InputError
from validation_assets.records.hashing import file_hash


@dataclass(frozen=True)
class Target:
    folder: Path
    git: Git
    file: Path
    configured: GateCase

    @classmethod
    def open(cls, folder: Path, configuration: Path | None = None) -> "Target":
        """`folder` may be the configuration itself, or lie anywhere within a git tree."""
        if (folder := folder.resolve()).is_file() and not configuration:
            folder, configuration = folder.parent, folder
        git, file = Git.around(folder), find_configuration(folder, configuration)
        return cls(folder, git, file, read_configuration(file))

    @cached_property
    def manifests(self) -> list[Path]:
        found = []
        for pattern in self.configured.gate.manifests:
            names = glob.glob(pattern, root_dir=self.folder, recursive=True)  # noqa: PTH207
            if not (
                files := [self.folder / name for name in sorted(names) if (self.folder / name).is_file()]
            ):
                raise InputError(f'{self.file.name}  manifests: no file matches "{pattern}".')
            found += files
        return list(dict.fromkeys(found))

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix() if path.is_relative_to(self.folder) else str(path)

    def hashes(self) -> list[Hashed]:
        files = [("configuration", self.file), ("metadata", self.folder / self.configured.data.metadata)]
        if protocol := self.configured.gate.protocol:
            files.append(("protocol", self.folder / protocol))
        files += [("manifest", path) for path in self.manifests]
        try:
            return [
                Hashed(role=role, path=self.name_of(path), sha256=file_hash(path)) for role, path in files
            ]
        except OSError as error:
            raise InputError(f"{error.filename}: cannot be read: {error.strerror}.") from None

    def requirements(self) -> list[Requirement]:
        gate, found = self.configured.gate, []
        if gate.protocol:
            whole = Requirement(
                source=gate.protocol, text="The whole file, in which no list of requirements was found."
            )
            found = requirements_in((self.folder / gate.protocol).read_bytes(), gate.protocol) or [whole]
        return found + [
            Requirement(source=f"invariants.{name}", text=f"{name} = {label}", self_declared=True)
            for name, label in gate.invariants.items()
        ]

    def interpreter(self, named: str | None) -> str:
        """Links are not followed, because a virtual environment's interpreter is one."""
        configured = self.configured.gate.python
        if not (python := named or configured):
            return sys.executable
        start = Path.cwd() if named else self.folder
        has_folder = "/" in python or os.sep in python
        if found := shutil.which(str(start / Path(python).expanduser()) if has_folder else python):
            return str(Path(found).absolute())
        raise InputError(f'The interpreter "{python}" was not found. Name another with --python.')
