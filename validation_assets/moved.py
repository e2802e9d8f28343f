"""Import paths of released versions that still work, though their code lies elsewhere.

Users' extensions import them, and stored models name them in their pickles. Never remove one.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

_ROOT = __name__.partition(".")[0]
_MOVED = {
    "backends.documents": "capabilities.documents.backends",
    "backends.foreign.estimator": "backends.foreign.released",
    "data.generators": "capabilities.truth.generators",
    "data.prepare_task": "capabilities.truth.prepare_task",
    "loading": "case",
    "loading.section": "checks.section",
    "records.chat": "llm.chat",
    "records.endpoint": "llm.endpoint",
    "records.journal": "llm.journal",
    "records.reply": "capabilities.documents.reply",
    "records.rubric": "capabilities.documents.rubric",
    "records.truth": "capabilities.truth.planted",
    "records.user_code": "config.user_code",
    "variants.rules": "capabilities.rules.search",
    "variants.rules.searchers": "capabilities.rules.searchers",
}


def _present_name(name: str) -> str | None:
    """A package takes its modules along. The longest match wins."""
    for released in sorted(_MOVED, key=len, reverse=True):
        if f"{name}.".startswith(f"{_ROOT}.{released}."):
            return name.replace(f"{_ROOT}.{released}", f"{_ROOT}.{_MOVED[released]}", 1)
    return None


class _ReleasedPaths:
    """Finder and loader. It gives the present module itself, so each class exists once."""

    def find_spec(self, name: str, _path: object = None, _target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if _present_name(name) else None  # type: ignore[arg-type]

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(str(_present_name(module.__name__)))


def keep_released_paths() -> None:
    sys.meta_path.insert(0, _ReleasedPaths())
