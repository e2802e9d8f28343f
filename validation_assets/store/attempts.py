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
from validation_assets.records.model import Model
from validation_assets.stats.periods import tested_rows
from validation_assets.store.store import Store

_SKETCH_SIZE = 128
_DIGITS = 16
_ROWS_AT_ONCE = 100_000


class TriedRows(Model):
    key: str
    """Of the ids and targets, in any order."""
    sketch: tuple[int, ...]
    """The smallest hashes of the rows' contents, which recognise a table that has gained or lost some."""
    candidates: tuple[str, ...]

    def cover(self, other: "TriedRows") -> bool:
        """Whether more than half of the other's rows are among these."""
        if self.key == other.key or not (self.sketch and other.sketch):
            return self.key == other.key
        comparable = [each for each in other.sketch if each <= self.sketch[-1]]
        return 2 * len(set(comparable) & set(self.sketch)) > len(comparable)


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
    keys = evidence.rows[[name for name in ("id", "y") if name in evidence.rows]]
    # In parts, since each id becomes a Python string for a moment.
    parts = (keys[start : start + _ROWS_AT_ONCE] for start in range(0, len(keys), _ROWS_AT_ONCE))
    identities = np.concatenate([_hashes(part, repeating=False) for part in parts])
    answers = [
        (_unordered([identities[fold.rows], *np.atleast_2d(fold.predictions[backend].T).round(9)]), threshold)
        for fold in folds
        for threshold in [fold.rule(backend).threshold]
    ]
    tested = tested_rows(folds, len(keys))
    columns = [evidence.examples[name] for name in sorted(evidence.facts.features)]
    contents = np.sort(_hashes(pd.concat([*columns, keys.iloc[:, -1]], axis=1))[tested])
    contents = contents[np.append(True, contents[1:] != contents[:-1])]
    # Rows that often coincide, as bare labels do, would make any two tables look alike.
    telling = "y" in keys and len(contents) > 0.9 * len(tested)
    return TriedRows(
        key=_unordered([identities[tested]]),
        sketch=contents[:_SKETCH_SIZE].tolist() if telling else (),
        candidates=(fingerprint(sorted(answers, key=str))[:_DIGITS],),
    )


def _hashes(table: pd.DataFrame, *, repeating: bool = True) -> np.ndarray:
    return np.asarray(pd.util.hash_pandas_object(table, index=False, categorize=repeating))


def _unordered(columns: Sequence[np.ndarray]) -> str:
    return content_hash(np.sort(_hashes(pd.DataFrame(dict(enumerate(columns))))).tobytes())[:_DIGITS]
