"""Evidence built by hand, for tests of statistics and of the swap."""

import numpy as np
import pandas as pd
from scipy.special import expit

from validation_assets.records.cell import Cell
from validation_assets.records.dataset import Facts, splits_table
from validation_assets.records.evidence import Evidence


def binary(rows, seed=0, shift=0.0):
    """Labels, and the logit that they were drawn from."""
    rng = np.random.default_rng(seed)
    logit = 1.5 * rng.normal(size=rows) + shift
    return (rng.random(rows) < expit(logit)).astype(int), logit


def noisy(logit, noise, seed=1):
    return expit(logit + noise * np.random.default_rng(seed).normal(size=len(logit)))


def partitions(rows, folds, repeats=1):
    made = {}
    for repeat in range(repeats):
        fold_of = np.random.default_rng(repeat).permutation(rows) % folds
        for fold in range(folds):
            made[f"r{repeat}f{fold}"] = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
    return made


def evidence_of(y, predictions, *, task="binary", groups=None, examples=None, splits=None, **fields):
    """Each backend answers each split's test rows from one array; a NaN is a row left unanswered."""
    classes = tuple("abcdef"[: max(2, int(max(y)) + 1)]) if task in ("binary", "multiclass") else ()
    examples = pd.DataFrame(examples, index=range(len(y)))
    kinds = {name: "number" if column.dtype.kind in "fi" else "category" for name, column in examples.items()}
    facts = Facts(
        target="y", task=task, classes=classes, features=kinds, group=None if groups is None else "unit"
    )
    rows = pd.DataFrame({"id": [f"row{n}" for n in range(len(y))]})
    rows["y"] = pd.Categorical.from_codes(y, classes) if classes else y
    if groups is not None:
        rows["group"] = np.asarray(groups).astype(str)
    fields.setdefault("fixed_backends", frozenset() if splits else frozenset(predictions))
    splits = splits or {"all": (np.arange(0), np.arange(len(y)))}
    answers = [
        pd.DataFrame(values[test], columns=facts.prediction_columns)
        .assign(backend=name, split=split, seed=0, row=test)
        .dropna()
        for name, values in predictions.items()
        for split, (_, test) in splits.items()
    ]
    fields.setdefault(
        "cells",
        [Cell(backend=name, split=split, seed=0, outcome="ok") for name in predictions for split in splits],
    )
    tables = {"examples": examples, "rows": rows, "splits": splits_table(splits)}
    tables |= {"predictions": pd.concat(answers, ignore_index=True)} | fields.pop("tables", {})
    return Evidence(facts, tables, **fields)
