"""Any fitted model as a `Predictor`."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from validation_assets.backends.base import Specimen
from validation_assets.backends.common.columns import require
from validation_assets.backends.common.deciding import PublishedCut, own_threshold
from validation_assets.backends.common.fitted import no_answers
from validation_assets.backends.foreign import retyping, suspicions
from validation_assets.backends.foreign.adapter import Adapter
from validation_assets.backends.foreign.answers import are_labels, as_decisions, as_scores, decided_classes
from validation_assets.backends.foreign.forms import ColumnForm
from validation_assets.backends.foreign.matching import Offer, match_classes
from validation_assets.records.cell import Device
from validation_assets.records.dataset import Array, Schema
from validation_assets.records.errors import InputError, listed
from validation_assets.records.given import Given, OwnColumns
from validation_assets.records.predictor import Predictor

_ROWS_TO_TELL_LABELS = 200


class PredictorAdapter(Adapter):
    """A model that an Assay run saved, perhaps from a table with other columns or another positive class."""

    takes_given = False

    def __init__(self, predictor: Predictor, offer: Offer) -> None:
        if offer.named is not None:
            raise InputError("A model that Assay saved knows its columns, so `columns` would do nothing.")
        own = getattr(predictor, "schema", offer.schema)
        self.predictor, self.device = predictor, predictor.device
        self.columns = offer.match(list(predictor.own_columns or own.features))
        self.classes, self.classifies = own.classes or None, bool(own.classes)
        self.labels_only = predictor.labels_only
        self.cut = None if predictor.threshold is None else PublishedCut(1, predictor.threshold)

    def score(self, features: pd.DataFrame) -> Any:
        answers = self.predictor.predict(features)
        if self.labels_only:
            chosen = answers.argmax(axis=1) if answers.ndim == 2 else answers.astype(int)
            return np.array(self.classes)[chosen]
        return answers

    def split_points(self) -> dict[str, Array] | None:
        return self.predictor.split_points()


class Wrapped(Predictor):
    """`settle` finds how the model takes its columns. Without it, the first table to be answered does."""

    # Defaults for the models that earlier versions stored.
    forms: Mapping[str, ColumnForm] = {}
    _own_columns: Mapping[str, Literal["given", "typed"]] = {}
    _threshold: float | None = None

    def __init__(
        self, adapter: Adapter, schema: Schema, about: dict[str, Any], classes: Sequence[object] | None = None
    ) -> None:
        self.adapter, self.schema, self.about = adapter, schema, about
        if adapter.classifies not in (None, bool(schema.classes)):
            does = "classifies" if adapter.classifies else "is a regression"
            raise InputError(f'The model {does}, and the task for "{schema.target}" is {schema.task}.')
        if classes is not None and not schema.classes:
            raise InputError("`classes` would do nothing in a regression.")
        if classes is not None and (strangers := [c for c in map(str, classes) if c not in schema.classes]):
            raise InputError(
                f"`classes` lists {listed(strangers)}; the labels are {listed(schema.classes, 12)}."
            )
        own = adapter.classes if classes is None else classes
        self.seen = None if own is None else match_classes(own, schema)
        if adapter.cut and self.seen is not None and schema.task == "binary":
            self._threshold = adapter.cut.for_positive(self.seen)
        self.vet_next_table = True

    def settle(self, specimen: Specimen, trained_on: pd.DataFrame | None = None) -> None:
        """Finds the form in which the model takes these rows, and how it decides."""
        if not len(specimen.typed):
            return
        adapter, names, changes = self.adapter, self.adapter.columns, retyping.Changes()
        if not adapter.takes_given:
            inner = adapter.predictor.own_columns if isinstance(adapter, PredictorAdapter) else {}
            self._own_columns = {name: inner.get(name, "typed") for name in names}
            self._observe(specimen.typed[names])
        elif trained_on is not None:
            self._copy_types(specimen, trained_on)
        else:
            changes = retyping.first_accepted(adapter.score, specimen, names)
            if (changes or not specimen.given.exact) and not adapter.levels:
                changes = retyping.recognised(adapter.score, specimen, names, changes)
            self.adopt(specimen, changes)
        if adapter.takes_given:
            self._look_for_misfeeding(specimen, changes)
        self.vet_next_table = False

    def _look_for_misfeeding(self, specimen: Specimen, changes: retyping.Changes) -> None:
        adapter, signs = self.adapter, {}
        frame = retyping.changed(specimen.given.frame[adapter.columns], changes)
        if specimen.given.from_file:
            signs["unheard_gaps"] = suspicions.unheard_gaps(adapter.score, frame)
        if adapter.order_assumed:
            signs["misplaced_columns"] = suspicions.misplaced_columns(adapter.split_points() or {}, frame)
        self.about = self.about | {sign: names for sign, names in signs.items() if names}

    def adopt(self, specimen: Specimen, changes: retyping.Changes) -> None:
        """The model takes the rows as given, but for `changes`."""
        given = specimen.given.frame[self.adapter.columns]
        frame, forms = retyping.changed(given, changes), {}
        sources: dict[str, Literal["given", "typed"]] = {}
        for name in given:
            sources[name] = changes[name].source if name in changes else "given"
            arrives = [given[name]] if name in changes and sources[name] == "given" else []
            forms[name] = ColumnForm.of(frame[name], specimen.typed[name], *arrives)
        self.forms, self._own_columns, self.vet_next_table = forms, sources, False
        if changes:
            self.about = self.about | {"retyped": {name: change.to for name, change in changes.items()}}
        self._observe(frame)

    def _copy_types(self, specimen: Specimen, trained_on: pd.DataFrame) -> None:
        given, changes, forms = specimen.given, {}, {}
        for name in self.adapter.columns:
            if (label := given.labels.get(name, name)) not in trained_on and (
                label := name
            ) not in trained_on:
                raise InputError(f'The model reads "{name}", and `trained_on` has no such column.')
            trained = trained_on[label]
            if trained.dtype == "category" or trained.dtype != given.frame[name].dtype:
                forms[name] = ColumnForm.like(trained)
                changes[name] = retyping.Retyped(
                    forms[name].conform(specimen.typed[name]), str(trained.dtype)
                )
        self.adopt(specimen, changes)
        self.forms = {**self.forms, **forms}

    def _observe(self, frame: pd.DataFrame) -> None:
        adapter, schema = self.adapter, self.schema
        self._vet_levels(frame)
        if not schema.classes:
            return
        if adapter.labels_only is None:
            parts = frame.head(_ROWS_TO_TELL_LABELS), frame
            adapter.labels_only = all(are_labels(adapter.score(part), schema) for part in parts)
        if adapter.labels_only or (labels := adapter.decide(frame)) is None:
            return
        answers = as_scores(adapter.score(frame), len(frame), self.seen, schema)
        try:
            decided = decided_classes(labels, adapter.classes, self.seen, schema)
        except InputError:  # its `predict` gives something else than labels
            return
        if len(decided) == len(answers) and np.isfinite(answers).all():
            self._threshold, unexplained = own_threshold(answers, decided, self._threshold)
            self.about = self.about | ({"decisions_unexplained": unexplained} if unexplained else {})

    def _vet_levels(self, frame: pd.DataFrame) -> None:
        """Refuses a column none of whose values the model knows, which it would quietly read as blank."""
        for name, levels in self.adapter.levels.items():
            present = frame[name].dropna()
            if len(present) and np.isnan(levels.codes(present)).all():
                raise InputError(
                    f'The model knows none of the values of "{name}" ({listed(present.unique())}). '
                    f"It was trained on {listed(levels.dtype.categories)}."
                )

    def predict(self, features: pd.DataFrame) -> Array:
        require(features, self.adapter.columns)
        if not len(features):
            return no_answers(self.schema)
        if self.vet_next_table:
            plain = features.reset_index(drop=True)
            self.settle(Specimen(plain, Given(plain)))
        columns = {name: form.conform(features[name]) for name, form in self.forms.items()}
        answers = self.adapter.score(pd.DataFrame(columns, copy=False) if columns else features)
        if self.labels_only:
            return as_decisions(answers, len(features), self.adapter.classes, self.seen, self.schema)
        return as_scores(answers, len(features), self.seen, self.schema)

    @property
    def settings(self) -> dict[str, Any]:
        order = {} if self.seen is None else {"classes": [self.schema.classes[at] for at in self.seen]}
        assumed = {"column_order_assumed": True} if self.adapter.order_assumed else {}
        return self.about | {"columns": self.adapter.columns} | order | assumed

    @property
    def own_columns(self) -> OwnColumns:
        return self._own_columns

    @property
    def threshold(self) -> float | None:
        return None if self.labels_only else self._threshold

    @property
    def labels_only(self) -> bool:
        return bool(self.adapter.labels_only and self.schema.classes)

    @property
    def device(self) -> Device:
        return self.adapter.device

    def split_points(self) -> dict[str, Array] | None:
        points = self.adapter.split_points()
        if points is None:
            return None
        numeric = [name for name, kind in self.schema.features.items() if kind == "number"]
        ignored = {name: np.empty(0) for name in numeric if name not in self.adapter.columns}
        return {name: points[name] for name in numeric if name in points} | ignored
