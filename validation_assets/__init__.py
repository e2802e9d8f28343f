"""Assay's public Python API. Names load on first use, so that importing the package is instant."""

from importlib import import_module
from typing import Any

from validation_assets.moved import keep_released_paths

__version__ = "0.1.0"

_PUBLIC = {
    "run": "api.run",
    "audit": "api.audit",
    "compare": "api.swap.compare",
    "monitor": "api.monitor.monitor",
    "check_rules": "api.rules.check_rules",
    "gate": "api.gate.examine",
    "paired_interval": "stats.paired",
    "prepare_table": "capabilities.truth.prepare",
    "Result": "records.result",
    "Finding": "records.finding",
    "Estimate": "records.estimate",
    "Verdict": "records.verdict",
    "InputError": "records.errors",
}
__all__ = list(_PUBLIC)

keep_released_paths()


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_PUBLIC[name]}"), name)
