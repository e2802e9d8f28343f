"""Fits the user's own estimator on the user's own frame and labels."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from validation_assets.backends.base import Specimen, Training
from validation_assets.backends.common.portable import Portable
from validation_assets.backends.foreign.matching import Offer, sorted_labels
from validation_assets.backends.foreign.retyping import changed, plausible_changes
from validation_assets.backends.foreign.scikit import ScikitAdapter
from validation_assets.backends.foreign.wrapped import Wrapped
from validation_assets.records.dataset import Array
from validation_assets.records.errors import UnsupportedError

Fitter = Callable[[Any, Array], Any]
"""Returns a fresh estimator, fitted on the features and the labels."""


def fit_as_given(estimator: Any, fit: Fitter, training: Training, about: dict[str, Any]) -> Wrapped:
    """Raises the estimator's first error, if it takes the frame in none of the usual types."""
    specimen, schema, errors = training.as_given, training.schema, []
    named = set(_columns_named(estimator))
    offer = Offer(schema, specimen.given)
    names = [name for name in offer.names if name in schema.features or offer.label(name) in named]
    labels = [offer.label(name) for name in names]
    for changes, (y, classes) in product(plausible_changes(specimen, names), _labellings(training)):
        try:
            model = fit(changed(specimen.given.frame[names], changes).set_axis(labels, axis=1), y)
        except (MemoryError, UnsupportedError):
            raise
        except Exception as error:
            errors.append(error)
            continue
        adapter = ScikitAdapter(Portable(model), Offer(schema, specimen.given, names), fitted_here=True)
        wrapped = Wrapped(adapter, schema, about, classes)
        wrapped.adopt(specimen, changes)
        return wrapped
    raise errors[0]


def prepares_its_input(estimator: Any) -> bool:
    """It is or holds a pipeline, or names its categories."""
    parts = {"": estimator} | _params(estimator)
    return any(
        hasattr(part, "steps") or (key.endswith("cat_features") and part) for key, part in parts.items()
    )


def is_ready_for(estimator: Any, specimen: Specimen, features: list[str]) -> bool:
    """Whether a bare estimator can be tried on the frame. A gap may be in the test rows alone."""
    given = specimen.given
    if any(name in given.categorical and given.frame[name].dtype != "category" for name in features):
        return False
    if not set(given.gapped) & set(features):
        return True
    try:
        return bool(estimator.__sklearn_tags__().input_tags.allow_nan)
    except AttributeError:
        return False


def _labellings(training: Training) -> Iterator[tuple[Array, list[str] | None]]:
    """The user's labels, which a `class_weight` or `pos_label` names. Then codes, which XGBoost demands."""
    classes = training.schema.classes
    if not classes:
        yield training.y, None
        return
    text = pd.Series(classes)
    numbers = pd.to_numeric(text, errors="coerce")
    own = numbers if (numbers % 1 == 0).all() and numbers.is_unique else text
    own = text == "True" if set(classes) == {"False", "True"} else own
    yield own.to_numpy()[training.y], None
    present = sorted_labels([classes[at] for at in np.unique(training.y)])
    codes = pd.Index(present).get_indexer(text)
    if not np.array_equal(codes, own):
        yield codes[training.y], present


def _columns_named(estimator: Any) -> Iterator[object]:
    """By its column transformers, which may ask for free text or another column that is no feature."""
    for key, value in _params(estimator).items():
        if key.rpartition("__")[2] == "transformers":
            for _, _, columns in value:
                yield from (
                    [columns] if isinstance(columns, str) else columns if isinstance(columns, list) else ()
                )


def _params(estimator: Any) -> dict[str, Any]:
    return dict(estimator.get_params()) if hasattr(estimator, "get_params") else {}
