"""The source `generate`: planted source tables, put through a prepare function."""

from dataclasses import replace
from typing import Annotated, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import Field, ValidationError, model_validator

from validation_assets.capabilities.truth.generators.base import GENERATORS, Generator, Planted
from validation_assets.capabilities.truth.planted import Truth
from validation_assets.capabilities.truth.prepare_task import PrepareTask
from validation_assets.capabilities.truth.sweep import Sweep
from validation_assets.capabilities.truth.trial.lineage import lineage, windows
from validation_assets.capabilities.truth.trial.trial import (
    DEFAULT_PREPARE,
    TRIAL_CHECKS,
    Assignment,
    Tried,
    try_prepare,
)
from validation_assets.config.user_code import ImportPath
from validation_assets.data.base import Source
from validation_assets.records.dataset import Dataset


class Generated(Source):
    """Synthetic data whose truth is known by construction."""

    key: ClassVar[str] = "generate"

    generate: Annotated[Generator, GENERATORS]
    seed: int = Field(0, ge=0)
    """The generation seed."""
    prepare: ImportPath = DEFAULT_PREPARE
    """The function under test, as `package.module:name`. It takes `(tables, task)`."""
    sweep: Sweep | None = None

    @model_validator(mode="after")
    def _can_be_swept(self) -> Self:
        if self.sweep and self.generate.time:
            raise ValueError("a sweep holds out rows at random, so it cannot test forward in time.")
        for value in self.sweep.values if self.sweep else ():
            try:
                self._at(value)
            except ValidationError as error:
                raise ValueError(f"the sweep's value {value:g}: {error.errors()[0]['msg']}") from None
        return self

    @property
    def group(self) -> str | None:
        return self.generate.group

    @property
    def time(self) -> str | None:
        return self.generate.time

    @property
    def task(self) -> str | None:
        return self.generate.task().kind

    def own_splits(self) -> tuple[str, ...]:
        return tuple(self.sweep.points) if self.sweep else ()

    def own_checks(self) -> tuple[str, ...]:
        return (*TRIAL_CHECKS, *(["sweep_response"] if self.sweep else []))

    def load(self) -> Dataset:
        if self.sweep is None:
            return self._dataset(self.generate, self.seed)
        points = self.sweep.points.values()
        return self.sweep.stacked([self._dataset(self._at(value), self.seed + nth) for value, nth in points])

    def _at(self, value: float) -> Generator:
        return self.generate.varied(self.sweep.vary, value) if self.sweep else self.generate

    def _dataset(self, generator: Generator, seed: int) -> Dataset:
        planted, task = generator.plant(seed), generator.task()
        classes = list(planted.shares)
        roles = {
            "group": self.group,
            "time": self.time,
            "positive": classes[1] if len(classes) == 2 else None,
        }
        # A lookup's key would stand in for its features, and so hide a join that was left out.
        keys = [lookup.key for lookup in task.lookups]
        assignment = Assignment(planted.tables, task, roles, planted.labels, classes, keys)
        tried = try_prepare(self.prepare, assignment)
        facts, at = tried.dataset.facts, tried.positions
        table = tried.dataset.examples[list(facts.features)]
        features = planted.features.take(at).reset_index(drop=True)
        misses = {
            name: {fault: values[at] for fault, values in own.items()}
            for name, own in planted.near_misses.items()
        }
        sources = lineage(table, features)
        truth = Truth(
            drivers=planted.drivers,
            noise=planted.noise,
            shares=dict(planted.shares),
            lineage=sources,
            windows=tuple(windows(table, features, misses, sources)),
        )
        about = {
            "known": {
                "trials": [tried.trial.model_dump(mode="json")],
                "truth": truth.model_dump(mode="json"),
            },
            "stamps": ("Synthetic data",),
            "notes": (f"Generated with seed {seed}, and prepared by {self.prepare}.", *planted.notes),
        }
        tables = _best(planted, tried) | _totals(planted, tried, task)
        return replace(tried.dataset, facts=facts.model_copy(update=about), tables=tables)


def _best(planted: Planted, tried: Tried) -> dict[str, pd.DataFrame]:
    """The table `best`, laid out as `predictions` is."""
    if planted.best is None:
        return {}
    best = planted.best[tried.positions]
    if len(planted.shares) > 2:
        columns = {f"p_{label}": best[:, position] for position, label in enumerate(planted.shares)}
    else:
        columns = {"prediction": best[:, 1] if planted.shares else best}
    return {"best": pd.DataFrame({"row": np.arange(len(best), dtype=np.int32), **columns})}


def _totals(planted: Planted, tried: Tried, task: PrepareTask) -> dict[str, pd.DataFrame]:
    """The table `totals`: the planted ones, and in `table` those of the training table."""
    if planted.totals is None:
        return {}
    examples = tried.dataset.examples
    segments = planted.features[planted.segment].take(tried.positions).astype(object).to_numpy()
    # The table's own segments count where it still spells them, since a bad join can move revenue too.
    if planted.segment in examples and set(examples[planted.segment].dropna()) == set(segments):
        segments = examples[planted.segment].astype(object).to_numpy()
    sums = tried.dataset.rows["y"].groupby([segments, examples[task.cutoff].to_numpy()]).sum()
    cells = pd.MultiIndex.from_frame(planted.totals[["segment", "cutoff"]])
    return {"totals": planted.totals.assign(table=sums.reindex(cells, fill_value=0).to_numpy())}
