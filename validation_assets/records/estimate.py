"""Measured values with their uncertainty."""

import math
from typing import Annotated, Any

from pydantic import BeforeValidator

from validation_assets.records.model import Model


def _finite_or_none(value: Any) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None


Number = Annotated[float | None, BeforeValidator(_finite_or_none)]
"""A finite number or None, so that NaN never reaches a comparison or a JSON file."""


class Estimate(Model):
    """A value and its interval. Where either is undefined it is None, and `reason` says why."""

    value: Number
    low: Number = None
    high: Number = None
    estimand: str = ""
    """What is estimated, in words."""
    method: str = "exact"
    level: float = 0.95
    units: int = 0
    """How many independent rows or groups it rests on."""
    reason: str = ""


class MetricEstimate(Estimate):
    backend: str
    metric: str
