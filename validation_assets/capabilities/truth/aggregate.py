"""Events in a window around each row's cutoff, aggregated in DuckDB.

`rows` has `entity` and `cutoff`; `events` has `entity` and `moment`. Users' columns enter the queries by
position, never by name: SQL would take `Amount` and `amount` for one column, however they were quoted.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd


def history(
    rows: pd.DataFrame, events: pd.DataFrame, measures: pd.DataFrame, windows: Sequence[int]
) -> pd.DataFrame:
    """Aggregates of the events before each cutoff. An empty window has count and sum 0, and no mean."""
    events = events.assign(**{f"m{at}": _plain(column) for at, (_, column) in enumerate(measures.items())})
    terms = []
    for days in dict.fromkeys(windows):
        inside = f"FILTER (moment >= cutoff - INTERVAL {days:d} DAY)"
        terms.append((f"count_{days}d", f"count(moment) {inside}"))
        for at, (name, column) in enumerate(measures.items()):
            if column.dtype.kind in "biuf":
                terms.append((f"{name}_sum_{days}d", f"coalesce(fsum(m{at}) {inside}, 0)"))
                terms.append((f"{name}_mean_{days}d", f"avg(m{at}) {inside}"))
            else:
                terms.append((f"{name}_distinct_{days}d", f"count(DISTINCT m{at}) {inside}"))
    terms.append(("days_since_last", "min(epoch(cutoff) - epoch(moment)) / 86400"))
    return _by_row(rows, events, "moment < cutoff", terms)


def outcome(rows: pd.DataFrame, events: pd.DataFrame, amounts: pd.Series | None, days: int) -> pd.Series:
    """The number of events from the cutoff until `days` later, or the sum of their `amounts`."""
    if amounts is not None:
        events = events.assign(amount=_plain(amounts))
    total = "count(moment)" if amounts is None else "coalesce(fsum(amount), 0)"
    inside = f"moment >= cutoff AND moment < cutoff + INTERVAL {days:d} DAY"
    return _by_row(rows, events, inside, [("total", total)])["total"]


def _plain(column: pd.Series) -> np.ndarray:
    if column.dtype.kind in "biuf":
        return np.asarray(column.to_numpy(np.float64, na_value=np.nan))
    codes = pd.factorize(column)[0]
    return np.where(codes < 0, np.nan, codes)


def _by_row(
    rows: pd.DataFrame, events: pd.DataFrame, condition: str, terms: Sequence[tuple[str, str]]
) -> pd.DataFrame:
    import duckdb

    # One thread adds floats in one order, so the same tables always give the same bytes.
    with duckdb.connect(config={"threads": 1}) as database:
        database.register("spine", rows.assign(place=np.arange(len(rows))))
        database.register("events", events)
        found = database.execute(
            f"SELECT {', '.join(term for _, term in terms)} FROM spine "
            f"LEFT JOIN events ON spine.entity = events.entity AND {condition} GROUP BY place ORDER BY place"
        ).df()
    return found.set_axis([name for name, _ in terms], axis=1)
