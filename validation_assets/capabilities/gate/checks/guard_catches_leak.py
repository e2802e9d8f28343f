from collections.abc import Iterator
from itertools import compress

from validation_assets.capabilities.gate.checks.base import StepCheck
from validation_assets.capabilities.gate.observations import SINGLE_LEAKS, Arm, Observations
from validation_assets.checks.base import Output
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Table
from validation_assets.records.verdict import Verdict

_ASSERTIONS: dict[Arm, str] = {
    "group_only": "the sides share no group",
    "time_only": "no training row is later than a test row",
}


class GuardCatchesLeak(StepCheck):
    """Detects that no required test would notice if the split began to leak.

    The tests run on a scratch copy whose split function exchanges rows between the sides. A guard passes on
    the real split, rejects the leaky one, and passes on another sound one. Where both a group and a time are
    declared, each needs a guard. Add a test that calls the split function and asserts what must hold.
    """

    check: str = "guard_catches_leak"
    unseen: bool = True
    """Whether the groups need a guard. In a split by time over a panel they do not."""

    def judge(self, seen: Observations, evidence: Evidence) -> Iterator[Output]:
        declared = self.unseen and evidence.facts.group, evidence.facts.time
        leaks, guards = list(compress(SINGLE_LEAKS, declared)), seen.guards()
        unguarded = [arm for arm in leaks if not set(guards) & set(seen.objecting_tests(arm))]
        if not guards:
            advice = f"Assert that {' and that '.join(_ASSERTIONS[arm] for arm in leaks)}."
            yield self.undecided(f"No guard was shown to catch a leak. {_why_not(seen, advice)}")
        elif len(leaks) > 1 and unguarded:
            session = seen.session(unguarded[0])
            obstacle = session and (session.problem or (not session.leaks and session.unable))
            yield self.undecided(
                f"No guard was shown to check that {_ASSERTIONS[unguarded[0]]}. "
                + (f"That leak could not be tried alone: {obstacle}" if obstacle else "Assert that too.")
            )
        else:
            message = f"Passes on the real split and fails on a leaky one: {listed(guards, 3)}."
            yield self.finding(Verdict.PASS, message, value=len(guards), details={"guards": guards})
        real = seen.trials_of("real")
        rows = [
            (test, real[test].outcome, f"{trial.outcome}: {trial.message}", test in guards)
            for test, trial in seen.trials_of("leaky").items()
            if test in real and trial.outcome in ("failed", "broke")
        ]
        if rows:
            columns = ("Test", "Real split", "Leaky split", "Counts as a guard")
            yield Table(title="Tests that did not pass on a leaky split", columns=columns, rows=tuple(rows))


def _why_not(seen: Observations, advice: str) -> str:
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
        return (
            f"{objecting[0]} fails on the leaky split, but also on a sound one, as if it pinned the rows. "
            f"Add a test of its own. {advice}"
        )
    for test, trial in seen.trials_of("leaky").items():
        if trial.outcome == "broke" and test in sound:
            return f"{test} only broke by accident ({trial.message}). {advice}"
    return f"Every test that passes on the real split also accepts a leaky one. {advice}"
