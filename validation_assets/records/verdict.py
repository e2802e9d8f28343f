"""Verdicts of checks, outcomes of cells, and the one rule that turns an interval into a verdict."""

import math
from collections.abc import Iterable
from enum import StrEnum


class Verdict(StrEnum):
    PASS = "PASS"
    FAIL = "FAIL"
    INCONCLUSIVE = "INCONCLUSIVE"
    NOT_APPLICABLE = "NOT_APPLICABLE"
    NOT_CHECKED = "NOT_CHECKED"


class Outcome(StrEnum):
    OK = "ok"
    UNSUPPORTED = "unsupported"
    EXCLUDED = "excluded"
    ERROR = "error"
    OUT_OF_MEMORY = "out_of_memory"
    TIMEOUT = "timeout"
    WORKER_EXIT = "worker_exit"
    MISSING = "missing"
    HALTED = "halted"


def decide(low: float | None, high: float | None, limit: float, *, at_least: bool = False) -> Verdict:
    """PASS when the whole interval is acceptable, FAIL when none of it is, else INCONCLUSIVE.

    Acceptable is at most `limit`, or at least `limit`. An exact value is its own `low` and `high`.
    """
    if low is None or high is None or not all(map(math.isfinite, (low, high, limit))) or low > high:
        return Verdict.INCONCLUSIVE
    if at_least:
        low, high, limit = -high, -low, -limit
    if high <= limit:
        return Verdict.PASS
    return Verdict.FAIL if low > limit else Verdict.INCONCLUSIVE


def combine(verdicts: Iterable[Verdict]) -> Verdict:
    """The verdict of required findings taken together. Where nothing passed, neither does the whole."""
    seen = set(verdicts)
    if Verdict.FAIL in seen:
        return Verdict.FAIL
    return Verdict.PASS if seen - {Verdict.NOT_APPLICABLE} == {Verdict.PASS} else Verdict.INCONCLUSIVE
