"""Pickles a user's object so that it loads where the user's modules cannot be imported."""

import os
import pickle
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from validation_assets.config.user_code import import_object


class Portable:
    """Code from the working directory travels with `value`; installed libraries are only named."""

    def __init__(self, value: Any, import_path: str | None = None) -> None:
        self.value, self.import_path = value, import_path

    def __reduce__(self) -> tuple[Any, ...]:
        try:
            return _from_bytes, (pickled_with_local_code(self.value), self.import_path)
        except (TypeError, pickle.PicklingError):
            if self.import_path is None:
                raise
            # It holds something like a connection or a native session, which only its module can rebuild.
            return _from_import, (self.import_path,)


def pickled_with_local_code(value: Any) -> bytes:
    already = cloudpickle.list_registry_pickle_by_value()
    local = {module for module in _local_modules() if module.__name__ not in already}
    for module in local:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(value))
    finally:
        for module in local:
            cloudpickle.unregister_pickle_by_value(module)


def _local_modules() -> list[ModuleType]:
    here, ours = str(Path.cwd()), __name__.partition(".")[0]
    found = []
    for name, module in list(sys.modules.items()):
        top = name.partition(".")[0]
        file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
        if file and top != ours and module.__name__ == name and file.startswith(f"{here}{os.sep}{top}"):
            found.append(module)
    return found


def _from_bytes(blob: bytes, import_path: str | None) -> Portable:
    return Portable(pickle.loads(blob), import_path)


def _from_import(import_path: str) -> Portable:
    return Portable(import_object(import_path), import_path)
