"""Judges every column as a possible unit."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from validation_assets.capabilities.leakage.association import codes_of, ranks
from validation_assets.capabilities.leakage.screening import FEWEST_IN_CLASS, held_out_splits
from validation_assets.capabilities.leakage.units.names import Naming, naming_of
from validation_assets.capabilities.leakage.units.signs import Candidate, Columns
from validation_assets.records.dataset import Array
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.grouping import derive_group, row_contents
from validation_assets.records.hashing import stream

_MARK_BEFORE_A_NUMBER = r".([_./#:-])[A-Za-z]*\d+(?:\.[A-Za-z]\w*)?$"
_ROWS = 30_000
_CELLS = 3_000_000
_FEWEST_GROUPS = 10
_MOST_REPORTED = 3
_LEAST_OVERLAP = 0.05
_LEAST_LIKENESS = 0.01
_NESTED = 0.95


@dataclass(frozen=True)
class Suspect:
    column: str
    pattern: str | None
    likeness: float
    reason: str
    may_be_a_copy: bool = False
    """Only the target speaks for it, as it would for a recoding of the target."""


@dataclass(frozen=True)
class Unit:
    """A suspect whose rows lie on both sides of the split."""

    suspect: Suspect
    codes: Array
    """Each row's unit, or -1."""
    names: pd.Index
    overlap: float
    """The share of test rows whose unit is also in training."""
    nested: list[str]
    """Other suspects that divide the rows as this one does, more finely or more coarsely."""


def crossing_units(evidence: Evidence) -> list[Unit]:
    """One for each cause, the likeliest first."""
    found: list[Unit] = []
    splits = held_out_splits(evidence)
    for suspect in sorted(_suspects(evidence), key=lambda s: (-naming_of(s.column), -s.likeness)):
        codes, names = pd.factorize(derive_group(evidence.examples[suspect.column], suspect.pattern))
        overlap = np.mean(
            [np.isin(codes[test], codes[train][codes[train] >= 0]).mean() for train, test in splits]
        )
        if overlap < _LEAST_OVERLAP:
            continue
        if same_cause := next((unit for unit in found if _are_nested(unit.codes, codes)), None):
            same_cause.nested.append(suspect.column)
        elif len(found) < _MOST_REPORTED:
            found.append(Unit(suspect, codes, names, float(overlap), []))
    return found


def _are_nested(first: Array, second: Array) -> bool:
    known = (first >= 0) & (second >= 0)
    first, second = first[known], second[known]
    cells = len(pd.unique(first * (second.max(initial=0) + 1) + second))
    return cells > 0 and max(len(pd.unique(first)), len(pd.unique(second))) >= _NESTED * cells


def _suspects(evidence: Evidence) -> Iterator[Suspect]:
    facts, features = evidence.facts, list(evidence.facts.features)
    limit = int(np.clip(_CELLS // evidence.examples.shape[1], 2_000, _ROWS))
    rows = stream(0, "groups").permutation(len(evidence.y))[:limit]
    table, y = evidence.examples.take(rows), evidence.y[rows]
    # Copied rows make every fine-grained feature look like a group, and have a check of their own.
    is_first = ~row_contents(table[features].assign(**{facts.target: y})).duplicated().to_numpy()
    whole, originals = (Columns.of(table, features), y), (Columns.of(table[is_first], features), y[is_first])
    for name, column in table.items():
        if name == facts.target:
            continue
        is_plain_feature = name in facts.features and naming_of(name) < Naming.UNIT
        suspect = None
        if name != facts.group:
            columns, own_y = originals if is_plain_feature else whole
            suspect = _judged(evidence, columns, own_y, name, None)
        if not suspect and (pattern := _stem_pattern(column)):
            # A declared group's stem matters only if it joins rows that the group leaves apart.
            declared = evidence.rows["group"].take(rows).nunique() if name == facts.group else np.inf
            if derive_group(column, pattern).nunique() < declared:
                suspect = _judged(evidence, *whole, name, pattern)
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


def _judged(evidence: Evidence, columns: Columns, y: Array, name: str, pattern: str | None) -> Suspect | None:
    column = derive_group(columns.table[name], pattern) if pattern else columns.table[name]
    naming = naming_of(name)
    codes, distinct = pd.factorize(column)
    sizes = np.bincount(codes + 1)
    rows = np.flatnonzero((codes >= 0) & (sizes[codes + 1] > 1))
    # Sampling parts the rows of a small group, so fewer of them are seen to repeat.
    if (
        (sizes[1:] > 1).sum() < _FEWEST_GROUPS
        or len(rows) / len(y) < 0.3 * len(y) / len(evidence.y)
        or sizes.max() > len(y) / 2
    ):
        return None
    y, numbers = y[rows], _as_numbers(distinct)
    if len(y) - np.unique(y, return_counts=True)[1].max() < 2 * FEWEST_IN_CLASS:
        return None
    if numbers is not None and naming < Naming.ID and (naming is Naming.TIME or (numbers % 1).any()):
        return None
    outcome = y[:, None] == np.argsort(-np.bincount(y))[:10] if evidence.facts.classes else ranks(y)[:, None]
    listed_rows = evidence.examples[name].head(_ROWS)
    listed_rows = derive_group(listed_rows, pattern) if pattern else listed_rows
    candidate = Candidate(name, columns, rows, codes_of(codes[rows]), outcome.astype(np.float64), listed_rows)
    is_numbered = numbers is not None and naming < Naming.ID
    if is_numbered and not candidate.is_code(np.asarray(numbers)[codes[rows]], named=naming > Naming.NEUTRAL):
        return None
    if column.dtype.kind == "M":
        naming = Naming.TIME
    return _by_its_signs(candidate, naming, pattern, is_text=numbers is None)


def _as_numbers(distinct: pd.Index) -> Array | None:
    if distinct.dtype.kind in "mM":
        return None
    values = distinct if distinct.dtype.kind in "biuf" else distinct.astype(object)
    numbers = np.asarray(pd.to_numeric(values, errors="coerce"), dtype=np.float64)
    return numbers if np.isfinite(numbers).all() else None


def _by_its_signs(
    candidate: Candidate, naming: Naming, pattern: str | None, *, is_text: bool
) -> Suspect | None:
    likeness, chance = candidate.likeness
    reason, least = None, _LEAST_LIKENESS
    # Without a name to go by, the design must show in most rows.
    is_design = len(candidate.rows) > len(candidate.columns.table) / 2 and (is_text or chance < 1e-3)
    if naming >= Naming.UNIT:
        reason = f"and it is named like {'an id' if naming is Naming.ID else 'a unit'}"
    elif naming is Naming.LABEL or (naming is Naming.NEUTRAL and is_design):
        if candidate.occasion:
            reason = f"each with one row for a value of {candidate.occasion}"
        elif candidate.lies_in_runs:
            reason = "each with its rows listed together"
        elif len(candidate.attributes) >= (1 if naming is Naming.LABEL else 2 if is_text else 3):
            # Ordinary categories have attributes too, as a state has its region.
            reason, least = f"each with its own fixed {listed(candidate.attributes, 3)}", 0.1
    if reason:
        if likeness < least or chance > 1e-3:
            likeness, chance = candidate.adjusted_likeness
        is_dependent = likeness >= least and chance <= 1e-3
        return Suspect(candidate.name, pattern, likeness, reason) if is_dependent else None
    if likeness < 0.5 or chance > 1e-5:
        return None
    if candidate.feature_likeness >= 0.5:
        return Suspect(candidate.name, pattern, likeness, "whose rows are alike in most features")
    if likeness >= 0.9 and candidate.units.max() + 1 >= 2 * _FEWEST_GROUPS:
        reason = "within which the target hardly varies"
        return Suspect(candidate.name, pattern, likeness, reason, may_be_a_copy=pattern is None)
    return None
