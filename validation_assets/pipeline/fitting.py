"""What a worker does for one fit. All that this module imports enters the fingerprint of every cell."""

import time
from dataclasses import dataclass, replace
from pathlib import Path

import cloudpickle
import numpy as np
import pandas as pd

from validation_assets.backends.base import Backend, Specimen, Training
from validation_assets.pipeline import cost
from validation_assets.records.cell import Cell
from validation_assets.records.dataset import Array, Dataset, Schema, partitions_of, weighted_rows
from validation_assets.records.finding import plain
from validation_assets.records.given import Given
from validation_assets.records.metered import MeteredPredictor
from validation_assets.records.predictor import Predictor
from validation_assets.store.entry import Entry, dataset_of
from validation_assets.store.tables import read_rows, write_table
from validation_assets.workers.job import Workplace

MODEL_FILE = "model.pkl"


@dataclass(frozen=True)
class Fit:
    backend: Backend
    without: tuple[str, ...] = ()
    """Features to leave out."""

    def __call__(self, cell: Cell, place: Workplace) -> Cell:
        training, test_rows, test = self._load(cell, place)
        dataset = dataset_of(place.inputs[0], with_given=True) if self.backend.takes_given else None
        if dataset:
            training = replace(
                training, specimen=self._specimen(dataset, rows_of(place.inputs[1], cell.split)[0])
            )
        with cost.FitMeter() as meter:
            predictor = self.backend.fit(training)
        if dataset:
            test = dataset.features(test_rows, predictor.own_columns)
        started = time.perf_counter()
        asked = predictor.ask(test) if isinstance(predictor, MeteredPredictor) else None
        answers = asked.values if asked else predictor.predict(test)
        seconds_per_row = (time.perf_counter() - started) / max(len(test), 1)

        if isinstance(answers, pd.DataFrame) and training.schema.task == "generation":
            write_table(answers.assign(row=test_rows), place.folder / "outputs.parquet")
            calls = answers
        else:
            table = _predictions(np.asarray(answers, dtype=np.float64), training.schema, test_rows)
            write_table(table, place.folder / "predictions.parquet")
            calls = asked.calls if asked else None
        if asked:
            write_table(asked.calls.assign(row=test_rows), place.folder / "calls.parquet")
            write_table(asked.prompt, place.folder / "prompts.parquet")
        if calls is not None and "seconds" in calls and calls["seconds"].notna().any():
            spent = cost.of_calls(
                cell.cost, calls.loc[calls["status"] != "error", "seconds"], seconds_per_row
            )
        else:
            single_rows = cost.time_single_rows(predictor, test) if calls is None else None
            spent = meter.cost(cell.cost, seconds_per_row, single_rows)
        with (place.folder / MODEL_FILE).open("wb") as file:
            cloudpickle.dump(predictor, file)

        device = {"effective": predictor.device, "peak_allocated_bytes": cost.peak_gpu_allocation()}
        measured = {
            "settings": plain(self._weighting(training) | predictor.settings),
            "threshold": predictor.threshold,
            "labels_only": (asked or predictor).labels_only,
            "device": cell.device.model_copy(update=device),
            "cost": spent,
        }
        return cell.model_copy(update=measured)

    def _specimen(self, dataset: Dataset, train: Array) -> Specimen:
        given = dataset.given or Given.of_typed(dataset.examples[list(dataset.facts.features)])
        given = given.without(self.without)
        typed = dataset.examples[list(given.frame)]
        if not self.backend.learns:
            return Specimen(typed, given)
        return Specimen(typed.take(train).reset_index(drop=True), given.take(train))

    def _weighting(self, training: Training) -> dict[str, bool]:
        if training.weights is None or not self.backend.learns:
            return {}
        return {"fitted_with_weights": self.backend.takes_weights}

    def _load(self, cell: Cell, place: Workplace) -> tuple[Training, Array, pd.DataFrame]:
        data, split = place.inputs
        facts = {key: data.record["facts"][key] for key in Schema.model_fields}
        features = {name: kind for name, kind in facts["features"].items() if name not in self.without}
        schema = Schema.model_validate(facts | {"features": features})
        train, test = rows_of(split, cell.split)
        needed = ["y", "weight"] if data.record["facts"].get("weight") else ["y"]
        rows = pd.read_parquet(data.path / "rows.parquet", columns=needed, use_threads=False)
        labels, (train, weights) = rows["y"], weighted_rows(rows, train)
        trained, tested = read_rows(data.path / "examples.parquet", list(features), (train, test))
        training = Training(
            schema=schema,
            features=trained,
            y=schema.encode(labels.take(train)),
            seed=cell.seed,
            threads=place.threads,
            device=cell.device.resolved,
            journal=place.journal,
            weights=weights,
            case_features=tuple(facts["features"]) if self.without else (),
        )
        return training, test, tested


def rows_of(split: Entry, name: str) -> tuple[Array, Array]:
    table = pd.read_parquet(split.path / "splits.parquet", filters=[("split", "==", name)], use_threads=False)
    return partitions_of(table)[name]


def load_predictor(path: Path) -> Predictor:
    with path.open("rb") as file:
        predictor: Predictor = cloudpickle.load(file)
    return predictor


def _predictions(values: Array, schema: Schema, rows: Array) -> pd.DataFrame:
    """Refuses answers that would otherwise be scored as if they were sound."""
    shape = (len(rows), len(schema.classes)) if schema.task == "multiclass" else (len(rows),)
    if values.shape != shape:
        raise ValueError(f"The model gave predictions of shape {values.shape}; {shape} was needed.")
    if not np.isfinite(values).all():
        raise ValueError(f"{(~np.isfinite(values)).sum():,} of the model's predictions are NaN or infinite.")
    if schema.classes and values.size and (values.min() < -1e-6 or values.max() > 1 + 1e-6):
        raise ValueError(f"The model gave probabilities from {values.min():g} to {values.max():g}.")
    return pd.DataFrame(values, columns=schema.prediction_columns).assign(row=rows)
