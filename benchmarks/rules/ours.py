"""Assay's side of each measurement: the probe that a worker runs, without the pipeline around it."""

import time
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.rules import planted
from validation_assets.backends.saved import as_predictor
from validation_assets.capabilities.rules.probe import RuleSearch
from validation_assets.data.table import TableFile


def searched(model: Any, rows: pd.DataFrame, moved: list[str], **search: Any) -> pd.DataFrame:
    """The outcome for each starting row."""
    dataset = TableFile(file="unread.csv", target="y", task="regression", keep=planted.COLUMNS).dataset(
        rows.assign(y=0.0)
    )
    search = {"pop_size": planted.POP_SIZE, "max_iters": planted.MAX_ITERS} | search
    probe = RuleSearch.model_validate({"domain": planted.domain(moved), "search": search})
    return probe.tables(dataset, as_predictor(model, dataset.facts), "model")["rule_rows"]


def pit_found(rows: int, seed: int, **search: Any) -> float:
    model, table = planted.Pitted(), planted.numbered_rows(rows, seed)
    outcomes = searched(model, table, ["a", "b"], seed=seed, **search)
    return float((outcomes["outcome"] == "violated")[planted.can_reach_pit(table.to_numpy())].mean())


def share_of_raw_rate(rows: int, **search: Any) -> float:
    """Only the search's own evaluations count, against all the time that the probe takes."""
    model = planted.Pitted(depth=0)
    started = time.process_time()
    outcomes = searched(model, planted.numbered_rows(rows), ["a", "b"], **search)
    return float(outcomes["evaluations"].sum() / (time.process_time() - started) / model.raw_rate())


def peak_mib(rows: int) -> tuple[float, float]:
    """Before and after a search, in a process that has done nothing else. Linux only."""

    def peak() -> float:
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024

    model, before = planted.Pitted(), peak()
    searched(model, planted.numbered_rows(rows), ["a", "b"])
    return before, peak()
