"""Steps 3 and 4: runs the required tests on the real split, and on a leaky one."""

import json
from collections.abc import Sequence
from typing import Any

from validation_assets.capabilities.gate.configuration.gate_case import GateCase
from validation_assets.capabilities.gate.observations import (
    SINGLE_LEAKS,
    Arm,
    GuardTrial,
    Observations,
    RequiredPath,
    Session,
)
from validation_assets.capabilities.gate.steps.calls import read_records
from validation_assets.capabilities.gate.steps.definition import Definition
from validation_assets.capabilities.gate.steps.scratch import Scratch

_WORST_LAST = ("collected", "passed", "skipped", "broke", "failed")
_NO_TESTS = 5
"""The exit code of pytest when it collects nothing."""


def run_required_tests(pristine: Scratch, paths: Sequence[str]) -> Observations:
    present = _present(pristine, paths)
    seen, passes = Observations(), list[list[str]]()
    if present:
        with pristine.copy() as scratch:
            seen, records = _session(scratch, "real", present)
        sound = seen.sound_tests("real")
        passes = list(
            {
                each["test"]: each["under"] for each in records if "under" in each and each["test"] in sound
            }.values()
        )
    required = [
        RequiredPath(path=path, exists=path in present, passed=sum(path in under for under in passes))
        for path in paths
    ]
    return seen.model_copy(update={"required_paths": tuple(required)})


def run_guard_experiment(
    pristine: Scratch, configured: GateCase, definition: Definition, seen: Observations
) -> Observations:
    """Adds the leaky arm to the real one, and the further arms for the tests that object to it."""
    if not any(trial.outcome == "passed" for trial in seen.trials):
        return seen
    seen = _with_stand_in(pristine, configured, definition, seen, "leaky")
    if seen.objecting_tests():
        seen = _with_stand_in(pristine, configured, definition, seen, "control")
    if seen.guards() and configured.data.time and configured.data.group and configured.gate.unseen:
        for arm in SINGLE_LEAKS:
            seen = _with_stand_in(pristine, configured, definition, seen, arm)
    return seen


def _with_stand_in(
    pristine: Scratch, configured: GateCase, definition: Definition, seen: Observations, arm: Arm
) -> Observations:
    group = configured.data.grouping if configured.gate.unseen else None
    with pristine.copy() as scratch:
        settings = {
            "arm": arm,
            "id": configured.data.id,
            "group": group.column if group else None,
            "pattern": group.pattern if group else None,
            "time": configured.data.time,
            "date_format": configured.data.read.date_format,
        }
        (scratch.home / "leak.json").write_text(json.dumps(settings), encoding="utf-8")
        # By its full path, since a test may start Python with an environment of its own.
        reach = f"__import__('sys').path.append({str(scratch.tools)!a})"
        try:
            definition.wrap(scratch.folder, f"{reach} or __import__('assay_gate_leak').stand_in")
        except SyntaxError as error:
            added = Observations(
                sessions=(Session(arm=arm, problem=f"{definition.file} cannot be parsed: {error}."),)
            )
        else:
            only = None if arm == "leaky" else seen.objecting_tests()
            added, _ = _session(scratch, arm, _present(scratch, configured.gate.regression_tests), only)
    return seen.model_copy(
        update={"sessions": seen.sessions + added.sessions, "trials": seen.trials + added.trials}
    )


def _present(scratch: Scratch, paths: Sequence[str]) -> list[str]:
    files = {path: scratch.folder / path.partition("::")[0] for path in paths}
    return [
        path for path, file in files.items() if file.exists() and file.resolve().is_relative_to(scratch.tree)
    ]


def _session(
    scratch: Scratch, arm: Arm, paths: Sequence[str], only: Sequence[str] | None = None
) -> tuple[Observations, list[dict[str, Any]]]:
    (scratch.home / "tests.json").write_text(json.dumps({"paths": paths, "only": only}), encoding="utf-8")
    options = [
        "-p",
        "assay_gate_plugin",
        "-q",
        "--maxfail=0",
        "--continue-on-collection-errors",
        "--color=no",
    ]
    ending = scratch.run(["-m", "pytest", *options, *(f"./{path}" for path in paths)])
    records = read_records(scratch.home / "trials.jsonl")
    worst: dict[str, GuardTrial] = {}
    for record in sorted(records, key=lambda record: _WORST_LAST.index(record["outcome"])):
        message = scratch.portable(record.get("message", ""))
        if message or record["test"] not in worst or record["outcome"] != worst[record["test"]].outcome:
            worst[record["test"]] = GuardTrial(
                arm=arm, test=record["test"], outcome=record["outcome"], message=message
            )
    objected = any(trial.outcome in ("failed", "broke") for trial in worst.values())
    is_whole = (scratch.home / "finished").exists() and ending.code in ((1,) if objected else (0, _NO_TESTS))
    calls = read_records(scratch.home / "leaks.jsonl")
    session = Session(
        arm=arm,
        problem="" if is_whole else f"pytest did not finish cleanly; {ending.told}",
        leaks=sum("unable" not in call for call in calls),
        unable=scratch.portable(next((call["unable"] for call in calls if "unable" in call), "")),
    )
    return Observations(sessions=(session,), trials=tuple(worst[test] for test in sorted(worst))), records
