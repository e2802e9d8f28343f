"""When a column's tallies show a broken feed, and not chance or a changed mix of rows.

Each fault is a share of rows with a tolerance well above the reference's own share. It is shown once the
share's lower bound exceeds the tolerance.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from validation_assets.capabilities.monitor.profile import ColumnProfile, Tally
from validation_assets.records.dataset import Array
from validation_assets.records.figures import figure

_STRAY_SHARE = 0.01
_GAP_POINTS = 0.03
_TOLERATED_ODDS = 2.5
"""A share may grow to so many times its odds in the reference, as a changed mix of rows can make it."""
_RESCALED_SHARE = 0.5
_LEAST_RESCALING = 1.5
_VARIETY_KEPT = 0.25
"""A changed mix may leave only this much of the share of rows that differ from the commonest value."""
_FEWEST_TO_CLEAR = 30


@dataclass(frozen=True)
class Symptom:
    """One kind of fault, in each of several periods."""

    kind: str
    shown: Array
    absent: Array
    """Enough rows show no sign of it."""
    describe: Callable[[int], str]
    """What a period, by its position, shows: a clause that follows the column's name."""


def share_exceeds(count: Array, rows: Array, tolerance: float, error_rates: Array) -> Array:
    """By the exact binomial tail."""
    from scipy.special import bdtrc

    return np.asarray(
        (count > 0) & (bdtrc(np.maximum(count, 1) - 1, np.maximum(rows, 1), tolerance) < error_rates)
    )


def _tolerance(count: int, rows: int, points: float) -> float:
    """The reference's own share is first raised by two of its standard errors."""
    share = min((count + 2 + 2 * count**0.5) / max(rows, 1), 1.0)
    odds_raised = _TOLERATED_ODDS * share / (1 + (_TOLERATED_ODDS - 1) * share)
    return min(max(share + points, odds_raised), 1.0)


def symptoms(
    profile: ColumnProfile,
    usual: Tally,
    tallies: Sequence[Tally],
    error_rates: Array,
    *,
    usual_periods: Sequence[Tally] = (),
    moves: bool = False,
) -> Iterator[Symptom]:
    """The most telling first. A column that `moves` can only be lost or retyped.

    What any of the reference's own periods showed is tolerated.
    """

    def counts(key: str, of: Sequence[Tally] = tallies) -> Array:
        return np.array([tally[key] for tally in of])  # type: ignore[literal-required]

    def rising(kind: str, key: str, among: str, tolerance: float, text: Callable[[Tally], str]) -> Symptom:
        count, rows = counts(key), counts(among)
        seen = counts(key, usual_periods) / np.maximum(counts(among, usual_periods), 1)
        tolerance = max([tolerance, *seen])
        enough = counts("rows") >= _FEWEST_TO_CLEAR
        return Symptom(
            kind,
            share_exceeds(count, rows, tolerance, error_rates),
            enough & (count <= tolerance * rows),
            lambda at: text(tallies[at]),
        )

    def share(tally: Tally, key: str) -> str:
        return f"{100 * tally[key] / tally['rows']:.3g}%"  # type: ignore[literal-required]

    def gaps(tally: Tally) -> str:
        if tally["gaps"] == tally["rows"]:
            return "is lost: absent or empty in every row"
        return f"is missing in {share(tally, 'gaps')} of rows, against {share(usual, 'gaps')} before"

    def rescaled(tally: Tally) -> str:
        sizes = f"typically {figure(tally['magnitude'])}, against {figure(usual['magnitude'])} before"
        return f"has changed its scale, as a new unit would: {sizes}"

    yield rising(
        "retyped",
        "unreadable",
        "rows",
        _STRAY_SHARE,
        lambda t: f"is no number in {share(t, 'unreadable')} of rows",
    )
    yield rising("gaps", "gaps", "rows", _tolerance(usual["gaps"], usual["rows"], _GAP_POINTS), gaps)
    if moves or not profile.commonest:
        return
    if profile.kind != "date":
        yield _constant(profile, usual, tallies, error_rates)
    if len(profile.levels):
        yield rising(
            "new_categories",
            "novel",
            "rows",
            _tolerance(profile.singletons, usual["rows"], _STRAY_SHARE),
            lambda t: f'has new values, such as "{t["example"][:40]}", in {share(t, "novel")} of rows',
        )
    elif profile.kind == "number":
        sizes = counts("magnitude")
        for key, far_enough in (
            ("large", sizes >= _LEAST_RESCALING * usual["magnitude"]),
            ("small", sizes <= usual["magnitude"] / _LEAST_RESCALING),
        ):
            found = rising("rescaled", key, "nonzero", _RESCALED_SHARE, rescaled)
            yield Symptom(found.kind, found.shown & far_enough, found.absent | ~far_enough, found.describe)
        yield rising(
            "out_of_range",
            "far",
            "rows",
            _tolerance(usual["far"], usual["rows"], _STRAY_SHARE),
            lambda t: f"is far out of its range, as {t['example']} is, in {share(t, 'far')} of rows",
        )


def _constant(profile: ColumnProfile, usual: Tally, tallies: Sequence[Tally], error_rates: Array) -> Symptom:
    variety = _VARIETY_KEPT * (1 - profile.commonest / (usual["rows"] - usual["gaps"]))
    filled = np.array([tally["rows"] - tally["bins"][0] for tally in tallies])
    stuck = np.array([tally["only"] is not None for tally in tallies])
    return Symptom(
        "constant",
        stuck & ((1 - variety) ** np.maximum(filled - 1, 0) < error_rates),
        ~stuck,
        lambda at: f'has gone constant at "{str(tallies[at]["only"])[:40]}"',
    )
