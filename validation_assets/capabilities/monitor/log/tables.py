"""The summaries as evidence tables.

`periods` has a row for every period, `tallies` one for each column of each period with rows, and `looks` one
for each measurement of a gauge. Labels that are too few for a look wait for those of later periods.
`group_sums` is there where the case names protected columns.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from validation_assets.capabilities.monitor.group_sums import KEYS, SUMS
from validation_assets.capabilities.monitor.log.layout import Y
from validation_assets.capabilities.monitor.log.summaries import LogSummaries
from validation_assets.capabilities.monitor.meter import (
    AMPLE_ROWS,
    Gauge,
    Labelled,
    Measurement,
    Meter,
    joined,
    take,
)
from validation_assets.capabilities.monitor.periods import calendar
from validation_assets.capabilities.monitor.profile import Tally

_COUNTS = (
    *("rows", "repeated", "labelled", "unknown_labels", "usable"),
    *("echoed", "challenged", "compared", "mismatched"),
)


def evidence_tables(
    found: LogSummaries, meter: Meter, gauges: Sequence[Gauge], as_of: int | None
) -> dict[str, pd.DataFrame]:
    summaries, baseline = found.by_period, meter.baseline
    days = calendar(
        min(summaries, default=1), (as_of or max(summaries)) if summaries else 0, baseline.layout.period
    )
    no_bins = [0] * baseline.score_profile.bin_count
    empty = dict.fromkeys(_COUNTS, 0) | {
        "model_error": "",
        "content": "",
        "days": [],
        "labelled_bins": no_bins,
    }
    periods = [{"period": day} | (summaries[day]["counts"] if day in summaries else empty) for day in days]
    tallies = [
        {"period": day, "column": name} | tally
        for day, summary in summaries.items()
        for name, tally in summary["tallies"].items()
    ]
    waiting = {
        day: {name: np.array(values) for name, values in summary["waiting"].items()}
        for day, summary in summaries.items()
        if summary["waiting"]
    }
    looks = [
        (*gauge, *look)
        for at, gauge in enumerate(gauges)
        for look in _looks(
            meter, gauge, {day: each["measured"][at] for day, each in summaries.items()}, waiting
        )
    ]
    by_group = [(day, *line) for day, summary in summaries.items() for line in summary["group_sums"]]
    grouped = {"group_sums": pd.DataFrame(by_group, columns=["period", *KEYS, *SUMS])} if by_group else {}
    return grouped | {
        "periods": pd.DataFrame(periods, columns=["period", *empty]),
        "tallies": pd.DataFrame(tallies, columns=["period", "column", *Tally.__annotations__]),
        "looks": pd.DataFrame(
            looks, columns=[*Gauge._fields, "since", "period", "spans", *Measurement._fields]
        ),
    }


def _looks(
    meter: Meter, gauge: Gauge, measured: dict[int, Any], waiting: dict[int, Labelled]
) -> Iterator[tuple[Any, ...]]:
    """Each with its first and last period and their number."""
    pool: dict[int, Labelled] = {}
    pooled = 0
    for day, look in measured.items():
        if look is not None:
            yield day, day, 1, *look
        elif day in waiting and (members := meter.members(gauge, waiting[day])).any():
            pool[day] = take(waiting[day], members)
            pooled += len(pool[day][Y])
            look = (
                meter.look(gauge, joined(list(pool.values()))) if pooled >= meter.rows_needed(gauge) else None
            )
            if look is not None:
                yield min(pool), day, len(pool), *map(float, look)
            if look is not None or pooled >= AMPLE_ROWS:
                pool, pooled = {}, 0
