"""A case's `split` section: which rows train and which test."""

import re
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, field_validator

from validation_assets.data.base import Source
from validation_assets.data.folds import deal_groups, deal_rows, forward_folds, strata_of, units_of
from validation_assets.records import limits
from validation_assets.records.dataset import Array, Dataset, Facts, splits_table
from validation_assets.records.errors import InputError
from validation_assets.records.hashing import stream
from validation_assets.records.model import Model

By = Literal["random", "group", "time", "none", "given"]
_TEST_SIZE = 0.2


class Split(Model):
    by: By | None = None
    """By default `given` for data with its own test rows, else `time` or `group` if declared, else `random`.
    With `none` nothing is held out for training, and every row is a test row."""
    cv: str | None = None
    """`KxR` for K folds repeated R times, or `holdout`. By default 3x2, or 3x1 by time."""
    test_size: float | None = Field(default=None, gt=0, lt=1)
    """The share of rows that a holdout tests on. By default 0.2."""
    purge_gap: int = Field(default=0, ge=0)
    """How many of the last training rows a time split drops, so that their outcomes end before the test."""
    seed: int = 0
    """Moves rows between folds. A model's seed never does."""

    @field_validator("cv")
    @classmethod
    def _canonical(cls, text: str | None) -> str | None:
        if text is None or (text := text.strip().lower()) == "holdout":
            return text
        found = re.fullmatch(r"(\d{1,6})(?:\s*[x×]\s*(\d{1,6}))?", text)
        folds, repeats = (int(found[1]), int(found[2] or 1)) if found else (0, 0)
        if folds < 2 or repeats < 1:
            raise ValueError(
                f'"{text}" is not "holdout" or KxR with at least 2 folds and 1 repeat, such as 5x2.'
            )
        limits.refuse_above(limits.CELLS, folds * repeats, "splits")
        return f"{folds}x{repeats}"

    def resolved(self, source: Source) -> Self:
        """With every default filled in. Raises `ValueError` for settings that contradict or do nothing."""
        declared = [role for role in ("time", "group") if getattr(source, role, None)]
        usual = declared[0] if declared else "random" if source.tabular else "none"
        by = self.by or ("given" if source.own_splits() else usual)
        if source.own_splits() and by != "given":
            raise ValueError(f'the data brings its own test rows, so it cannot be split by "{by}".')
        if by == "given" and not source.own_splits():
            raise ValueError('a "given" split needs data with its own test rows, such as a "test_file".')
        if by in ("time", "group") and by not in declared:
            raise ValueError(
                f'a split by {by} needs a {by} column. Name it with --{by}, or "{by}" under "data".'
            )
        cv = self.cv or ("holdout" if self.test_size else "3x1" if by == "time" else "3x2")
        is_ours = by not in ("none", "given")
        useful = {
            "cv": is_ours,
            "test_size": is_ours,
            "purge_gap": by == "time",
            "seed": by in ("random", "group"),
        }
        if idle := [name for name, applies in useful.items() if getattr(self, name) and not applies]:
            raise ValueError(f'"{idle[0]}" would do nothing in a split by "{by}".')
        if self.test_size and cv != "holdout":
            raise ValueError(
                f'"test_size" would do nothing in {cv} cross-validation. It goes with "holdout".'
            )
        if by == "time" and not cv.endswith(("holdout", "x1")):
            raise ValueError(f"folds by time are the same in every repeat. Use {cv.split('x')[0]}x1.")
        test_size = (self.test_size or _TEST_SIZE) if cv == "holdout" else None
        return self.model_copy(update={"by": by, "cv": cv if is_ours else None, "test_size": test_size})

    def names(self, source: Source) -> tuple[str, ...]:
        """The names that `assign` will give, known without loading the data."""
        split = self.resolved(source)
        return source.own_splits() if split.by == "given" else split._names

    def assign(self, dataset: Dataset) -> pd.DataFrame:
        """The `splits` table. Call it on a resolved split."""
        if self.by == "given":
            return dataset.tables["splits"]
        everything = np.arange(len(dataset.rows))
        if self.by == "none":
            return splits_table({"all": (everything[:0], everything)})
        sides = self._along_time(dataset) if self.by == "time" else self._dealt(dataset)
        if not all(len(train) and len(test) for train, test in sides):
            setting = f"purge_gap {self.purge_gap:,}" if self.purge_gap else f"test_size {self.test_size}"
            raise InputError(f"With {len(everything):,} rows, {setting} leaves one side of a split empty.")
        return splits_table(dict(zip(self._names, sides, strict=True)))

    def describe(self, facts: Facts) -> str:
        """One sentence for the dossier."""
        if self.by in ("none", "given"):
            return (
                "Every example is a test example."
                if self.by == "none"
                else "The data's own training and test rows."
            )
        folds, repeats = self._shape
        scheme = f"{folds}-fold cross-validation" + (f" repeated {repeats} times" if repeats > 1 else "")
        if self.cv == "holdout":
            scheme = f"A holdout of {100 * self._shares[1]:.3g}% of the rows"
        if self.by == "time":
            gap = f", less the last {self.purge_gap:,}" if self.purge_gap else ""
            return (
                f"{scheme}, forward in {facts.time}: each model trains on the rows before its test rows{gap}."
            )
        if self.by == "group":
            return f"{scheme}, with each {facts.group} on one side only."
        return f"{scheme}, {'stratified by ' + facts.target if facts.classes else 'at random'}."

    @property
    def _shape(self) -> tuple[int, int]:
        folds, _, repeats = ("1x1" if self.cv == "holdout" else self.cv or "3x2").partition("x")
        return int(folds), int(repeats)

    @property
    def _names(self) -> tuple[str, ...]:
        if self.by == "none" or self.cv == "holdout":
            return ("all" if self.by == "none" else "holdout",)
        folds, repeats = self._shape
        return tuple(f"r{repeat}f{fold}" for repeat in range(repeats) for fold in range(folds))

    @property
    def _shares(self) -> list[float]:
        if self.cv == "holdout":
            return [1 - (test_size := self.test_size or _TEST_SIZE), test_size]
        parts = self._shape[0] + (self.by == "time")
        return [1 / parts] * parts

    def _along_time(self, dataset: Dataset) -> list[tuple[Array, Array]]:
        times = dataset.rows["time"]
        self._require(times.nunique(), f'different values of "{dataset.facts.time}"')
        return forward_folds(times.to_numpy(), self._shares, self.purge_gap)

    def _dealt(self, dataset: Dataset) -> list[tuple[Array, Array]]:
        strata, shares = strata_of(dataset), self._shares
        units = units_of(dataset.rows["group"]) if self.by == "group" else None
        if units is None:
            self._require(len(strata), "rows")
        else:
            self._require(units.max(initial=-1) + 1, f'groups in "{dataset.facts.group}"')
        sides = []
        for repeat in range(self._shape[1]):
            random = stream(self.seed, "split", repeat)
            parts = (
                deal_rows(strata, shares, random)
                if units is None
                else deal_groups(units, strata, shares, random)
            )
            tested = [1] if self.cv == "holdout" else range(len(shares))
            sides += [(np.flatnonzero(parts != part), np.flatnonzero(parts == part)) for part in tested]
        return sides

    def _require(self, count: int, what: str) -> None:
        if count < (needed := len(self._shares)):
            raise InputError(f"A {self.cv} split needs at least {needed} {what}, but the data has {count}.")
