"""A reference and a production log, as a case's `data`. Loading reads the reference alone."""

from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import field_validator, model_validator

from validation_assets.backends.saved import Saved
from validation_assets.capabilities.monitor.log import cells
from validation_assets.capabilities.monitor.log.layout import CHALLENGER, MODEL, REFERENCE, LogLayout
from validation_assets.capabilities.monitor.periods import Period
from validation_assets.capabilities.monitor.scoring import LogScorer, load_predictor
from validation_assets.data.features import as_feature
from validation_assets.data.given import given_of
from validation_assets.data.labels import unlabelled
from validation_assets.data.roles import TableSettings
from validation_assets.records import limits
from validation_assets.records.dataset import Array, Dataset, Facts, splits_table
from validation_assets.records.errors import InputError, listed, unknown_name
from validation_assets.records.grouping import spelled
from validation_assets.records.model import UserPath
from validation_assets.records.predictor import Predictor
from validation_assets.tables.batches import parts_of
from validation_assets.tables.read import Reading, ReadOptions, read_source

_A_PREDICTION = "a prediction"
_SCOPE = "The examples and the metrics are those of the reference. Findings and plots are those of the log."


class ProductionLog(TableSettings):
    """A model's log in production, and the labelled reference on which it earned its PASS."""

    key: ClassVar[str] = "production"
    tabular: ClassVar[bool] = False

    reference: UserPath
    """Rows that the model was not trained on, each with its features, its prediction and its label."""
    production: UserPath
    """The log: a file, a folder of files, or the query in a `.sql` file."""
    labels: UserPath | None = None
    """A file, folder or query with the `id` and the `target` of rows whose labels have arrived."""
    time: str
    """The log's column of dates or times. Times with an offset count in UTC."""
    period: Period
    """The span that is judged at a time. A week begins on Monday."""
    prediction: str | None = None
    """The column of logged predictions. For several classes, what their columns begin with, such as `p_`."""
    challenger: str | None = None
    """The same for a model in shadow. The reference need not have it."""
    model: Saved | None = None
    """The model in production: its path, or the settings of a `saved` backend."""
    start: date | None = None
    """Periods that end before this day are left out."""
    as_of: date | None = None
    """The day up to whose period the log should reach. Later periods are left out. The schedule sets it."""
    read: ReadOptions = ReadOptions()

    @field_validator("model", mode="before")
    @classmethod
    def _by_its_path(cls, model: Any) -> Any:
        return {"model": model} if isinstance(model, str | Path) else model

    @model_validator(mode="after")
    def _can_be_judged(self) -> Self:
        if not (self.prediction or self.model):
            raise ValueError('needs the column of the "prediction", or a "model" that scores the log.')
        if self.labels and not self.id:
            raise ValueError('"labels" are joined to the log by its "id", so name that column.')
        named = [name for name in (self.target, self.time, self.prediction, self.challenger, self.id) if name]
        if twice := [name for name in named if named.count(name) > 1]:
            raise ValueError(f'"{twice[0]}" cannot have two roles.')
        if self.start and self.as_of and self.start > self.as_of:
            raise ValueError('"start" lies after "as_of".')
        return self

    @property
    def date_format(self) -> str | None:
        return self.read.date_format

    def own_splits(self) -> tuple[str, ...]:
        return (REFERENCE,)

    def own_backends(self) -> tuple[str, ...]:
        return (MODEL, CHALLENGER) if self.challenger else (MODEL,)

    def load(self) -> Dataset:
        for source in filter(None, (self.production, self.labels)):
            parts_of(source)
        if self.production == self.reference:
            raise InputError("The log is its own reference, and so could never be worse. Give earlier rows.")
        reading, dataset = self._reference()
        facts, examples = dataset.facts, dataset.examples
        predictor = self._predictor(reading, dataset)
        answers = {MODEL: self._answer_columns(self.prediction, facts, list(examples))}
        if self.challenger:
            answers[CHALLENGER] = self._answer_columns(self.challenger, facts, list(examples), answers[MODEL])
        is_logged = bool(answers[MODEL]) and set(answers[MODEL]) <= set(examples)
        if not (is_logged or predictor):
            absent = next(name for name in answers[MODEL] if name not in examples)
            raise InputError(
                f"prediction: {unknown_name(absent, f'a column of {reading.path.name}', examples)}"
            )
        others = [name for name in (predictor.own_columns if predictor else ()) if name not in facts.features]
        layout = LogLayout(
            **self.model_dump(include={"time", "period", "target", "id", "weight"}),
            **facts.model_dump(include={"task", "classes", "group"}),
            group_pattern=self.grouping.pattern if self.grouping else None,
            columns=facts.features
            | {name: as_feature(examples[name], self.date_format)[0] for name in others},
            answers=answers,
            labels_only=self._gives_labels(examples[answers[MODEL][0]], facts, len(answers[MODEL]))
            if is_logged
            else bool(predictor and predictor.labels_only),
            read=self.read,
        )
        if is_logged:
            values = layout.logged_answers(examples, MODEL)
        else:
            assert predictor
            values = LogScorer(predictor, tuple(layout.columns)).answers(examples).reshape(len(examples), -1)
        known = {
            "log": layout.model_dump(mode="json"),
            "is_reference": True,
            "labels_only": [MODEL] if layout.labels_only else [],
            "own_thresholds": {MODEL: predictor.threshold} if predictor else {},
        }
        design = f"A production log, judged by {self.period} against a labelled reference."
        scope = {"Design": design, "Reference": _SCOPE}
        described = {"known": known, "sources": reading.sources, "scope": scope}
        return replace(
            dataset,
            facts=facts.model_copy(update=described),
            tables=_answered(facts, values, reading.path.name),
        )

    def scorer(self, layout: LogLayout) -> LogScorer | None:
        predictor = self._predictor(*self._reference()) if self.model else None
        return LogScorer(predictor, tuple(layout.columns)) if predictor else None

    def _reference(self) -> tuple[Reading, Dataset]:
        roles = self._roles()
        text = {*roles["id"], *roles["group"], *self.categorical} - {self.time}
        prefixes = [name for name in (self.prediction, self.challenger) if name]
        names = [*(name for named in roles.values() for name in named), *prefixes]
        reading = read_source(
            self.reference, self.read, text, untrimmed=[self.target], unused=self.drop, names=names
        )
        table = reading.table
        if self.target not in table:
            raise InputError(
                f"target: {unknown_name(self.target, f'a column of {reading.path.name}', table)}"
            )
        labels = [spelled(label) for label in table[self.target].dropna().unique()[: limits.CLASSES]]
        answers = [name for prefix in prefixes for name in _answers_among(list(table), prefix, labels)]
        own = {
            # An id may repeat here, as it may in the log.
            "id": None,
            "time": self.time if self.time in table else None,
            "drop": tuple(dict.fromkeys(name for name in (*self.drop, *answers, self.id) if name in table)),
        }
        settings = self.model_copy(update=own)
        settings.require_columns(table, reading.path.name)
        dataset = settings.dataset(table)
        why = dict.fromkeys(answers, _A_PREDICTION) | ({self.id: "the row id"} if self.id in table else {})
        facts = dataset.facts.model_copy(update={"left_out": dataset.facts.left_out | why})
        return reading, replace(dataset, facts=facts)

    def _predictor(self, reading: Reading, dataset: Dataset) -> Predictor | None:
        if not self.model:
            return None
        answers = [name for name, why in dataset.facts.left_out.items() if why == _A_PREDICTION]
        given = given_of([reading], [None], (self.target, *self.drop, *answers), self.categorical)
        labelled = np.flatnonzero(~unlabelled(reading.table[self.target]))
        return load_predictor(self.model, dataset.facts, dataset.examples, given.take(labelled))

    def _answer_columns(
        self, name: str | None, facts: Facts, present: list[str], like: tuple[str, ...] = ()
    ) -> tuple[str, ...]:
        """One column, unless there are several classes and no column of that very name holds labels."""
        if name is None:
            return ()
        if facts.task != "multiclass" or name in present or len(like) == 1:
            return (name,)
        joined = "" if name.endswith("_") or f"{name}{facts.classes[0]}" in present else "_"
        return tuple(f"{name}{joined}{label}" for label in facts.classes)

    def _gives_labels(self, column: pd.Series, facts: Facts, columns: int) -> bool:
        if not facts.classes or columns > 1 or column.nunique() > len(facts.classes):
            if facts.task == "multiclass" and columns == 1:
                raise InputError(
                    f'prediction: "{facts.target}" has {len(facts.classes)} classes, so "{column.name}" must '
                    f'hold labels. For probabilities, give a column a class, such as "p_{facts.classes[0]}", '
                    'and name what they begin with: "p_".'
                )
            return False
        return bool(np.isfinite(cells.as_class_positions(column.dropna(), facts.classes, self.read)).all())


def _answers_among(columns: list[str], prefix: str, labels: list[str]) -> list[str]:
    by_class = {f"{prefix}{joined}{label}" for label in labels for joined in ("", "_")}
    return [prefix] if prefix in columns else [name for name in columns if name in by_class]


def _answered(facts: Facts, values: Array, file: str) -> dict[str, pd.DataFrame]:
    if len(gaps := np.flatnonzero(~np.isfinite(values).all(axis=1))):
        raise InputError(
            f"{file}: the prediction is missing or no number in {len(gaps):,} rows ({listed(gaps + 1)}). "
            "A reference needs one in every row."
        )
    rows = np.arange(len(values))
    keys = {"backend": MODEL, "split": REFERENCE, "seed": 0, "row": rows}
    predictions = pd.DataFrame(keys | dict(zip(facts.prediction_columns, values.T, strict=True)))
    return {
        "predictions": predictions.astype({"backend": "category", "split": "category"}),
        "splits": splits_table({REFERENCE: (rows[:0], rows)}),
    }
