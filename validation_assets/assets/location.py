"""The code location: the graph for every case that loads, and an error for every one that does not."""

from collections.abc import Sequence
from contextlib import suppress

import dagster as dg

from validation_assets.assets.case_index import case_index
from validation_assets.assets.graph import build_definitions
from validation_assets.assets.hub import hub_definitions
from validation_assets.assets.malformed import flag_malformed, malformed_definitions
from validation_assets.assets.metadata import dagster_name
from validation_assets.assets.monitored import monitored_definitions
from validation_assets.assets.nightly import nightly_by_hand, nightly_definitions, schedule_problems
from validation_assets.assets.upkeep import upkeep_definitions
from validation_assets.assets.versions import version_definitions
from validation_assets.case.case import Case
from validation_assets.case.pack import Loaded, bundled_packs, load_cases, locate, read_pack
from validation_assets.operations.alerts import Alerts
from validation_assets.operations.remembered import origins, remembered
from validation_assets.records.errors import InputError
from validation_assets.records.execution import Execution
from validation_assets.resources.catalog import Catalog
from validation_assets.resources.version_catalog import VersionCatalog
from validation_assets.store.store import Store


def location(packs: Sequence[str], execution: Execution, *, shared_cells: bool = False) -> dg.Definitions:
    """Without `packs`, the bundled ones are shown, and no case runs by itself."""
    loaded = load_cases(packs or bundled_packs())
    unfit = {case.name: fault for case in loaded.cases if (fault := _name_fault(case, loaded.cases))}
    own = {case.name: case for case in loaded.cases if case.name not in unfit}
    earlier = _run_earlier(Store.of(execution), packs)
    others = {case.name: case for case in earlier.cases if case.name not in unfit}
    cases = list((others | own if packs else own | others).values())
    problems = [*loaded.problems, *unfit.values(), *earlier.problems, *schedule_problems(execution)]
    # Without a backend there are no cells, and the graph would conclude from none.
    fitted = Catalog([case for case in cases if case.backends], execution)

    def run_all(context: dg.AssetExecutionContext) -> None:
        flag_malformed(problems, Alerts.of(execution))
        nightly_by_hand(list(own.values()), problems, execution, context)

    return dg.Definitions.merge(
        build_definitions(fitted, shared_cells=shared_cells, run_all=run_all),
        case_index([case for case in cases if case.backends or case.name in own], fitted.store),
        nightly_definitions(list(own.values()), execution, running=bool(packs)),
        monitored_definitions(list(own.values()), execution, running=bool(packs)),
        version_definitions(VersionCatalog(list(own.values()), execution)),
        hub_definitions(execution, running=bool(packs)),
        upkeep_definitions(cases, execution),
        malformed_definitions(list(dict.fromkeys(problems)), Alerts.of(execution)),
    )


def _run_earlier(store: Store, packs: Sequence[str]) -> Loaded:
    """Of a pack that is being served only the files count, also for a copy that does not know its file."""
    found = remembered(store)
    served = {_pack_name(pack) for pack in packs} - {None}
    cases = [
        case
        for case in found.cases
        if (case.pack not in served or case.name in {origin.case for origin in origins(store)})
        and not case.name.endswith(".versions")
        and not _name_fault(case, ())
    ]
    return Loaded(cases, [problem for _, problems in found.broken for problem in problems])


def _pack_name(place: str) -> str | None:
    with suppress(InputError):
        path = locate(place)
        return read_pack(path if path.is_dir() else path.parent)[0].name
    return None


def _name_fault(case: Case, cases: Sequence[Case]) -> str | None:
    """Why Dagster would refuse the whole location over this case's name."""
    watched = [dagster_name(each.name) for each in cases if each.watch]
    monitored = [dagster_name(each.name) for each in cases if each.monitor]
    if "..." in case.name:
        return f'{case.origin.split("  ")[0]}  Dagster allows no "..." in the name "{case.name}".'
    if case.watch and watched.count(dagster_name(case.name)) > 1:
        return (
            f'{case.origin.split("  ")[0]}  "{case.name}" would share a sensor with another case. Rename it.'
        )
    if case.monitor and monitored.count(dagster_name(case.name)) > 1:
        return f'{case.origin.split("  ")[0]}  "{case.name}" would share a job with another case. Rename it.'
    return None
