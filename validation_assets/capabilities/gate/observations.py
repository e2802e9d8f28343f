"""What the gate saw in a repository. Each list is an evidence table, and none holds a verdict."""

from collections.abc import Mapping
from typing import Literal, Self, get_args

import pandas as pd

from validation_assets.records.model import Model

Step = Literal["inspect_split", "verify_split_overlap", "find_invariant_tests", "regression_tests"]
STEPS: tuple[Step, ...] = get_args(Step)

Arm = Literal["real", "leaky", "control", "group_only", "time_only"]
"""The tests run on the commit, on a leaky split, on a sound one, and on splits that leak in one way only."""
SINGLE_LEAKS: tuple[Arm, ...] = ("group_only", "time_only")


class CommitBinding(Model):
    commit: str
    base: str = ""
    """The commit at which this one left `base_ref`."""
    base_ref: str = ""
    assay_version: str
    assay_commit: str = ""
    assay_code: str
    python: str


class Hashed(Model):
    role: Literal["configuration", "metadata", "protocol", "manifest"]
    path: str
    sha256: str


class Inspection(Model):
    file: str = ""
    problem: str = ""


class Indicator(Model):
    file: str
    line: int
    code: str
    risk: str


class SplitCall(Model):
    seed: int
    train: int = 0
    test: int = 0
    unknown_ids: str = ""
    problem: str = ""


class Session(Model):
    """One start of pytest."""

    arm: Arm
    problem: str = ""
    """Why its results are not whole."""
    leaks: int = 0
    """How many calls of the split function were answered with another split."""
    unable: str = ""
    """Why a call could not be."""


class GuardTrial(Model):
    """One test in one arm."""

    arm: Arm
    test: str
    outcome: Literal["passed", "skipped", "failed", "broke", "collected"]
    """`failed` is a deliberate rejection, `broke` any other exception, `collected` a file that loaded."""
    message: str = ""


class RequiredPath(Model):
    path: str
    exists: bool
    passed: int = 0


class Perturbation(Model):
    change: str
    outcome: Literal["same", "changed", "raised"]
    detail: str = ""


class Comparison(Model):
    """The configuration against the base's."""

    file: str = ""
    """Empty if the base has none."""
    weakened: str = ""


class Requirement(Model):
    source: str
    text: str
    self_declared: bool = False


class TrainingRun(Model):
    name: str
    state: Literal["affected", "not affected", "unknown"]
    reason: str


class Explanation(Model):
    author: str
    text: str


class Observations(Model):
    binding: tuple[CommitBinding, ...] = ()
    hashes: tuple[Hashed, ...] = ()
    inspections: tuple[Inspection, ...] = ()
    indicators: tuple[Indicator, ...] = ()
    calls: tuple[SplitCall, ...] = ()
    sessions: tuple[Session, ...] = ()
    trials: tuple[GuardTrial, ...] = ()
    required_paths: tuple[RequiredPath, ...] = ()
    perturbations: tuple[Perturbation, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    requirements: tuple[Requirement, ...] = ()
    earlier_runs: tuple[TrainingRun, ...] = ()
    explanations: tuple[Explanation, ...] = ()

    def tables(self) -> dict[str, pd.DataFrame]:
        listed = self.model_dump(mode="json")
        return {f"gate_{name}": pd.DataFrame(records) for name, records in listed.items() if records}

    @classmethod
    def of(cls, tables: Mapping[str, pd.DataFrame]) -> Self:
        saved = [name for name in cls.model_fields if f"gate_{name}" in tables]
        return cls.model_validate({name: tables[f"gate_{name}"].to_dict("records") for name in saved})

    def session(self, arm: Arm) -> Session | None:
        return next((session for session in self.sessions if session.arm == arm), None)

    def trials_of(self, arm: Arm) -> dict[str, GuardTrial]:
        return {trial.test: trial for trial in self.trials if trial.arm == arm}

    def sound_tests(self, arm: Arm) -> set[str]:
        return {
            test for test, trial in self.trials_of(arm).items() if trial.outcome in ("passed", "collected")
        }

    def objecting_tests(self, arm: Arm = "leaky") -> list[str]:
        """Those that pass on the commit and reject this arm's split."""
        sound, session = self.sound_tests("real"), self.session(arm)
        trials = self.trials_of(arm).values() if session and session.leaks else ()
        return [trial.test for trial in trials if trial.outcome == "failed" and trial.test in sound]

    def guards(self) -> list[str]:
        """Those that tell a leaky split from a sound one."""
        cleared = self.sound_tests("control")
        return [test for test in self.objecting_tests() if test in cleared]
