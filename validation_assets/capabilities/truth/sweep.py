"""One condition varied over generation seeds: many small datasets as one, each with its own split."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import AfterValidator, Field, FiniteFloat

from validation_assets.capabilities.truth.planted import Condition, SweepPoints
from validation_assets.data.split import Split
from validation_assets.records.dataset import Dataset, partitions_of, splits_table
from validation_assets.records.model import Model


def _distinct(values: tuple[float, ...]) -> tuple[float, ...]:
    if len({f"{value:.10g}" for value in values}) < len(values):
        raise ValueError("lists a value twice.")
    return tuple(sorted(values))


class Sweep(Model):
    vary: Condition
    values: Annotated[tuple[FiniteFloat, ...], Field(min_length=2, max_length=50), AfterValidator(_distinct)]
    seeds: int = Field(3, ge=1, le=100)
    """Datasets generated at each value."""
    test_size: float = Field(0.5, ge=0.1, le=0.9)
    """The share of each dataset that is held out."""

    @property
    def points(self) -> dict[str, tuple[float, int]]:
        """Each split's value and the offset of its generation seed."""
        return {
            f"{self.vary}-{value:.10g}-g{seed}": (value, seed)
            for value in self.values
            for seed in range(self.seeds)
        }

    def stacked(self, datasets: Sequence[Dataset]) -> Dataset:
        """One dataset for each of `points`. A column that a point lacks is empty in its rows."""
        starts = np.cumsum([0, *(len(dataset.rows) for dataset in datasets)])
        partitions, rows, best = {}, [], []
        for name, start, dataset in zip(self.points, starts, datasets, strict=False):
            split = Split(
                by="group" if dataset.facts.group else "random", cv="holdout", test_size=self.test_size
            )
            train, test = partitions_of(split.assign(dataset))["holdout"]
            partitions[name] = train + start, test + start
            own = {key: f"{name}/" + dataset.rows[key] for key in ("id", "group") if key in dataset.rows}
            rows.append(dataset.rows.assign(**own))
            if "best" in dataset.tables:
                best.append(dataset.tables["best"].assign(row=dataset.tables["best"]["row"] + start))
        widest = max(datasets, key=lambda each: (len(each.facts.classes), len(each.facts.features))).facts
        features = {name: kind for dataset in datasets for name, kind in dataset.facts.features.items()}
        examples = pd.concat([dataset.examples for dataset in datasets], ignore_index=True)
        examples = examples.astype({name: "category" for name in features if features[name] == "category"})
        every = pd.concat(rows, ignore_index=True)
        classes = tuple(
            dict.fromkeys([*widest.classes, *(c for each in datasets for c in each.facts.classes)])
        )
        if classes:
            examples[widest.target] = every["y"] = pd.Categorical(every["y"], classes)
        points = SweepPoints(condition=self.vary, values={name: at[0] for name, at in self.points.items()})
        known = widest.known | {
            "trials": [trial for dataset in datasets for trial in dataset.facts.known["trials"]],
            "sweep": points.model_dump(mode="json"),
        }
        note = (
            f"A sweep of {self.vary} over {len(self.values)} values, with {self.seeds} generated datasets at "
            "each. Every dataset is one split, so the overall metrics average over the whole sweep."
        )
        shown = next(name for name, each in zip(self.points, datasets, strict=True) if each.facts is widest)
        notes = (note, *(f"In {shown}, for one: {each}" for each in widest.notes))
        changes = {"features": features, "classes": classes, "known": known, "notes": notes}
        tables = {"splits": splits_table(partitions)} | (
            {"best": pd.concat(best, ignore_index=True)} if best else {}
        )
        return Dataset(widest.model_copy(update=changes), examples, every, tables)
