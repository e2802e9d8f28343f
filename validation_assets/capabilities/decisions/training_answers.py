"""Answers to the training rows, from models that were not fitted on them."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from validation_assets.backends.base import BACKENDS, Backend, Specimen, Training
from validation_assets.records.dataset import Array, Schema, weighted_rows
from validation_assets.records.evidence import Evidence
from validation_assets.records.hashing import stream
from validation_assets.records.predictor import Predictor
from validation_assets.records.probe import Probe, Subject

TABLE = "training_answers"
_INNER_FOLDS = 3


class TrainingAnswers(Probe):
    """Writes `training_answers`: a `prediction` for each training `row`, from which a threshold is chosen.

    A learner answers by cross-validation within the training rows, with groups whole and time in order.
    """

    probe: str = TABLE
    backends: SkipJsonSchema[tuple[Annotated[Backend, BACKENDS], ...]] = Field((), exclude=True)
    """The case's. The fit's fingerprint covers the one that is asked."""

    every_cell = True

    def run(self, subject: Subject) -> dict[str, pd.DataFrame]:
        backend = next(backend for backend in self.backends if backend.name == subject.backend)
        rows = weighted_rows(subject.dataset.rows, subject.train)[0]
        fitted = subject.load_predictor()
        parts = (
            (
                (_refitted(backend, fitted, subject, rows[seen]), rows[held])
                for seen, held in _inner(subject, rows)
            )
            if backend.learns
            else [(fitted, rows)]
        )
        tables = [
            pd.DataFrame(
                {
                    "row": asked,
                    "prediction": np.asarray(
                        model.predict(subject.dataset.features(asked, model.own_columns))
                    ),
                }
            )
            for model, asked in parts
        ]
        return {TABLE: pd.concat(tables, ignore_index=True)}


def answers_to_training_rows(evidence: Evidence, backend: str, split: str, seed: int) -> tuple[Array, Array]:
    """The rows and their predictions. Both are empty where the probe did not finish."""
    if TABLE not in evidence.tables:
        return np.empty(0, np.intp), np.empty(0)
    table = evidence.tables[TABLE]
    own = table[(table["backend"] == backend) & (table["split"] == split) & (table["seed"] == seed)]
    return own["row"].to_numpy(), own["prediction"].to_numpy(np.float64)


def _inner(subject: Subject, rows: Array) -> Iterator[tuple[Array, Array]]:
    """Masks of the rows to fit on and to answer."""
    keys = subject.dataset.rows.take(rows)
    if "time" in keys and keys["time"].max() <= subject.dataset.rows["time"].take(subject.test).min():
        late = (keys["time"].rank(method="min", pct=True) > 1 - 1 / _INNER_FOLDS).to_numpy()
        yield ~late, late
        return
    random = stream(0, "inner folds", subject.split)
    if "group" in keys:
        groups = pd.factorize(keys["group"], use_na_sentinel=False)[0]
        turns = random.permutation(groups.max() + 1)[groups]
    else:  # dealt out class by class
        turns = np.argsort(np.lexsort((random.random(len(rows)), subject.dataset.facts.encode(keys["y"]))))
    for fold in np.unique(turns % _INNER_FOLDS):
        yield turns % _INNER_FOLDS != fold, turns % _INNER_FOLDS == fold


def _refitted(backend: Backend, fitted: Predictor, subject: Subject, rows: Array) -> Predictor:
    dataset = subject.dataset
    schema = Schema.model_validate(dataset.facts.model_dump(include=set(Schema.model_fields)))
    specimen = None
    if backend.takes_given and dataset.given:
        typed = dataset.examples[list(dataset.given.frame)].take(rows).reset_index(drop=True)
        specimen = Specimen(typed, dataset.given.take(rows))
    training = Training(
        schema=schema,
        features=dataset.features(rows),
        y=schema.encode(dataset.rows["y"].take(rows)),
        seed=subject.seed,
        threads=subject.threads,
        device=fitted.device,
        journal=subject.journal,
        weights=weighted_rows(dataset.rows, rows)[1],
        specimen=specimen,
    )
    return backend.fit(training)
