"""Hashes of Assay's own code, so that an edit discards the work that it could change and no other."""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from validation_assets.config.bundled import PACKAGE
from validation_assets.records.hashing import code_hash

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
    names = list(_imported_names(ast.parse(file.read_bytes())))
    names += [_FOUND_BY_NAME[name] for name in names if name in _FOUND_BY_NAME]
    return [found for name in names if is_own(name) for found in _files_of(name)]


def _imported_names(node: ast.AST) -> Iterator[str]:
    """Relative imports need no care: ruff refuses them."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.ImportFrom):
            yield str(child.module)
            yield from (f"{child.module}.{alias.name}" for alias in child.names)
        elif isinstance(child, ast.Import):
            yield from (alias.name for alias in child.names)
        elif not isinstance(child, ast.expr):
            yield from _imported_names(child)
