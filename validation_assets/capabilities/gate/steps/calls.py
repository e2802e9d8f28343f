"""Steps 2 and 5: calls the repository's split and preprocessing functions in its own interpreter."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from validation_assets.capabilities.gate.observations import Perturbation, SplitCall
from validation_assets.capabilities.gate.repository import RepositorySplit
from validation_assets.capabilities.gate.steps.definition import Definition
from validation_assets.capabilities.gate.steps.scratch import Scratch
from validation_assets.records.dataset import Dataset, splits_table
from validation_assets.records.errors import listed


@dataclass(frozen=True)
class FunctionCalls:
    calls: list[SplitCall]
    splits: pd.DataFrame
    perturbations: list[Perturbation]
    definition: Definition | None
    """Where the split function turned out to be written, if that is in the repository."""


def call_functions(
    scratch: Scratch, source: RepositorySplit, dataset: Dataset, preprocess: str | None
) -> FunctionCalls:
    request, answers = scratch.home / "request.json", scratch.home / "answers.jsonl"
    settings = {
        "split": source.split_function,
        "preprocess": preprocess,
        "seeds": source.seeds,
        "id": source.id,
        "keys": [source.id, dataset.facts.group, source.time],
        "columns": _columns(dataset.examples.assign(**{source.id: dataset.rows["id"]})),
        "dates": [name for name, kind in dataset.examples.dtypes.items() if kind.kind == "M"],
    }
    request.write_text(json.dumps(settings, default=str), encoding="utf-8")
    ending = scratch.run(["-m", "assay_gate_call", str(request), str(answers)])
    records = read_records(answers)
    by_seed = {record["seed"]: record for record in records if "seed" in record}
    ids, calls, partitions = pd.Index(dataset.rows["id"]), [], {}
    for seed, name in zip(source.seeds, source.own_splits(), strict=True):
        answer = by_seed.get(seed, {"problem": ending.told})
        if "problem" in answer:
            calls.append(SplitCall(seed=seed, problem=scratch.portable(answer["problem"])))
            continue
        partitions[name] = train, test = ids.get_indexer(answer["train"]), ids.get_indexer(answer["test"])
        named = [*answer["train"], *answer["test"]]
        unknown = listed(named[at] for at in np.flatnonzero(np.concatenate([train, test]) < 0))
        calls.append(
            SplitCall(seed=seed, train=len(train), test=len(test), unknown_ids=scratch.portable(unknown))
        )
    tried = next((record["perturbations"] for record in records if "perturbations" in record), None)
    if tried is None:
        tried = [("nothing changes", "raised", ending.told)] if preprocess and partitions else []
    perturbations = [
        Perturbation(change=change, outcome=outcome, detail=scratch.portable(detail))
        for change, outcome, detail in tried
    ]
    return FunctionCalls(calls, splits_table(partitions), perturbations, _definition(scratch, records))


def read_records(path: Path) -> list[dict[str, Any]]:
    """The whole lines of a JSON Lines file, whose writer may have been stopped in the middle of one."""
    return [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]] if path.exists() else []


def _columns(frame: pd.DataFrame) -> dict[str, list[Any]]:
    """As plain values, since the other interpreter may have another pandas and no Parquet reader."""
    return {
        str(name): [
            np.nan if gap else value for value, gap in zip(column.tolist(), column.isna(), strict=True)
        ]
        for name, column in frame.items()
    }


def _definition(scratch: Scratch, records: list[dict[str, Any]]) -> Definition | None:
    for file, name, line in (record["defined"] for record in records if "defined" in record):
        path = (scratch.folder / file).resolve()
        if path.is_relative_to(scratch.folder) and path.is_file() and name.isidentifier():
            return Definition(path.relative_to(scratch.folder), name, line)
    return None
