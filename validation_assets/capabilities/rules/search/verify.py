"""Verifies one rule from a set of starting rows: replay, then proof, then search, then shrinking."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from validation_assets.capabilities.rules.search.counterexamples import (
    Replayed,
    described,
    replay,
    response_curve,
)
from validation_assets.capabilities.rules.search.hunt import Hunt
from validation_assets.capabilities.rules.search.populations import search
from validation_assets.capabilities.rules.search.proof import prove
from validation_assets.capabilities.rules.search.region import Region
from validation_assets.capabilities.rules.search.settings import Search
from validation_assets.capabilities.rules.search.shrink import shrink
from validation_assets.capabilities.rules.search.starts import Starts
from validation_assets.records.dataset import Array
from validation_assets.records.hashing import stream

_SHRUNK_AT_ONCE = 8_192


def verify(
    starts: Starts,
    names: pd.DataFrame,
    rule: str,
    settings: Search,
    thresholds: Mapping[str, Array] | None,
    stored: Sequence[pd.DataFrame] = (),
) -> dict[str, pd.DataFrame]:
    """The rule's part of each evidence table. `names` holds each row's `key`, `copy`, `id` and `row`."""
    region = Region(starts, starts.domain.rules[rule])
    # The search takes no hints from the replay, so a seed gives the same search whatever came before.
    replayed = replay(region, rule, stored)
    hunt, rows = Hunt(region), np.flatnonzero(region.can_move)
    clean = prove(hunt, rows, thresholds, settings.cells_to_enumerate(len(rows)), settings.budget)
    # A region with no move known to be feasible would be proved about nothing.
    settled = hunt.found | (clean & hunt.moved)
    search(hunt, rows[~settled[rows]], settings, stream(settings.seed, "search", rule))

    outcomes = _outcomes(hunt, clean, names, replayed.broken)
    examples = _examples(hunt, names).assign(source="search")
    if len(replayed.broken):
        new = replayed.broken[~replayed.broken["key"].isin(examples["key"])].assign(source="replay")
        examples = pd.concat([part for part in (examples, new) if len(part)], ignore_index=True)
    refusals = {name: count for name, count in hunt.refusals.items() if count}
    tables = {
        "rule_rows": outcomes,
        "rule_counterexamples": examples,
        "rule_refusals": pd.DataFrame(
            {"constraint": pd.Series(list(refusals), dtype=object), "points": list(refusals.values())}
        ),
        "rule_replays": pd.DataFrame([_replay_counts(replayed, names)]),
    }
    if len(examples):
        tables["rule_curves"] = response_curve(starts, region, examples.loc[examples["deviation"].idxmax()])
    return {name: table.assign(rule=rule) for name, table in tables.items()}


def _replay_counts(replayed: Replayed, names: pd.DataFrame) -> dict[str, int]:
    """`other_rows` still have a counterexample, but were not drawn or have left the table."""
    other_rows = len(set(replayed.broken.get("key", ())) - set(names["key"]))
    return {
        "stored": replayed.stored,
        "tried": replayed.tried,
        "broken": len(replayed.broken),
        "other_rows": other_rows,
    }


def _outcomes(hunt: Hunt, clean: Array, names: pd.DataFrame, broken: pd.DataFrame) -> pd.DataFrame:
    outcomes = {
        "violated": hunt.found,
        "cannot_move": ~hunt.region.can_move,
        "unanswered": hunt.counts["unanswered"] > 0,
        "no_feasible_point": ~hunt.moved,
        "proved": clean,
    }
    outcome = np.select(list(outcomes.values()), list(outcomes), "unproved").astype(object)
    table = names[["key", "row"]].assign(
        outcome=outcome, deviation=hunt.deviation, replayed=False, **hunt.counts
    )
    if not len(broken):
        return table
    worst = broken.groupby("key")["deviation"].max()
    only = table["key"].isin(worst.index) & (table["outcome"] != "violated")
    table.loc[only, "deviation"] = table.loc[only, "key"].map(worst)
    table.loc[only, ["outcome", "replayed"]] = "violated", True
    return table


def _examples(hunt: Hunt, names: pd.DataFrame) -> pd.DataFrame:
    """Two for each row: the `worst` point found, and that point shrunk to the `smallest` change."""
    region, rows = hunt.region, np.flatnonzero(hunt.found)
    smallest = [
        shrink(region, part, hunt.worst[part], hunt.deviation[part])
        for part in np.array_split(rows, len(rows) // _SHRUNK_AT_ONCE + 1)
    ]
    both = np.concatenate([rows, rows])
    table = described(region, both, np.concatenate([*smallest, hunt.worst[rows]]))
    own = {name: names[name].to_numpy()[both] for name in ("key", "copy", "id")}
    return table.assign(kind=np.repeat(["smallest", "worst"], len(rows)).astype(object), **own)
