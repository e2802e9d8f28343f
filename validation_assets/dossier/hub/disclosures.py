"""The file in which a team explains its failures."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, StringConstraints

from validation_assets.config.yaml_file import read_yaml
from validation_assets.dossier.hub.listing import Listing
from validation_assets.records.errors import InputError, unknown_name
from validation_assets.records.model import Model

_SHORTEST_ID = 6


def _not_a_decimal(value: object) -> object:
    if isinstance(value, float):
        raise ValueError("reads as a decimal number, in which 2.10 and 2.1 are the same. Put it in quotes.")
    return value


Statement = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Label = Annotated[Statement, BeforeValidator(_not_a_decimal)]


class Disclosure(Model):
    run: Label
    """The id of a failed run, or its start. Repeats of the same failure are covered too."""
    release: Label | None = None
    """Tells failures apart when the very same run came back in a later release."""
    what_happened: Statement
    root_cause: Statement
    resolved_in: Label | None = None
    """The release that fixes it. Leave it out until there is one."""


class Retirement(Model):
    case: Label
    """A case that is no longer run. It leaves the count of cases, and its runs and failures stay."""
    pack: Label | None = None
    """Needed only when two packs have a case of this name."""
    reason: Statement


class RetirementRecord(Retirement):
    last_run: str
    """The folder of the case's latest run when this was first published. A later run ends the retirement."""


class _File(Model):
    disclosures: tuple[Disclosure, ...] | None = None
    retired: tuple[Retirement, ...] | None = None


def read_retirements(
    path: Path, runs: Sequence[Listing], published: Sequence[RetirementRecord]
) -> list[RetirementRecord]:
    file = read_yaml(path)
    latest = {(run.pack, run.case): run for run in sorted(runs, key=lambda run: run.created)}
    known = {(each.pack, each.case, each.reason): each for each in published}
    found, problems = [], []
    for position, told in enumerate(file.parse(_File).retired or ()):
        named = [run for run in latest.values() if run.case == told.case and told.pack in (None, run.pack)]
        if len(named) == 1:
            (run,) = named
            new = RetirementRecord(case=run.case, pack=run.pack, reason=told.reason, last_run=run.folder)
            found.append(known.get((run.pack, run.case, told.reason), new))
            continue
        problem = unknown_name(told.case, "a case with runs here", {case for _, case in latest})
        problem = f'"{told.case}" is in several packs. Say which with "pack".' if named else problem
        problems.append(f"{file.where(('retired', position, 'case'))}: {problem}")
    if problems:
        raise InputError(*problems)
    return found


def read_disclosures(path: Path, runs: Sequence[Listing]) -> dict[str, Disclosure]:
    """By the folder of each failed run that is named. One that gives a release wins over one without."""
    file = read_yaml(path)
    told = file.parse(_File).disclosures or ()
    found: dict[str, Disclosure] = {}
    seen, problems = set(), []
    for position, disclosure in enumerate(told):
        named = [
            run
            for run in runs
            if run.run_id.startswith(disclosure.run.lower()) and disclosure.release in (None, run.release)
        ]
        failed = [run for run in named if run.failed and not run.smoke]
        if len(disclosure.run) < _SHORTEST_ID or len({run.run_id for run in named}) > 1:
            problem = "is too short to name one run. Give more of the id."
        elif not named:
            where = f"of release {disclosure.release}" if disclosure.release else "in this store or hub"
            problem = f"is not the id of a run {where}."
        elif not failed:
            problem = "is a smoke run or did not fail, so it needs no disclosure."
        elif (failed[0].run_id, disclosure.release) in seen:
            problem = 'is disclosed twice. If it failed again later, tell the two apart with "release".'
        else:
            seen.add((failed[0].run_id, disclosure.release))
            found |= {
                run.folder: disclosure for run in failed if disclosure.release or run.folder not in found
            }
            continue
        problems.append(f'{file.where(("disclosures", position, "run"))}: "{disclosure.run}" {problem}')
    if problems:
        raise InputError(*problems)
    return found
