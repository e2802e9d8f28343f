"""Code that a user names by import path, as `package.module:name`."""

import importlib
import importlib.util
import re
import sys
import sysconfig
from collections.abc import Iterable, Mapping
from importlib import metadata
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

from validation_assets.config.bundled import PACKAGE
from validation_assets.records.errors import InputError
from validation_assets.records.hashing import code_hash, library_version
from validation_assets.records.imports import import_object as import_object
from validation_assets.records.imports import search_working_directory as search_working_directory

_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))


def _valid_import_path(path: str) -> str:
    if not re.fullmatch(r"\w+(\.\w+)*[:.]\w+(\.\w+)*", path):
        raise ValueError(f'"{path}" is not an import path. Write it as package.module:name.')
    return path if ":" in path else ":".join(path.rsplit(".", 1))


ImportPath = Annotated[str, AfterValidator(_valid_import_path)]


def code_identity(path: str) -> str:
    """What a fingerprint knows of imported code: its library's version, or else a hash of its source."""
    top = re.split(r"[.:]", path)[0]
    search_working_directory()
    spec = importlib.util.find_spec(top)
    if spec is None:
        raise InputError(f'Cannot import "{path}": there is no module named "{top}".')
    folders = [Path(folder) for folder in spec.submodule_search_locations or ()]
    origin = folders[0] if folders else Path(spec.origin or "")
    if "site-packages" in origin.parts and (names := metadata.packages_distributions().get(top)):
        return ",".join(f"{name}=={library_version(name)}" for name in sorted(set(names)))
    # A lone module may import its neighbours, so they count too.
    return code_hash(*(folders or sorted(origin.parent.glob("*.py"))))


def local_code(modules: Iterable[str], since: float) -> dict[str, str | None]:
    """The identity of those imported `modules` that are the user's own, by their top-level name.

    It is None where it cannot be known, as for a file edited after `since`, the time before the imports.
    """
    files = {name: getattr(sys.modules.get(name), "__dict__", {}).get("__file__") for name in modules}
    own = {name: Path(file) for name, file in files.items() if isinstance(file, str) and _is_local(file)}
    code = {top: _identity_if_found(top) for top in {name.partition(".")[0] for name in own}}
    edited = (name for name, file in own.items() if not file.exists() or file.stat().st_mtime > since)
    return code | {name.partition(".")[0]: None for name in edited}


def is_unchanged(code: Mapping[str, str | None]) -> bool:
    """Whether the same imports would find the code that `local_code` saw."""
    return all(known is not None and known == _identity_if_found(name) for name, known in code.items())


def _is_local(file: str) -> bool:
    path = Path(file)
    installed = {"site-packages", "dist-packages"} & set(path.parts)
    is_source = path.is_absolute() and path.suffix == ".py"
    return is_source and not installed and not {_STANDARD_LIBRARY, PACKAGE} & set(path.parents)


def _identity_if_found(module: str) -> str | None:
    try:
        return code_identity(module)
    except (ValueError, OSError):
        return None
