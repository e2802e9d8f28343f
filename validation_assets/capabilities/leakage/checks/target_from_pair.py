from collections.abc import Iterator

import numpy as np
from pydantic import Field
from threadpoolctl import threadpool_limits

from validation_assets.capabilities.leakage import association, pairs
from validation_assets.capabilities.leakage.causes import once, open_findings
from validation_assets.capabilities.leakage.screening import Sample, Screen, sample_of
from validation_assets.checks.base import Output
from validation_assets.records.dataset import Array
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Contrast
from validation_assets.records.verdict import Verdict

_MOST_COLUMNS = 1_000
_MOST_LEVELS = 32
_SHORTLIST = 5
_MOST_QUADRANT_CLASSES = 4


class TargetFromPair(Screen):
    """Detects two features that together determine the target, though neither does alone.

    It tries sums with any weights, products, ratios, a threshold on each column (AND, OR, XOR) and the
    combinations of two categories. Parts of a total are the usual case. Drop the columns, or record under
    `reviewed` that they are known at prediction time.
    """

    check: str = "target_from_pair"
    errors_removed: float = Field(default=0.96, gt=0.5, lt=1)
    """A pair is suspect if it removes this share of the errors of always naming the largest class."""
    r2: float = Field(default=0.99, gt=0.5, lt=1)
    """Or if it explains this share of a regression target."""

    turn = 1

    def screen(self, evidence: Evidence) -> Iterator[Output]:
        sample, target = sample_of(evidence), evidence.facts.target
        usable = [name for name in sample.columns if _is_usable(sample, name)]
        names = usable[:_MOST_COLUMNS]
        if len(names) < 2:
            yield self.finding(Verdict.NOT_APPLICABLE, "There are not two features to combine.")
            return
        limit = self.errors_removed if sample.has_classes else self.r2
        # On matrices this small, BLAS threads only wait for one another: seconds, where the cores are busy.
        with threadpool_limits(1, "blas"):
            found = [
                (*best, pair)
                for pair in _shortlist(sample, names)
                if (best := _together(sample, *pair)) and best[0] >= limit
            ]
        found.sort(key=lambda suspect: -suspect[0])
        if found:
            # Pairs stand in for one another, so they make one finding.
            value, how, (first, second) = found[0]
            involved = tuple(dict.fromkeys(name for _, _, pair in found for name in pair))
            extent = (
                f"removes {value:.1%} of a constant guess's errors"
                if sample.has_classes
                else f"has R² {value:.3f}"
            )
            others = listed((" with ".join(pair) for _, _, pair in found[1:]), 3)
            finding = self.finding(
                Verdict.INCONCLUSIVE,
                f"{first} and {second} together determine {target}: {how} {extent}. "
                + (f"Other pairs do too: {others}. Are all" if found[1:] else "Are both")
                + " known at prediction time? If not, drop them.",
                subject=involved,
                value=value,
                limit=limit,
                contrast=Contrast(without=involved),
            )
            copies = open_findings(evidence, "target_copy")
            yield once(
                finding, copies, lambda copy: all(set(pair) & set(copy.subject) for _, _, pair in found)
            )
        if not found:
            searched = len(names) * (len(names) - 1) // 2
            message = f"No pair of features determines {target} (pairs searched: {searched:,})."
            yield self.finding(Verdict.PASS, message, details={"rows": len(sample.y)})
        if left := usable[_MOST_COLUMNS:]:
            message = (
                f"Pairs with the {len(left):,} features after the first {_MOST_COLUMNS:,} were not searched."
            )
            yield self.finding(Verdict.NOT_CHECKED, message, required=False)


def _is_usable(sample: Sample, name: str) -> bool:
    values = sample.columns[name][np.isfinite(sample.columns[name])]
    if len(values) < len(sample.y) / 4 or np.ptp(values) == 0:
        return False
    return name not in sample.categories or values.max() < _MOST_LEVELS


def _shortlist(sample: Sample, names: list[str]) -> list[tuple[str, str]]:
    """The pairs that do best in quick screens of all of them."""
    raw = np.column_stack([sample.columns[name] for name in names])
    y = sample.y.astype(np.float64)
    is_multiclass = sample.has_classes and y.max() > 1
    largest: list[int] = np.argsort(-np.bincount(sample.y))[:3].tolist() if is_multiclass else []
    chosen = []
    for outcome in [(sample.y == code).astype(np.float64) for code in largest] or [y]:
        effects, order = raw.copy(), raw.copy()
        for at, name in enumerate(names):
            present = np.isfinite(raw[:, at])
            if name in sample.categories:
                codes = raw[present, at].astype(np.int64)
                sizes = np.maximum(np.bincount(codes), 1)
                effects[present, at] = (np.bincount(codes, outcome[present]) / sizes)[codes]
                order[present, at] = codes == sizes.argmax()
            else:
                order[present, at] = association.ranks(raw[present, at])
        screens = [
            pairs.additive_gain(effects, outcome),
            pairs.interaction(order, association.ranks(outcome)),
        ]
        if not is_multiclass:
            # On logarithms a product or a ratio is a sum.
            logged = outcome if sample.has_classes else np.nan_to_num(_logarithm(outcome))
            screens.append(pairs.additive_gain(_logarithm(effects), logged))
        chosen += [pair for scores in screens for pair in pairs.best_pairs(scores, _SHORTLIST)]
    return [(names[first], names[second]) for first, second in dict.fromkeys(chosen)]


def _logarithm(values: Array) -> Array:
    return np.asarray(np.log(np.where(values == 0, np.nan, np.abs(values))))


def _together(sample: Sample, first: str, second: str) -> tuple[float, str] | None:
    """How well the pair gives the target and in what way, unless one of the two does nearly as well."""
    pair = np.column_stack([sample.columns[first], sample.columns[second]])
    present = np.isfinite(pair).all(axis=1)
    if present.mean() < 0.25 or not sample.is_enough(present):
        return None
    pair, y, has_classes = pair[present], sample.y[present], sample.has_classes
    a, b = pair.T
    ways = {}
    if not {first, second} & sample.categories:
        with np.errstate(all="ignore"):
            ways = {f"{first} + {second}": a + b, f"{first} − {second}": a - b, f"{first} × {second}": a * b}
            ways |= {f"{first} / {second}": a / b, f"{second} / {first}": b / a}
        ways["a weighted sum"] = pairs.weighted_sum(pair, y, logistic=has_classes and y.max() == 1)
    scores = {how: _in_order(np.nan_to_num(values), y, has_classes) for how, values in ways.items()}
    levels = [association.binned(column, _MOST_LEVELS) for column in (a, b)]
    if has_classes and y.max() < _MOST_QUADRANT_CLASSES:
        scores["a threshold on each"] = _by_level(pairs.quadrants(pair, y), y, has_classes)
    scores["their combination"] = _by_level(levels[0] * _MOST_LEVELS + levels[1], y, has_classes)
    how = max(scores, key=lambda way: round(scores[way], 6))
    alone = max(
        *(_by_level(codes, y, has_classes) for codes in levels),
        *(_in_order(x, y, has_classes) for x in (a, b)),
    )
    # A few errors put right, or the last decimals, may be chance.
    least = max(0.1, 8 / (len(y) - np.bincount(y).max())) if has_classes else 1e-4
    return (scores[how], how) if 1 - alone >= max(4 * (1 - scores[how]), least) else None


def _in_order(values: Array, y: Array, has_classes: bool) -> float:
    if has_classes:
        return float(1 - association.errors_in_order(values, y) / (len(y) - np.bincount(y).max()))
    on_ranks = association.squared_correlation(association.ranks(values), association.ranks(y))
    with np.errstate(all="ignore"):
        return max(on_ranks, association.squared_correlation(values, y) if on_ranks > 0.9 else 0.0)


def _by_level(levels: Array, y: Array, has_classes: bool) -> float:
    if not has_classes:
        return association.held_out_r2(levels, association.ranks(y))
    errors = len(y) - association.held_out_hits(levels, y, balanced=False).sum()
    return float(1 - errors / (len(y) - np.bincount(y).max()))
