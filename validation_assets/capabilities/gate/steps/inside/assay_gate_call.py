"""Calls the split function once for each seed, and writes the ids that it returns."""

from __future__ import annotations

import functools
import importlib
import inspect
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd


def imported(path: str) -> Any:
    module, _, name = path.partition(":")
    return functools.reduce(getattr, name.split("."), importlib.import_module(module))


def where_defined(function: Any) -> tuple[str, str, int] | None:
    function = inspect.unwrap(function)
    while isinstance(function, functools.partial):
        function = inspect.unwrap(function.func)
    # A closure, such as a decorator's wrapper, shares its source with other functions.
    if "<locals>" in getattr(function, "__qualname__", ""):
        return None
    code = getattr(function, "__code__", None) or getattr(type(function).__call__, "__code__", None)
    return (code.co_filename, code.co_name, code.co_firstlineno) if code else None


def ids_of(side: Any, id_column: str) -> list[str]:
    if isinstance(side, pd.DataFrame):
        side = side.get(id_column, side.index)
    if isinstance(side, (str, bytes, dict)):
        raise TypeError(f"a side should be index labels or a frame, but is a {type(side).__name__}")
    labels = side.tolist() if hasattr(side, "tolist") else list(side)
    if labels and all(isinstance(label, bool) for label in labels):
        raise TypeError("a side should be index labels or a frame, but is a mask. Return frame.index[mask]")
    return sorted(map(str, labels)) if isinstance(side, (set, frozenset)) else list(map(str, labels))


def sides_of(result: Any, id_column: str) -> dict[str, list[str]]:
    if not isinstance(result, (tuple, list)) or len(result) != 2:
        what = f"{len(result)} values" if isinstance(result, (tuple, list)) else f"a {type(result).__name__}"
        raise TypeError(f"it should return train and test, but returned {what}")
    return {"train": ids_of(result[0], id_column), "test": ids_of(result[1], id_column)}


def answers(request: dict[str, Any]) -> Iterator[dict[str, Any]]:
    frame = pd.DataFrame(request["columns"])
    for name in request["dates"]:
        frame[name] = pd.to_datetime(frame[name])
    # The column stays and the index has no name, so that code written for either finds the ids.
    frame.index = pd.Index(request["columns"][request["id"]])
    try:
        split, first = imported(request["split"]), None
    except Exception as error:
        problem = f"it cannot be imported: {type(error).__name__}: {error}"
        yield from ({"seed": seed, "problem": problem} for seed in request["seeds"])
        return
    if defined := where_defined(split):
        yield {"defined": defined}
    for seed in request["seeds"]:
        try:
            sides = sides_of(split(frame.copy(), seed=seed), request["id"])
        except Exception as error:
            yield {"seed": seed, "problem": f"{type(error).__name__}: {error}"}
        else:
            first = first or sides
            yield {"seed": seed, **sides}
    if request["preprocess"] and first:

        def preprocess(*sides: pd.DataFrame) -> Any:
            return imported(request["preprocess"])(*sides)  # a failed import is then reported as any error

        measure = imported("assay_gate_preprocessing:measure")
        train, test = (frame.loc[[label for label in ids if label in frame.index]] for ids in first.values())
        yield {"perturbations": measure(preprocess, train, test, request["keys"])}


if __name__ == "__main__":
    _, request_file, answers_file = sys.argv
    del sys.argv[1:]  # the repository's modules may parse the command line when imported
    with Path(answers_file).open("w", encoding="utf-8", buffering=1) as file:
        for answer in answers(json.loads(Path(request_file).read_bytes())):
            file.write(json.dumps(answer) + "\n")
