"""How many more units would settle a doubt."""

import math

from validation_assets.records.estimate import Estimate
from validation_assets.stats.gap import FEWEST_UNITS, Drop

_FOR_POWER = 2.0
"""(2.8 / 1.96)²: the units that settle it four times in five, over those that settle it half the time."""
_MOST_GROWTH_OF_ROWS, _MOST_GROWTH_OF_GROUPS = 5, 4
_ROWS_IN_REACH, _GROUPS_IN_REACH = 5_000, 100
"""Someone may find so many more, or as many as the growth allows. Groups may be weeks. All are judgements."""


def units_to_settle(estimate: Estimate, limit: float, *, of_rows: bool = True) -> int | None:
    """Roughly how many more would decide, if the value stays as measured. None if too many to gather."""
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return None
    arm = estimate.high - estimate.value if estimate.value <= limit else estimate.value - estimate.low
    distance = abs(limit - estimate.value)
    if distance < 1e-12:
        return None
    # With no event seen, the bound is near 3.7 / units, and falls in proportion and not by the root.
    no_events = not estimate.value and arm * estimate.units < 4
    growth = max(1.3 * arm / distance if no_events else _FOR_POWER * (arm / distance) ** 2, 2)
    if isinstance(estimate, Drop) and estimate.scarcest < FEWEST_UNITS:
        # Ten expected would still be too few half of the time.
        growth = max(growth, 1.5 * FEWEST_UNITS / estimate.scarcest if estimate.scarcest else math.inf)
    most_growth, in_reach = (
        (_MOST_GROWTH_OF_ROWS, _ROWS_IN_REACH) if of_rows else (_MOST_GROWTH_OF_GROUPS, _GROUPS_IN_REACH)
    )
    if growth > most_growth and estimate.units * (growth - 1) > in_reach:
        return None
    more = max(math.ceil(estimate.units * (growth - 1)), FEWEST_UNITS - estimate.units)
    return round(more, 2 - len(str(more)))
