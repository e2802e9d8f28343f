"""The store's record of which candidates each set of held-out rows has seen."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from validation_assets.records.attempts import AttemptCount
from validation_assets.records.errors import InputError
from validation_assets.records.evidence import Evidence
from validation_assets.records.hashing import content_hash, fingerprint
from validation_assets.records.long_arrays import blocks, gathered, picked, rowwise
from validation_assets.records.model import Model
from validation_assets.stats.periods import tested_rows
from validation_assets.store.store import Store

_SKETCH_SIZE = 128
_DIGITS = 16
_ROWS_FOR_MIDDLE = 100_000


class TriedRows(Model):
    key: str
    """Of the ids and targets, in any order."""
    sketch: tuple[int, ...]
    """The smallest hashes of the rows' contents, which recognise a table that has gained or lost some."""
    candidates: tuple[str, ...]
    id_sketch: tuple[int, ...] = ()
    """The same of ids and targets, for rows that their contents do not tell apart."""

    def cover(self, other: "TriedRows") -> bool:
        """Whether most of the other's rows are among these."""
        if self.key == other.key:
            return True
        if self.sketch and other.sketch:
            return _share_among(other.sketch, self.sketch) > 0.5
        # Where ids are row numbers, up to half of them have the same label in any two tables.
        return bool(self.id_sketch) and _share_among(other.id_sketch, self.id_sketch) > 0.75


def _share_among(sketch: Sequence[int], known: Sequence[int]) -> float:
    comparable = [each for each in sketch if each <= known[-1]]
    return len(set(comparable) & set(known)) / max(len(comparable), 1)


_LEDGER = TypeAdapter(list[TriedRows])


def count_attempt(store: Store, evidence: Evidence, backend: str) -> AttemptCount | None:
    """Enters the backend's answers as an attempt, unless they are known. None if it gave none."""
    if not (tried := _attempt_of(evidence, backend)):
        return None
    path = store.root / "attempts" / "ledger.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        try:
            ledger = _LEDGER.validate_json(store.read_note(path) or "[]")
        except ValidationError:
            raise InputError(f"{path} is damaged. Restore it, or delete it to count from none.") from None
        same = [each for each in ledger if each.cover(tried)]
        candidates = list(dict.fromkeys(name for each in (*same, tried) for name in each.candidates))
        updated = [each for each in ledger if each.key != tried.key]
        entry = tried.model_copy(update={"candidates": tuple(candidates)})
        if entry not in ledger:
            store.write_note(path, _LEDGER.dump_json([*updated, entry]).decode())
    return AttemptCount(len(candidates), candidates.index(tried.candidates[0]) + 1)


def _attempt_of(evidence: Evidence, backend: str) -> TriedRows | None:
    if not (folds := [fold for fold in evidence.folds([backend]) if len(fold.rows)]):
        return None
    keys = [evidence.rows[name] for name in ("id", "y") if name in evidence.rows]
    identities = _hashes(keys, repeating=False)
    answers = [
        (_unordered(picked(identities, fold.rows), fold.predictions[backend]), fold.rule(backend).threshold)
        for fold in folds
    ]
    tested = tested_rows(folds, len(identities))
    key = _unordered(picked(identities, tested))
    columns = [evidence.examples[name] for name in sorted(evidence.facts.features)]
    contents = np.sort(picked(_hashes([*columns, keys[-1]]), tested))
    is_new = np.append(True, contents[1:] != contents[:-1])
    # Rows that often coincide, as bare labels do, would make any two tables look alike.
    telling = "y" in evidence.rows and np.count_nonzero(is_new) > 0.9 * len(tested)
    return TriedRows(
        key=key,
        sketch=contents[is_new][:_SKETCH_SIZE].tolist() if telling else (),
        candidates=(fingerprint(sorted(answers, key=str))[:_DIGITS],),
        id_sketch=_id_sketch(picked(identities, tested), picked(evidence.y, tested))
        if "y" in evidence.rows
        else (),
    )


def _id_sketch(identities: np.ndarray, y: np.ndarray) -> tuple[int, ...]:
    """Without the rows of the middle target, which is the commonest if any holds half of the rows.

    So common a target coincides by chance.
    """
    kept = identities[y != np.quantile(y[:: len(y) // _ROWS_FOR_MIDDLE + 1], 0.5, method="lower")]
    if len(kept) > _SKETCH_SIZE:
        kept = np.partition(kept, _SKETCH_SIZE)[:_SKETCH_SIZE]
    return tuple(np.sort(kept).tolist())


def _hashes(columns: Sequence[pd.Series], *, repeating: bool = True) -> np.ndarray:
    """In blocks, since each text becomes a Python string for a moment."""
    rows = len(columns[0])
    parts = (pd.concat([column.iloc[block] for column in columns], axis=1) for block in blocks(rows))
    return gathered((_of_rows(part, repeating=repeating) for part in parts), rows)


def _of_rows(table: pd.DataFrame, *, repeating: bool = True) -> np.ndarray:
    return np.asarray(pd.util.hash_pandas_object(table, index=False, categorize=repeating))


def _unordered(identities: np.ndarray, answers: np.ndarray | None = None) -> str:
    def hashed(own: np.ndarray, stated: np.ndarray | None) -> np.ndarray:
        columns = [own] if stated is None else [own, *np.atleast_2d(stated.T).round(9)]
        return _of_rows(pd.DataFrame(dict(enumerate(columns))))

    return content_hash(np.sort(rowwise(hashed, identities, answers)).data)[:_DIGITS]
