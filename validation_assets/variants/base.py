"""The probes that a check may ask for by name."""

from validation_assets.records.probe import Probe
from validation_assets.records.registry import Registry

PROBES = Registry(Probe, "probe", "validation_assets.variants")  # type: ignore[type-abstract]
