"""Code that a user names by import path, as `package.module:name`."""

import importlib
import importlib.util
import re
import sys
from functools import reduce
from importlib import metadata
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator

from validation_assets.records.errors import InputError
from validation_assets.records.hashing import code_hash, library_version


def _valid_import_path(path: str) -> str:
    if not re.fullmatch(r"\w+(\.\w+)*[:.]\w+(\.\w+)*", path):
        raise ValueError(f'"{path}" is not an import path. Write it as package.module:name.')
    return path if ":" in path else ":".join(path.rsplit(".", 1))


ImportPath = Annotated[str, AfterValidator(_valid_import_path)]


def import_object(path: str) -> Any:
    """The object at `module:name`, looked for among installed packages and in the working directory."""
    module, _, name = path.partition(":")
    search_working_directory()
    try:
        return reduce(getattr, name.split("."), importlib.import_module(module))
    except Exception as error:
        raise InputError(f'Cannot import "{path}": {type(error).__name__}: {error}') from error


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


def search_working_directory() -> None:
    """Lets imports, and so pickles, find the user's own modules."""
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)
    importlib.invalidate_caches()
