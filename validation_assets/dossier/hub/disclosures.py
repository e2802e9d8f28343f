"""The file in which a team explains its failures."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, StringConstraints

from validation_assets.config.yaml_file import read_yaml
from validation_assets.dossier.hub.listing import Listing
from validation_assets.records.errors import InputError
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


class _File(Model):
    disclosures: tuple[Disclosure, ...] | None = None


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
