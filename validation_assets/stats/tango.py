"""Tango's score interval for the difference of two paired proportions (Statistics in Medicine, 1998)."""

import math

from validation_assets.stats.spread import LEVEL, quantile


def tango_interval(broken: float, fixed: float, rows: float, level: float = LEVEL) -> tuple[float, float]:
    """Bounds on (broken - fixed) / rows. It has width even where the two models never differ."""
    critical_value = quantile(level)
    return -_upper(fixed, broken, rows, critical_value), _upper(broken, fixed, rows, critical_value)


def _upper(broken: float, fixed: float, rows: float, critical_value: float) -> float:
    low, high = (broken - fixed) / rows, 1.0
    for _ in range(45):
        gap = (low + high) / 2
        # The likeliest share of fixed rows, given this gap.
        linear = (2 * rows - broken + fixed) * gap - broken - fixed
        share = (math.sqrt(max(linear**2 + 8 * rows * fixed * gap * (1 - gap), 0)) - linear) / (4 * rows)
        variance = max(rows * (2 * share + gap * (1 - gap)), 0)
        low, high = (
            (gap, high)
            if rows * gap - (broken - fixed) <= critical_value * math.sqrt(variance)
            else (low, gap)
        )
    return high
