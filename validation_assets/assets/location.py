"""The code location: the graph for every case that loads, and an error for every one that does not."""

import json
from collections.abc import Sequence

import dagster as dg

from validation_assets.assets.graph import build_definitions
from validation_assets.assets.nightly import nightly_definitions
from validation_assets.assets.sensors import sensor_definitions
from validation_assets.loading.case import Case
from validation_assets.loading.pack import bundled_packs, load_cases
from validation_assets.loading.translate import build_case
from validation_assets.records.errors import InputError
from validation_assets.records.execution import Execution
from validation_assets.resources.catalog import Catalog


def location(packs: Sequence[str], execution: Execution) -> dg.Definitions:
    """Without `packs`, the bundled ones are shown, and nothing runs by itself."""
    loaded = load_cases(packs or bundled_packs())
    own, earlier = {case.name: case for case in loaded.cases}, _cases_run_earlier(execution)
    cases = earlier | own if packs else own | earlier
    return dg.Definitions.merge(
        build_definitions(Catalog(list(cases.values()), execution)),
        nightly_definitions(loaded, execution, running=bool(packs)),
        sensor_definitions(Catalog(loaded.cases, execution)),
        dg.Definitions(assets=[_errors(loaded.problems)] if loaded.problems else []),
    )


def _cases_run_earlier(execution: Execution) -> dict[str, Case]:
    cases = {}
    for path in sorted((execution.out / "cases").glob("*.json")):
        try:
            cases[path.stem] = build_case(json.loads(path.read_bytes()))
        except (InputError, ValueError):  # such as one whose plugin is gone; its runs stay readable
            continue
    return cases


def _errors(problems: Sequence[str]) -> dg.AssetsDefinition:
    listing = "\n".join(f"    {line}" for problem in problems for line in problem.splitlines())

    @dg.asset(group_name="errors", description=f"Some case files have errors, and were left out.\n\n{listing}")
    def malformed_cases() -> None:
        raise dg.Failure(listing)

    return malformed_cases
