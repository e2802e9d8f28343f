from collections.abc import Iterator
from typing import NamedTuple, cast

import numpy as np
from pydantic import Field

from validation_assets.capabilities.leakage.association import binned, held_out_r2
from validation_assets.capabilities.leakage.causes import once, open_findings
from validation_assets.capabilities.leakage.screening import Screen, as_floats
from validation_assets.checks.base import Output
from validation_assets.records.dataset import Array
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Contrast, Finding
from validation_assets.records.verdict import Verdict

_FALSE_ALARM_RATE = 0.01
_SAME_GAPS = 0.9
_PERIODS = 100
_EXPLAINED_BY_TIME = 0.7
_QUANTILES = np.linspace(0.1, 0.9, 9)


class _Sign(NamedTuple):
    chance: float
    share: float
    sentence: str


class MissingnessLeak(Screen):
    """Detects a feature that is filled in, or left empty, almost only for one outcome.

    A lifeboat number exists only for survivors: the values may mean nothing while the gaps give the answer.
    Drop the column, or record under `reviewed` that it is known at prediction time.
    """

    check: str = "missingness_leak"
    ratio: float = Field(default=15, gt=2)
    """How many times more often one outcome must have the value, or the gap, than the others do. In
    regression an outcome is the rows above or below a decile."""

    turn = 1

    def screen(self, evidence: Evidence) -> Iterator[Output]:
        masks = ((name, evidence.examples[name].isna().to_numpy()) for name in evidence.facts.features)
        gaps = {name: mask for name, mask in masks if mask.any() and not mask.all()}
        if not gaps:
            yield self.finding(Verdict.NOT_APPLICABLE, "No feature has both values and gaps.")
            return
        bands, outcomes = _outcomes(evidence)
        has_classes = bool(evidence.facts.classes)
        signs = {
            name: min(self._signs(mask, bands, outcomes, has_classes), default=None)
            for name, mask in gaps.items()
        }
        suspects = sorted(
            (sign, name)
            for name, sign in signs.items()
            if sign and sign.chance < _FALSE_ALARM_RATE / len(gaps)
            if has_classes or not _follows_the_calendar(evidence, gaps[name])
        )
        alike: dict[str, list[str]] = {}
        for _, name in suspects:
            same = (first for first in alike if abs(np.corrcoef(gaps[first], gaps[name])[0, 1]) >= _SAME_GAPS)
            alike.setdefault(next(same, name), []).append(name)
        for name, columns in alike.items():
            yield self._suspicion(evidence, cast(_Sign, signs[name]), tuple(columns))
        if not suspects:
            message = (
                f"The gaps do not give {evidence.facts.target} away (features with gaps: {len(gaps):,})."
            )
            yield self.finding(Verdict.PASS, message)

    def _suspicion(self, evidence: Evidence, sign: _Sign, columns: tuple[str, ...]) -> Finding:
        name, *others = columns
        also = f" The gaps of {listed(others)} follow the same rows." * bool(others)
        finding = self.finding(
            Verdict.INCONCLUSIVE,
            f"{name} is {sign.sentence}.{also} Is it recorded after the outcome? If so, drop it.",
            subject=columns,
            value=sign.share,
            contrast=Contrast(without=columns),
        )
        return once(
            finding, open_findings(evidence, "target_copy"), lambda copy: set(columns) <= set(copy.subject)
        )

    def _signs(
        self, gaps: Array, bands: Array, outcomes: dict[str, Array], has_classes: bool
    ) -> Iterator[_Sign]:
        from scipy.special import bdtr

        # Honest gaps go with a quantity's tails more readily than with a class, so they must do more.
        honest_ratio, least_share = (2, 0.02) if has_classes else (4, 0.2)
        sizes = np.bincount(bands)
        empty = np.bincount(bands[gaps], minlength=len(sizes))
        for state, counts in (("filled in", sizes - empty), ("empty", empty)):
            for outcome, members in outcomes.items():
                hits, size = int(counts[members].sum()), int(sizes[members].sum())
                strays, rest = int(counts.sum()) - hits, len(bands) - size
                if rest and hits >= least_share * size > 0 and hits * rest >= self.ratio * strays * size:
                    yield _Sign(
                        float(bdtr(strays, hits + strays, rest / (rest + honest_ratio * size))),
                        hits / size,
                        f"{state} for {hits:,} of the {size:,} rows where {outcome}, "
                        f"and for {strays:,} of the other {rest:,}",
                    )


def _follows_the_calendar(evidence: Evidence, gaps: Array) -> bool:
    """Whether the gaps are those of some years. A quantity with a trend then goes with them honestly."""
    facts = evidence.facts
    for name in evidence.examples:
        if name == facts.time or (name in facts.features and str(name).casefold() in ("year", "yr")):
            periods = binned(as_floats(evidence.examples[name]), _PERIODS)
            if held_out_r2(periods, gaps.astype(np.float64)) >= _EXPLAINED_BY_TIME:
                return True
    return False


def _outcomes(evidence: Evidence) -> tuple[Array, dict[str, Array]]:
    """Each row's class or band of the target, and the outcomes to test as masks over those."""
    target, y = evidence.facts.target, evidence.y
    if classes := evidence.facts.classes:
        codes = np.arange(y.max() + 1)
        return y, {f'{target} is "{classes[code]}"': codes == code for code in codes}
    cuts = np.unique(np.quantile(y, _QUANTILES, method="lower"))
    bands = np.searchsorted(cuts, y)
    codes = np.arange(bands.max() + 1)
    outcomes = {f"{target} is above {cut:g}": codes > band for band, cut in enumerate(cuts)}
    return bands, outcomes | {f"{target} is at most {cut:g}": codes <= band for band, cut in enumerate(cuts)}
