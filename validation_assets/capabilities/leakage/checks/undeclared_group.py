from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from validation_assets.capabilities.leakage.association import codes_of, intraclass_correlation, ranks
from validation_assets.capabilities.leakage.screening import (
    FEWEST_IN_CLASS,
    FEWEST_ROWS,
    as_floats,
    held_out_splits,
)
from validation_assets.checks.base import Check, Output
from validation_assets.records.dataset import Array
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Contrast
from validation_assets.records.grouping import derive_group, row_contents
from validation_assets.records.hashing import stream
from validation_assets.records.verdict import Verdict
from validation_assets.tables.identifiers import named_like_an_id

_MARK_BEFORE_A_NUMBER = r".([_./#:-])[A-Za-z]*\d+(?:\.[A-Za-z]\w*)?$"
_ROWS = 30_000
_CELLS = 3_000_000
_FEWEST_GROUPS = 10
_FEATURES_COMPARED = 30
_SIGNIFICANCE = 1e-5
_MOST_REPORTED = 3
_LEAST_OVERLAP = 0.05


@dataclass(frozen=True)
class _Suspect:
    column: str
    pattern: str | None
    groups: int
    likeness: float
    reason: str


class UndeclaredGroup(Check):
    """Detects a column that seems to name a unit, such as a patient, whose rows lie on both sides of a split.

    Rows that share its value must have like targets, and one of three things must set it apart from an
    ordinary category: it is named like an id, its rows are alike in most features too, or the target hardly
    varies within it. It also tries the stem of names such as `S01_3`. A model can score well by recognising
    the unit. Declare the `group`, or record under `reviewed` that predictions are for the same units.
    """

    check: str = "undeclared_group"

    family = "split"
    phase = "data"
    default = True
    reviewable = True

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        splits, facts = held_out_splits(evidence), evidence.facts
        if not splits or facts.task == "generation" or not facts.features:
            yield self.finding(Verdict.NOT_APPLICABLE, "There are no training rows with features to compare.")
            return
        if evidence.split_by == "time":
            yield self.finding(Verdict.NOT_APPLICABLE, "In a split by time, units recur by design.")
            return
        if len(evidence.y) < FEWEST_ROWS:
            yield self.finding(Verdict.NOT_CHECKED, f"Telling a group from chance takes {FEWEST_ROWS} rows.")
            return
        reported: set[int] = set()
        for suspect in sorted(
            _suspects(evidence), key=lambda s: (not named_like_an_id(s.column), -s.likeness)
        ):
            # Whatever is constant for a unit divides the rows as the unit does.
            if suspect.groups in reported or len(reported) == _MOST_REPORTED:
                continue
            units, names = pd.factorize(derive_group(evidence.examples[suspect.column], suspect.pattern))
            overlap = np.mean(
                [np.isin(units[test], units[train][units[train] >= 0]).mean() for train, test in splits]
            )
            if overlap < _LEAST_OVERLAP:
                continue
            reported.add(suspect.groups)
            stem = f' without its last part (as in "{names[0]}")' if suspect.pattern else ""
            pattern = f' with the pattern "{suspect.pattern}"' if suspect.pattern else ""
            yield self.finding(
                Verdict.INCONCLUSIVE,
                f"{suspect.column}{stem} looks like a group: {len(names):,} values, {suspect.reason} "
                f"(intraclass correlation of {facts.target}: {suspect.likeness:.2f}). "
                f"{overlap:.0%} of test rows share theirs with a training row. "
                f"If predictions are for new units, make it the group{pattern}.",
                subject=(suspect.column,),
                value=overlap,
                details={"groups": len(names), "pattern": suspect.pattern, "correlation": suspect.likeness},
                contrast=Contrast(group=suspect.column, pattern=suspect.pattern),
            )
        if not reported:
            other = f" other than {facts.group}" if facts.group else ""
            yield self.finding(Verdict.PASS, f"No column{other} looks like a unit with rows on both sides.")


def _suspects(evidence: Evidence) -> Iterator[_Suspect]:
    facts = evidence.facts
    limit = int(np.clip(_CELLS // evidence.examples.shape[1], 2_000, _ROWS))
    rows = stream(0, "groups").permutation(len(evidence.y))[:limit]
    table, y = evidence.examples.take(rows), evidence.y[rows]
    # Copied rows make every fine-grained feature look like a group, and have a check of their own.
    is_first = ~row_contents(table[list(facts.features)]).duplicated().to_numpy()
    originals = table[is_first], y[is_first]
    for name, column in table.items():
        if name in (facts.target, facts.group):
            continue
        is_plain_feature = name in facts.features and not named_like_an_id(name)
        own_table, own_y = originals if is_plain_feature else (table, y)
        suspect = _judged(evidence, own_table, own_y, name, None)
        if not suspect and (pattern := _stem_pattern(column)):
            suspect = _judged(evidence, table, y, name, pattern)
        if suspect:
            yield suspect


def _stem_pattern(column: pd.Series) -> str | None:
    """The pattern that cuts the last part off names such as `S01_3` or `scan-12-4.png`."""
    if column.dtype.kind != "O" or pd.to_numeric(column.head(100).astype(object), errors="coerce").count():
        return None
    marks = derive_group(column.head(100), _MARK_BEFORE_A_NUMBER)
    if marks.count() <= 0.9 * len(marks):
        return None
    return "(.+)" + (r"\.\w*\d" if (mark := marks.mode()[0]) == "." else mark)


def _judged(
    evidence: Evidence, table: pd.DataFrame, y: Array, name: str, pattern: str | None
) -> _Suspect | None:
    column = derive_group(table[name], pattern) if pattern else table[name]
    codes, distinct = pd.factorize(column)
    sizes = np.bincount(codes + 1)
    repeats = (codes >= 0) & (sizes[codes + 1] > 1)
    groups = int((sizes[1:] > 1).sum())
    # Sampling parts the rows of a small group, so fewer of them are seen to repeat.
    if (
        groups < _FEWEST_GROUPS
        or repeats.mean() < 0.3 * len(table) / len(evidence.y)
        or sizes.max() > len(y) / 2
    ):
        return None
    units, y = codes_of(codes[repeats]), y[repeats]
    if len(y) - np.unique(y, return_counts=True)[1].max() < 2 * FEWEST_IN_CLASS:
        return None
    outcome = y[:, None] == np.argsort(-np.bincount(y))[:10] if evidence.facts.classes else ranks(y)[:, None]
    likeness, chance = intraclass_correlation(units, outcome.astype(np.float64))
    if likeness < 0.1 or chance > _SIGNIFICANCE:
        return None
    reason = None
    if named_like_an_id(name):
        reason = "and it is named like an id"
    elif likeness >= 0.5 and not _is_a_measurement(pd.Series(distinct).take(codes[repeats]), outcome):
        if likeness >= 0.9 and groups >= 2 * _FEWEST_GROUPS:
            reason = "within which the target hardly varies"
        elif (
            _feature_likeness(table[repeats], units, [n for n in evidence.facts.features if n != name]) >= 0.5
        ):
            reason = "whose rows are alike in most features"
    return _Suspect(name, pattern, len(distinct), likeness, reason) if reason else None


def _is_a_measurement(column: pd.Series, outcome: Array) -> bool:
    """Whether neighbouring numbers have like targets, as ages do and patients' numbers do not."""
    if column.dtype.kind == "M":
        return False
    numbers = pd.to_numeric(column.astype(object), errors="coerce").to_numpy(np.float64)
    if np.isnan(numbers).any():
        return False
    means = pd.DataFrame(outcome).groupby(numbers).mean().to_numpy(np.float64)
    return bool((np.diff(means, axis=0) ** 2).mean(axis=0).sum() < means.var(axis=0).sum())


def _feature_likeness(table: pd.DataFrame, units: Array, features: list[str]) -> float:
    """The median intraclass correlation of the features. A category counts by its commonest value."""
    likenesses = []
    for name in features[:: len(features) // _FEATURES_COMPARED + 1]:
        values = np.nan_to_num(as_floats(table[name]), nan=-1)
        if table[name].dtype.kind == "O":
            values = values == pd.Series(values).mode()[0]
        if values.min() != values.max():
            likenesses.append(intraclass_correlation(units, ranks(values))[0])
    return float(np.median(likenesses)) if len(likenesses) >= 2 else 0.0
