"""Hashes of Assay's own code, so that an edit discards the work that it could change and no other."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from validation_assets.config.bundled import PACKAGE
from validation_assets.records.hashing import code_hash

_IMPORT = re.compile(r"^ *(?:from ([\w.]+) import (\((?:#.*\n|[^)#])*|.*)|import ([\w.]+))", re.MULTILINE)
_FOUND_BY_NAME = {"validation_assets.stats.metrics.lookup": "validation_assets.stats.metrics.*"}
"""Whoever imports the first can run the second, though no import leads there."""


@cache
def code_behind(*modules: str) -> str:
    """Covers the named modules of this package, and all of its modules that they import in turn.

    Imports inside functions count. A name that ends in ".*" stands for a whole folder.
    """
    waiting = [file for module in modules for file in _files_of(module)]
    reached: set[Path] = set()
    while waiting:
        if (file := waiting.pop()) not in reached:
            reached.add(file)
            waiting += _imported_by(file)
    return code_hash(*sorted(reached))


@cache
def all_code() -> str:
    return code_hash(PACKAGE)


def is_own(module: str) -> bool:
    return module.startswith(f"{PACKAGE.name}.")


def _files_of(module: str) -> list[Path]:
    path = PACKAGE.parent.joinpath(*module.split("."))
    if path.name == "*":
        return list(path.parent.rglob("*.py"))
    return [file for file in (path.with_suffix(".py"), path / "__init__.py") if file.is_file()]


@cache
def _imported_by(file: Path) -> list[Path]:
    names = list(_imported_names(file.read_text("utf-8")))
    names += [_FOUND_BY_NAME[name] for name in names if name in _FOUND_BY_NAME]
    return [found for name in names if is_own(name) for found in _files_of(name)]


def _imported_names(source: str) -> Iterator[str]:
    """Ten times as fast as parsing. Ruff refuses relative imports, and any that do not begin their line."""
    for module, members, whole in _IMPORT.findall(source):
        yield module or whole
        yield from (f"{module}.{member}" for member in re.findall(r"\w+", members))
