"""Decisions against the truth."""

from collections.abc import Iterator

import numpy as np

from validation_assets.checks.thresholds import threshold_phrase
from validation_assets.pipeline.exhibits.tested import Tested, best_first
from validation_assets.records.dataset import Array
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Table

_MOST_TABLES = 2
_MOST_CLASSES = 12
_MOST_CONFUSIONS = 10


def confusion(evidence: Evidence, tested: Tested) -> Iterator[Table]:
    classes = evidence.facts.classes
    if len(classes) == 2 and tested.decisions:
        yield _of_two_classes(tested, classes[1])
    elif len(classes) > 2:
        for name in best_first(evidence, list(tested.decisions))[:_MOST_TABLES]:
            yield _of_many_classes(tested, name, classes)


def _counts(tested: Tested, backend: str, classes: int) -> Array:
    """True classes by decided ones."""
    cells = tested.y * classes + tested.decisions[backend]
    return np.bincount(cells, tested.weights, classes**2).reshape(classes, classes)


def _of_two_classes(tested: Tested, positive: str) -> Table:
    lines = []
    for name in tested.decisions:
        (rightly_left, false_alarms), (missed, found) = _counts(tested, name, 2)
        lines.append(
            (name, threshold_phrase(tested.folds, [name]), found, missed, false_alarms, rightly_left)
        )
    return Table(
        title="Confusion table",
        caption=f"{tested.basis}. The positive class is “{positive}”.",
        columns=(
            "Backend",
            "Decided",
            "True positives",
            "False negatives",
            "False positives",
            "True negatives",
        ),
        rows=tuple(lines),
    )


def _of_many_classes(tested: Tested, backend: str, classes: tuple[str, ...]) -> Table:
    counts = _counts(tested, backend, len(classes))
    caption = f"{tested.basis}, decided {threshold_phrase(tested.folds, [backend])}."
    if len(classes) <= _MOST_CLASSES:
        return Table(
            title=f"Confusion table of {backend}",
            caption=caption,
            columns=("True class", *(f"As {label}" for label in classes)),
            rows=tuple((label, *line) for label, line in zip(classes, counts, strict=True)),
        )
    np.fill_diagonal(counts, 0)
    worst = (divmod(int(at), len(classes)) for at in np.argsort(-counts, axis=None)[:_MOST_CONFUSIONS])
    return Table(
        title=f"The commonest confusions of {backend}",
        caption=caption,
        columns=("True class", "Decided as", "Rows"),
        rows=tuple(
            (classes[true], classes[said], counts[true, said]) for true, said in worst if counts[true, said]
        ),
    )
