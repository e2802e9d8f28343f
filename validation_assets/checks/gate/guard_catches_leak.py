from collections.abc import Iterator

from validation_assets.checks.base import Output
from validation_assets.checks.gate.base import StepCheck
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Table
from validation_assets.records.observations import Observations
from validation_assets.records.verdict import Verdict


class GuardCatchesLeak(StepCheck):
    """Detects that no required test would notice if the split began to leak.

    The tests run on a scratch copy whose split function exchanges rows between the sides. A guard passes on
    the real split, rejects the leaky one, and passes again when only the leak is switched off. Add a test
    that calls the split function and asserts that no group is on both sides.
    """

    check: str = "guard_catches_leak"

    def judge(self, seen: Observations, evidence: Evidence) -> Iterator[Output]:
        leaky, cleared = seen.session("leaky"), seen.sound_tests("control")
        guards = [test for test in seen.objecting_tests() if test in cleared] if leaky and leaky.leaks else []
        if guards:
            message = f"Passes on the real split and fails on a leaky one: {listed(guards, 3)}."
            yield self.finding(Verdict.PASS, message, value=len(guards), details={"guards": guards})
        else:
            yield self.undecided(f"No guard was shown to catch a leak. {_why_not(seen)}")
        real = seen.trials_of("real")
        rows = [
            (test, real[test].outcome, f"{trial.outcome}: {trial.message}", test in guards)
            for test, trial in seen.trials_of("leaky").items()
            if test in real and trial.outcome in ("failed", "broke")
        ]
        if rows:
            columns = ("Test", "Real split", "Leaky split", "Counts as a guard")
            yield Table(title="Tests that did not pass on a leaky split", columns=columns, rows=tuple(rows))


def _why_not(seen: Observations) -> str:
    leaky, sound = seen.session("leaky"), seen.sound_tests("real")
    if leaky is None:
        return "No required test passes on the real split."
    if leaky.problem:
        return f"With the leaky split: {leaky.problem}"
    if not leaky.leaks:
        if leaky.unable:
            return f"The tests call the split function in a way that cannot leak: {leaky.unable}."
        return "No required test calls the split function."
    if objecting := seen.objecting_tests():
        return f"{objecting[0]} fails on the leaky split, but also when the leak is switched off."
    for test, trial in seen.trials_of("leaky").items():
        if trial.outcome == "broke" and test in sound:
            return f"{test} only broke by accident ({trial.message}). Assert that the sides share no group."
    return (
        "Every test that passes on the real split also accepts a leaky one. Assert that they share no group."
    )
