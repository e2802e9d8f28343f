"""From each independent unit's share of the error to an interval."""

from dataclasses import dataclass

import numpy as np

from validation_assets.records.dataset import Array

LEVEL = 0.95
_SKEW_ALLOWANCE = 1.5
"""A sample understates the skew of a long tail, most of all when it has missed the tail."""
_FREEDOM_KEPT = 0.6
"""Likewise its kurtosis. Ten groups of squared errors passed 4.8% of the time on their full nine degrees."""


def quantile(level: float, freedom: float = np.inf) -> float:
    """How many standard errors a two-sided interval reaches, by Student's t."""
    from scipy.special import ndtri, stdtrit

    upper = (1 + level) / 2
    return float(stdtrit(freedom, upper) if np.isfinite(freedom) else ndtri(upper))


@dataclass(frozen=True)
class Spread:
    """The sampling distribution of an estimate."""

    variance: float
    freedom: float = np.inf
    skew: float = 0.0

    @classmethod
    def of(cls, shares: Array, sizes: Array | None = None) -> "Spread":
        """From two or more units' summed influence, and their sizes where these differ."""
        count = len(shares)
        if sizes is None:
            sizes = np.ones(count)
        leverage = sizes / sizes.sum()
        # A large unit pulls the estimate towards itself, so its residual is too small (Bell and McCaffrey).
        squares = shares**2 / (1 - leverage)
        variance = float(squares.sum())
        if variance < 1e-30:
            return cls(0.0, count - 1)
        parts = squares / variance
        # Satterthwaite: a variance that rests on a few units has few degrees of freedom.
        # Normal shares have an unevenness of 2 / count, which Student's t already allows for.
        unevenness = float((parts**2).sum()) - 1 / count
        freedom = 1 / (1 / cls.freedom_of(sizes) + max(unevenness - 2 / count, 0) / 2)
        return cls(variance, max(freedom, 1.0), float((np.sign(shares) * parts * np.sqrt(parts)).sum()))

    @staticmethod
    def freedom_of(sizes: Array) -> float:
        """One less than the number of units, or fewer where some are much larger than the rest."""
        return max(1 / float(((sizes / sizes.sum()) ** 2).sum()) - 1, 1.0)

    def plus(self, other: "Spread") -> "Spread":
        """With an independent source of error added."""
        if not (variance := self.variance + other.variance):
            return self
        own = self.variance / variance
        unevenness = own**2 / self.freedom + (1 - own) ** 2 / other.freedom
        return Spread(variance, 1 / unevenness if unevenness else np.inf, self.skew * own)

    def around(self, value: float, level: float = LEVEL) -> tuple[float, float]:
        """A t interval, lengthened on the side of the long tail by the first Edgeworth term.

        The other side is never shortened: the skew is itself estimated, and worst where it matters most.
        """
        freedom = max(min(self.freedom, 3), _FREEDOM_KEPT * self.freedom)
        reach, error = quantile(level, freedom), self.variance**0.5
        lean = _SKEW_ALLOWANCE * self.skew * (2 * quantile(level) ** 2 + 1) / 6
        return value - error * (reach + max(-lean, 0)), value + error * (reach + max(lean, 0))


def persistence_of(shares: Array) -> float:
    """How many periods are worth one independent one, as an autoregression of order one has it."""
    if not (squares := float(shares @ shares)):
        return 1.0
    count = len(shares)
    alike = float(shares[1:] @ shares[:-1]) / squares
    alike += (1 + 3 * alike) / count  # A short series understates it (Kendall, 1954).
    alike = min(max(alike, 0.0), (count - 1) / (count + 1))
    return (1 + alike) / (1 - alike)


def unit_codes(groups: Array | None, rows: int) -> Array:
    """Each row's unit as a code from 0, without gaps."""
    if groups is None:
        return np.arange(rows)
    import pandas as pd

    return np.asarray(pd.factorize(np.asarray(groups), use_na_sentinel=False)[0])


def unseen_share(units: float, level: float = LEVEL) -> float:
    """The largest share of the population that so many units could have missed altogether."""
    return float(1 - ((1 - level) / 2) ** (1 / units))
