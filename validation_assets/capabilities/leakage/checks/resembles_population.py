from collections.abc import Iterator

import numpy as np
import pandas as pd
from pydantic import Field

from validation_assets.capabilities.leakage.population.gaps import ShareGap, gaps_between
from validation_assets.capabilities.leakage.population.sample import compared_features, stacked
from validation_assets.checks.base import Check, Output
from validation_assets.records.dataset import Array
from validation_assets.records.errors import listed
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.hashing import stream
from validation_assets.records.verdict import Verdict, decide
from validation_assets.stats.spread import LEVEL, quantile

DEFAULT_LIMIT = 0.15
_ROWS = 50_000
_EXAMPLES = 3


class ResemblesPopulation(Check):
    """Detects test rows that are unlike the population that the model will meet, given as `population`.

    A score on other rows than those of service says little about service. The value is the largest difference
    in the share of rows that lie beyond some number, in some categories, or in some combinations of two
    features. Draw the test rows from the population, or list under `ignore` the features that may differ.
    """

    check: str = "resembles_population"
    limit: float = Field(default=DEFAULT_LIMIT, gt=0, lt=1)
    """The case's `population` fills this in."""
    ignore: tuple[str, ...] = ()
    """And this."""

    family = "leak"

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        names = compared_features(evidence.facts, self.ignore)
        if "population" not in evidence.tables or not names or not evidence.partitions:
            yield self.finding(Verdict.NOT_CHECKED, 'It needs test rows with features, and a "population".')
            return
        sample, random = evidence.tables["population"], stream(0, "population")
        tested = random.permutation(np.unique(np.concatenate([b for _, b in evidence.partitions.values()])))[
            :_ROWS
        ]
        own = _units(evidence.rows["group"].take(tested) if "group" in evidence.rows else None, len(tested))
        other = _units(sample.get(evidence.facts.group), len(sample))
        units = np.concatenate([own, other + len(own)])
        is_test, half = np.arange(len(units)) < len(own), (random.random(len(units)) < 0.5)[units]
        gaps = gaps_between(stacked(evidence.examples.take(tested)[names], sample), is_test, half)
        gaps.sort(key=lambda gap: -gap.size)
        inverse_size = sum(float(((np.bincount(side) / len(side)) ** 2).sum()) for side in (own, other))
        # The largest of many gaps is too large by chance, so only its lower bound allows for their number.
        below = float(np.sqrt(np.log(4 * len(gaps) / (1 - LEVEL)) * inverse_size / 2))
        above = quantile(LEVEL) * float(np.sqrt(inverse_size)) / 2
        size = gaps[0].size
        estimate = Estimate(
            value=size,
            low=max(size - below, 0),
            high=min(size + above, 1),
            estimand="the largest difference in a share of rows",
            method="simultaneous_bounds",
            units=len(np.unique(own)),
        )
        verdict = decide(estimate.low, estimate.high, self.limit)
        shown = _causes([gap for gap in gaps if gap.size > below and gap.size + above > self.limit])
        columns = tuple(dict.fromkeys(name for gap in shown for name in gap.columns))
        examples = "; ".join(gap.example for gap in shown[:_EXAMPLES])
        sizes = f"{len(tested):,} test rows and {len(sample):,} of the population"
        if verdict is Verdict.PASS:
            message = (
                f"The test rows resemble the population in all {len(names):,} features compared ({sizes})."
            )
        elif not shown:
            message = f"{sizes} are too few to tell whether they differ by more than the limit."
        else:
            differ = "differ" if verdict is Verdict.FAIL else "may differ too much"
            message = f"The test rows {differ} from the population in {listed(columns)}: {examples}."
        left_out = [name for name in evidence.facts.features if name not in names]
        message += f" Not compared: {listed(left_out)}." * bool(left_out)
        yield self.against_limit(
            estimate, self.limit, message, subject=columns, details={"not_compared": left_out}
        )


def _units(groups: pd.Series | None, rows: int) -> Array:
    return np.arange(rows) if groups is None else np.asarray(pd.factorize(groups, use_na_sentinel=False)[0])


def _causes(gaps: list[ShareGap]) -> list[ShareGap]:
    """A pair counts only if neither of its columns differs alone."""
    alone = {gap.columns[0] for gap in gaps if len(gap.columns) == 1}
    return [gap for gap in gaps if len(gap.columns) == 1 or not alone & set(gap.columns)]
