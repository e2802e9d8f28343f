"""Importing what a user names as `package.module:name`."""

import importlib
import sys
from functools import reduce
from pathlib import Path
from typing import Any

from validation_assets.records.errors import InputError


def import_object(path: str) -> Any:
    """The object at `module:name`, looked for among installed packages and in the working directory."""
    module, _, name = path.partition(":")
    search_working_directory()
    try:
        return reduce(getattr, name.split("."), importlib.import_module(module))
    except SystemExit as error:  # its code must not become the verdict
        raise InputError(
            f'Cannot import "{path}": importing it calls sys.exit({error.code!r}). '
            'Put the script\'s own work under `if __name__ == "__main__":`.'
        ) from error
    except Exception as error:
        raise InputError(f'Cannot import "{path}": {type(error).__name__}: {error}') from error


def search_working_directory() -> None:
    """Lets imports, and so pickles, find the user's own modules."""
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)
    importlib.invalidate_caches()
