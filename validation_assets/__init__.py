"""Assay's public Python API. Names load on first use, so that importing the package is instant."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_PUBLIC = {
    "run": "api.run",
    "audit": "api.audit",
    "compare": "api.compare",
    "check_rules": "api.check_rules",
    "gate": "api.gate",
    "paired_interval": "stats.paired",
    "prepare_table": "data.prepare",
    "Result": "records.result",
    "Finding": "records.finding",
    "Estimate": "records.estimate",
    "Verdict": "records.verdict",
    "InputError": "records.errors",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_PUBLIC[name]}"), name)
