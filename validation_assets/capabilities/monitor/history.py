"""The log's evidence tables, as the checks read them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from validation_assets.capabilities.monitor.baseline import Baseline
from validation_assets.capabilities.monitor.log.summary import SCORE
from validation_assets.capabilities.monitor.meter import Gauge
from validation_assets.capabilities.monitor.profile import Tally
from validation_assets.records.dataset import Array
from validation_assets.records.evidence import Evidence
from validation_assets.stats.sequential import spent_at

NO_LOG = "The case has no production log."
_SELECTION_DISTANCE = 0.05
_SELECTION_ERROR_RATE = 0.01
_SELECTION_PERIODS = 30


def total_variation(counts: Array, usual: Array, error_rates: Array | float) -> tuple[Array, Array, Array]:
    """For each line of counts by bin: the distance from `usual`, and how far chance may have moved it.

    The distance is the share of rows that would have to change bins. The first radius is for a verdict: by
    Cauchy and Schwarz, half the root of Pearson's statistic bounds it. The second is its mean under no
    change.
    """
    from scipy.special import chdtri

    rows, usual_rows = np.maximum(counts.sum(axis=-1), 1), np.maximum(usual.sum(axis=-1), 1)
    shares, usual_shares = counts / rows[..., np.newaxis], usual / usual_rows[..., np.newaxis]
    noise = 1 / rows + 1 / usual_rows
    bins = np.maximum(((counts + usual) > 0).sum(axis=-1), 2)
    by_chance = np.sqrt(usual_shares * (1 - usual_shares)).sum(axis=-1) * np.sqrt(noise / (2 * np.pi))
    return (
        np.abs(shares - usual_shares).sum(axis=-1) / 2,
        np.sqrt(chdtri(bins - 1, error_rates) * noise) / 2,
        by_chance,
    )


def trailing_sums(counts: Array, length: int) -> Array:
    totals = np.cumsum(counts, axis=0)
    totals[length:] = totals[length:] - totals[:-length]
    return totals


@dataclass(frozen=True)
class LogHistory:
    evidence: Evidence

    @classmethod
    def of(cls, evidence: Evidence) -> "LogHistory | None":
        """None for a case without a log."""
        if "periods" not in evidence.tables:
            return None
        found: LogHistory = evidence.memo.setdefault("log", cls(evidence))
        return found

    @property
    def baseline(self) -> Baseline:
        return Baseline.of(self.evidence)

    @cached_property
    def filled(self) -> pd.DataFrame:
        """The periods that have rows. Everything else here follows their order."""
        periods = self.evidence.tables["periods"]
        return periods[periods["rows"] > 0].reset_index(drop=True)

    @cached_property
    def days(self) -> Array:
        return np.asarray(self.filled["period"], dtype=np.int64)

    def counts(self, name: str) -> Array:
        return np.asarray(self.filled[name], dtype=np.int64)

    def error_rates(self, total: float) -> Array:
        """Each period's share of an error rate that holds for ever."""
        return total * spent_at(np.arange(len(self.days)))

    @cached_property
    def tallies(self) -> dict[str, list[Tally]]:
        table, found = self.evidence.tables["tallies"], {}  # type: ignore[var-annotated]
        for values in zip(*(table[name].tolist() for name in table), strict=True):
            tally = dict(zip(table.columns, values, strict=True))
            found.setdefault(tally["column"], []).append(tally)
        return found

    def bins(self, column: str) -> Array:
        return np.array([tally["bins"] for tally in self.tallies[column]])

    @cached_property
    def labelled_bins(self) -> Array:
        return np.array(self.filled["labelled_bins"].tolist())

    def looks(self, gauge: Gauge) -> pd.DataFrame:
        return self.evidence.tables["looks"].take(self._looks.get(tuple(gauge), np.empty(0, np.intp)))

    @cached_property
    def _looks(self) -> dict[tuple[str, ...], Array]:
        return dict(self.evidence.tables["looks"].groupby(list(Gauge._fields), sort=False).indices)

    @cached_property
    def selective(self) -> Array:
        """The periods whose labelled rows have other predictions than their rows as a whole.

        A period is tested alone, and together with the partly labelled ones before it.
        """
        labelled, everything = self.labelled_bins[:, 1:], self.bins(SCORE)[:, 1:]
        partly = np.flatnonzero((labelled.sum(axis=1) > 0) & (labelled != everything).any(axis=1))
        selective = np.zeros(len(self.days), dtype=bool)
        if not len(partly):
            return selective
        labelled, everything = labelled[partly], everything[partly]
        # What each period's labels would be if they arrived at random, since its mix of rows is its own.
        fair = everything * (labelled.sum(axis=1) / everything.sum(axis=1))[:, np.newaxis]
        unlabelled_share = 1 - labelled.sum(axis=1) / everything.sum(axis=1)
        rates = _SELECTION_ERROR_RATE * spent_at(np.arange(len(partly))) / 2
        for length in (1, _SELECTION_PERIODS):
            seen, expected, variance = (
                trailing_sums(each, length)
                for each in (labelled, fair, fair * unlabelled_share[:, np.newaxis])
            )
            selective[partly] |= _differs(seen, expected, variance, rates) & (
                unlabelled_share > _SELECTION_DISTANCE
            )
        return selective


def _differs(seen: Array, expected: Array, variance: Array, error_rates: Array) -> Array:
    """By Pearson's statistic over the bins, or by a trend along them, and by more than a trifle."""
    from scipy.special import chdtri

    gaps, enough = seen - expected, expected >= 2
    pearson = np.where(enough, gaps**2 / np.maximum(variance, 1e-9), 0).sum(axis=1)
    ranks = (
        np.arange(seen.shape[1]) - (expected @ np.arange(seen.shape[1]) / expected.sum(axis=1))[:, np.newaxis]
    )
    trend = (gaps * ranks).sum(axis=1) ** 2 / np.maximum((variance * ranks**2).sum(axis=1), 1e-9)
    shown = (pearson > chdtri(np.maximum(enough.sum(axis=1), 1), error_rates / 2)) | (
        trend > chdtri(1, error_rates / 2)
    )
    return np.asarray(shown & (np.abs(gaps).sum(axis=1) / 2 > _SELECTION_DISTANCE * seen.sum(axis=1)))
