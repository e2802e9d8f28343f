"""What earlier runs of a case hand to this one: counterexamples to replay, and counts to add up."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from validation_assets.records.hashing import table_hash
from validation_assets.records.history import EarlierRun, Probed

COUNTED = ("rule_runs", "rule_starts", "rule_rows")
_MOST_REPLAYED = 200_000


@dataclass(frozen=True)
class Memory:
    model: Probed = field(default_factory=lambda: Probed("", "", ""))
    search: str = ""
    """Names this search of this model. An earlier run with the same name is this run, and adds nothing."""
    stored: Sequence[pd.DataFrame] = ()
    """Counterexamples, a table a run, newest first."""
    counted: Mapping[str, Sequence[pd.DataFrame]] = field(default_factory=dict)
    """The `COUNTED` tables of the runs that share a total with this one."""

    def identity(self) -> object:
        tables = [*self.stored, *(table for parts in self.counted.values() for table in parts)]
        return self.model.version, self.search, [table_hash(table) for table in tables]


def remember(
    runs: Sequence[EarlierRun], model: Probed, search: str, signatures: set[str], *, replay: bool
) -> Memory:
    searches = [(run, own) for run in runs if "rule_runs" in run.tables for own in _searches(run, model)]
    others = {own["search"]: (run, own) for run, own in reversed(searches) if own["search"] != search}
    stored = [_own(run, "rule_counterexamples", own) for run, own in others.values() if replay]
    stored = [table[table["source"] == "search"].drop(columns="run") for table in stored]
    stored = [table for at, table in enumerate(stored) if sum(map(len, stored[:at])) < _MOST_REPLAYED]

    in_total: dict[str, tuple[EarlierRun, pd.Series]] = {}
    for run, own in reversed(searches):
        if own["version_key"] == model.version:
            # Going back in time, rules may only vanish. One that appears was since removed or edited.
            if not signatures >= (signatures := set(json.loads(own["signatures"]))):
                break
            if own["search"] != search:
                in_total.pop(own["search"], None)
                in_total[own["search"]] = run, own
    counted = {name: [_own(run, name, own) for run, own in reversed(in_total.values())] for name in COUNTED}
    return Memory(model, search, [table for table in stored if len(table)], counted)


def _searches(run: EarlierRun, model: Probed) -> list[pd.Series]:
    """Those of the same backend or, where the run had none of that name, of all its backends."""
    table = run.tables["rule_runs"]
    table = table[table["run"] == ""]
    namesakes = table[table["backend"] == model.backend]
    return [own for _, own in (namesakes if len(namesakes) else table).iterrows()]


def _own(run: EarlierRun, name: str, search: pd.Series) -> pd.DataFrame:
    """One backend's part of a table, without what that run had itself recalled."""
    table = run.tables[name]
    table = table[(table["backend"] == search["backend"]) & (table["run"] == "")]
    return table.drop(columns=["backend", "split", "seed"]).assign(run=run.run_id).reset_index(drop=True)
