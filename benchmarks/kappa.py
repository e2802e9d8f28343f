"""How often the gate on kappa errs at its limit, and how often a good judge passes on the default sample."""

from itertools import product

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.hashing import stream
from validation_assets.records.verdict import Verdict, decide
from validation_assets.stats.kappa import grades_needed, kappa_interval

LIMIT, GOOD, TRIALS = 0.6, 0.87, 500


def simulate(random: np.random.Generator, kappa: float, zeros: float, cases: int, items: int) -> Verdict:
    """The judge copies the person with a chance that varies by case and averages `kappa`; else it guesses."""
    units: Array = np.arange(items) % cases
    copies = random.random(items) < random.beta(8 * kappa, 8 * (1 - kappa), cases)[units]
    person, guess = random.random((2, items)) > zeros
    estimate = kappa_interval(np.where(copies, person, guess), person, units)
    return decide(estimate.low, estimate.high, LIMIT, at_least=True)


def main() -> None:
    print(
        "| Cases | Scores of 0 | Items | False PASS | False FAIL | Good judge passes |\n" + "|---" * 6 + "|"
    )
    for cases, zeros in product((12, 40), (0.5, 0.2, 0.05)):
        items, random = grades_needed(LIMIT, np.arange(100) >= 100 * zeros), stream(0, cases, zeros)
        at_limit, good = (
            [simulate(random, kappa, zeros, cases, items) for _ in range(TRIALS)] for kappa in (LIMIT, GOOD)
        )
        counts = at_limit.count(Verdict.PASS), at_limit.count(Verdict.FAIL), good.count(Verdict.PASS)
        print(f"| {cases} | {zeros:.0%} | {items} |", *(f"{count / TRIALS:.1%} |" for count in counts))


if __name__ == "__main__":
    main()
