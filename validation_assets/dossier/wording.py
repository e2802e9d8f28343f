"""Numbers, users' text and decisions in words, the same on every page and in the terminal."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from validation_assets.records.errors import listed
from validation_assets.records.estimate import Estimate
from validation_assets.records.finding import Finding
from validation_assets.records.result import CaseResult
from validation_assets.records.verdict import Verdict

ABSENT = "–"
BY_URGENCY = (Verdict.FAIL, Verdict.INCONCLUSIVE, Verdict.NOT_CHECKED, Verdict.PASS, Verdict.NOT_APPLICABLE)
MEASURED = "MEASURED"
_PAST_TENSE: dict[str, str] = {
    Verdict.FAIL: "failed",
    Verdict.INCONCLUSIVE: "inconclusive",
    Verdict.NOT_CHECKED: "not checked",
    Verdict.PASS: "passed",
    MEASURED: "measured without a limit",
    Verdict.NOT_APPLICABLE: "not applicable",
}
_METHODS = {
    "clustered_t": "Student's t",
    "corrected_t": "Student's t, widened for retraining",
    "bootstrap": "the bootstrap",
    "cluster_bootstrap": "the bootstrap over units",
    "clopper_pearson": "Clopper and Pearson's exact method",
    "jackknife": "Clopper and Pearson's method, widened for retraining",
    "delong": "DeLong's method",
    "tango": "Tango's score method",
    "pearson_score": "a score test",
    "one_cell": "the range of times in one fit",
}
_DECLARED = {
    True: "The checks found just the fault that this case declares, so its {verdict} counts as a success.",
    False: "The checks did not find just the fault that this case declares. Its own verdict is {verdict}.",
}
# Control codes drive a terminal, direction overrides reorder what follows, surrogates cannot be saved.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str, most: int) -> str:
    """The first `most` characters, with control codes spelled out."""
    clipped = (text if len(text) <= most else text[: most - 1] + "…").replace("\r\n", "\n")
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], clipped)


def number(value: float | None, digits: int = 3) -> str:
    """To `digits` significant digits, but whole numbers in full, and two more if it would round to 1."""
    if value is None:
        return ABSENT
    if abs(value) < 1e15 and (value == int(value) or abs(value) >= 10 ** (digits - 1)):
        return f"{round(value):,}"
    if float(short := f"{value:.{digits}g}") == value:
        return short
    closer = float(short) == 1 and float(f"{value:.{digits + 2}g}") != 1
    return f"{value:#.{digits + 2 * closer}g}".rstrip(".")


def interval(measured: Estimate | Finding, digits: int = 3) -> str:
    """Empty for an exact value, or one without an interval."""
    if measured.low is None or measured.high is None or measured.low == measured.high:
        return ""
    return f"{number(measured.low, digits)} to {number(measured.high, digits)}"


def seconds(value: float | None) -> str:
    if value is None:
        return ABSENT
    scale, unit = (1, "s") if value >= 1 else (1e3, "ms") if value >= 1e-3 else (1e6, "µs")
    return f"{number(value * scale)} {unit}"


def moment(when: datetime) -> str:
    return when.astimezone(UTC).strftime("%Y-%m-%d %H:%M UTC")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def method_in_words(method: str) -> str:
    return _METHODS.get(method, method.replace("_", " "))


def is_only_measured(finding: Finding) -> bool:
    """A figure with no limit to hold it to. Its verdict is NOT_CHECKED, which a reader would mistake."""
    unjudged = finding.verdict is Verdict.NOT_CHECKED and not finding.required
    return unjudged and finding.value is not None and finding.limit is None


def is_waived(finding: Finding) -> bool:
    return finding.verdict is Verdict.PASS and bool(finding.details.get("reviewed"))


def by_urgency(findings: Iterable[Finding]) -> list[Finding]:
    """Within a verdict: a broken feed, which explains the rest, the case's own limits, and intervals."""

    def rank(finding: Finding) -> tuple[int, ...]:
        is_cause = finding.is_open and finding.check == "feed_intact"
        within = not is_cause, finding.limit_source != "user", not interval(finding)
        return not finding.is_open, BY_URGENCY.index(finding.verdict), *within

    return sorted(findings, key=rank)


def tally(findings: Iterable[Finding]) -> dict[str, str]:
    """Such as "2 failed", for each verdict that occurs; and for `MEASURED`, what has no limit."""
    counts = Counter(MEASURED if is_only_measured(each) else each.verdict for each in findings)
    return {key: f"{counts[key]:,} {words}" for key, words in _PAST_TENSE.items() if counts[key]}


@dataclass(frozen=True)
class Ruling:
    word: str
    tone: Verdict
    """What it counts as. Only a complete run that may approve something is ever a PASS."""
    why: str


def decision(case: CaseResult) -> Ruling:
    word, tone, why = case.verdict.value, case.standing, [case.answer, _what_the_findings_say(case)]
    if case.as_expected is not None:
        word = "AS DECLARED" if case.as_expected else "NOT AS DECLARED"
        why.insert(0, _DECLARED[case.as_expected].format(verdict=case.verdict.value))
    if waived := list(
        dict.fromkeys(name for f in case.findings if is_waived(f) for name in f.subject or [f.check])
    ):
        why.append(f"A review, not a measurement, waived the suspicion about {listed(waived, 4)}.")
    if not case.complete:
        cells = case.cells + case.extra_cells
        failed = sum(cell.failed for cell in cells)
        why.append(f"{failed:,} of {counted(len(cells), 'model run')} gave no result." if failed else "")
        if tone is Verdict.PASS and not case.as_expected:
            word, tone = "INCOMPLETE", Verdict.INCONCLUSIVE
    if case.smoke:
        word = tone.value if word == Verdict.PASS else word
        why.append("A smoke run can approve nothing.")
    return Ruling(word, tone, " ".join(filter(None, why)))


def _what_the_findings_say(case: CaseResult) -> str:
    sentences = []
    for verdict, one, many in (
        (Verdict.FAIL, "failed", "failed"),
        (Verdict.INCONCLUSIVE, "is inconclusive", "are inconclusive"),
        (Verdict.NOT_CHECKED, "is required and was not checked", "are required and were not checked"),
    ):
        checks = list(dict.fromkeys(f.check for f in case.findings if f.is_open and f.verdict is verdict))
        if checks:
            said = one if len(checks) == 1 else many
            sentences.append(f"{counted(len(checks), 'check')} {said}: {listed(checks, 4)}.")
    if any(finding.halts for finding in case.findings):
        sentences.append("The case halted before any fit.")
    if sentences:
        return " ".join(sentences)
    passed = {f.check for f in case.findings if f.required and f.verdict is Verdict.PASS}
    if not passed:
        return "No required check gave a result."
    return f"All {len(passed):,} required checks passed." if len(passed) > 1 else "The required check passed."
