"""The code location: the graph for every case that loads, and an error for every one that does not."""

import json
from collections.abc import Sequence
from contextlib import suppress

import dagster as dg

from validation_assets.assets.graph import build_definitions
from validation_assets.assets.metadata import dagster_name
from validation_assets.assets.nightly import nightly_definitions, schedule_problems
from validation_assets.assets.sensors import sensor_definitions
from validation_assets.case.case import Case
from validation_assets.case.pack import Loaded, bundled_packs, load_cases
from validation_assets.case.translate import build_case
from validation_assets.records.execution import Execution
from validation_assets.resources.catalog import Catalog


def location(packs: Sequence[str], execution: Execution) -> dg.Definitions:
    """Without `packs`, the bundled ones are shown, and nothing runs by itself."""
    loaded = load_cases(packs or bundled_packs())
    unfit = {case.name: fault for case in loaded.cases if (fault := _name_fault(case, loaded.cases))}
    loaded = Loaded(
        [case for case in loaded.cases if case.name not in unfit], [*loaded.problems, *unfit.values()]
    )
    own, earlier = {case.name: case for case in loaded.cases}, _cases_run_earlier(execution)
    cases = earlier | own if packs else own | earlier
    problems = [*loaded.problems, *schedule_problems(execution)]
    return dg.Definitions.merge(
        # Without a backend there are no cells, and the graph would conclude from none.
        build_definitions(Catalog([case for case in cases.values() if case.backends], execution)),
        nightly_definitions(loaded, execution, running=bool(packs)),
        sensor_definitions(Catalog(loaded.cases, execution)),
        dg.Definitions(assets=[_errors(problems)] if problems else []),
    )


def _name_fault(case: Case, cases: Sequence[Case]) -> str | None:
    """Why Dagster would refuse the whole location over this case's name."""
    watched = [dagster_name(each.name) for each in cases if each.watch]
    if "..." in case.name:
        return f'{case.origin.split("  ")[0]}  Dagster allows no "..." in the name "{case.name}".'
    if case.watch and watched.count(dagster_name(case.name)) > 1:
        return (
            f'{case.origin.split("  ")[0]}  "{case.name}" would share a sensor with another case. Rename it.'
        )
    return None


def _cases_run_earlier(execution: Execution) -> dict[str, Case]:
    cases = {}
    for path in sorted((execution.out / "cases").glob("*.json")):
        with suppress(Exception):  # such as one whose plugin is gone; its runs stay readable
            case = build_case(json.loads(path.read_bytes()))
            if case.name == path.stem and not _name_fault(case, ()):
                cases[case.name] = case
    return cases


def _errors(problems: Sequence[str]) -> dg.AssetsDefinition:
    listing = "\n".join(f"    {line}" for problem in problems for line in problem.splitlines())

    @dg.asset(group_name="errors", description=f"These have errors, and were left out.\n\n{listing}")
    def malformed_cases() -> None:
        raise dg.Failure(listing)

    return malformed_cases
