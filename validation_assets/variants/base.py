"""The probes that a check may ask for by name."""

from validation_assets.records.probe import Probe
from validation_assets.records.registry import Registry

PROBES = Registry(
    Probe,  # type: ignore[type-abstract]
    "probe",
    group="validation_assets.variants",
    packages=["variants", "capabilities"],
)
