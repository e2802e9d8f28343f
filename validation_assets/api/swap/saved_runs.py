"""A swap between backends of frozen runs. Nothing is fitted again."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from validation_assets.capabilities.swap.limits import SWAP_LIMITS
from validation_assets.case.translate import build_case
from validation_assets.data.weights import column_named, row_weights
from validation_assets.pipeline.assess import evidence_for
from validation_assets.pipeline.conclude import conclude
from validation_assets.records.cell import Cell
from validation_assets.records.dataset import Dataset
from validation_assets.records.errors import InputError, listed, unknown_name
from validation_assets.records.hashing import table_hash
from validation_assets.records.model import as_name
from validation_assets.records.result import CaseResult
from validation_assets.stats.metrics import default_metric
from validation_assets.store.run import Run
from validation_assets.store.store import Store

_ON_THE_METRICS_SCALE = [limit.key for limit in SWAP_LIMITS if limit.on_the_metrics_scale]


@dataclass(frozen=True)
class SavedEvidence:
    """What a swap needs of one run, or of two joined. `run` gives the facts."""

    run: Run
    settings: dict[str, Any]
    tables: Mapping[str, pd.DataFrame]
    cells: tuple[Cell, ...]
    models: Mapping[str, Path]
    smoke: bool

    @classmethod
    def of(cls, run: Run) -> "SavedEvidence":
        run.refuse_loading()
        result = run.result
        return cls(
            run, run.case_settings, run.tables, (*result.cells, *result.extra_cells), run.models, result.smoke
        )

    def conclude(
        self,
        swap: dict[str, Any],
        store: Store | None,
        name: str | None,
        seed: int,
        sections: Mapping[str, Any],
    ) -> CaseResult:
        """The run's own limits stand unless `swap` sets others. Its expectations do not: a leak that the
        case declared must still hold the swap back."""
        earlier = {
            key: value for key, value in (self.settings.get("swap") or {}).items() if value is not None
        }
        facts = self.run.report.facts
        primary = earlier.get("primary") or default_metric(facts.task)
        if swap.get("primary", primary) != primary:
            earlier = {key: value for key, value in earlier.items() if key not in _ON_THE_METRICS_SCALE}
        own: dict[str, Any] = {
            "swap": earlier | swap,
            "expect": [],
            "resampling_seed": seed or self.settings.get("resampling_seed", 0),
        }
        own |= {key: self._laid_over(key, value) for key, value in sections.items()}
        case = build_case(
            self.settings | own | {"name": name or as_name(f"{self.settings['name'][:95]}-swap")}
        )
        assert case.swap is not None
        tables = self.tables
        if (weight := sections.get("weight", facts.weight)) != facts.weight:
            weights, worth = row_weights(column_named(weight, "weight", tables["examples"], facts.left_out))
            tables = {**tables, "rows": tables["rows"].assign(weight=weights)}
            notes = (*facts.notes, f"{worth} The models were fitted without these weights.")
            facts = facts.model_copy(update={"weight": weight, "notes": notes})
        for key, section in case.sections_by_key.items():
            if key == "swap" or key in sections:
                section.validate_against(Dataset(facts, tables["examples"], tables["rows"], tables))
        evidence = evidence_for(case, facts, tables, self.cells)
        return conclude(
            case,
            evidence,
            store,
            models=self.models,
            smoke=self.smoke,
            release=self.run.report.provenance.release,
        )

    def _laid_over(self, key: str, value: Any) -> Any:
        """A new threshold keeps the run's costs, and a new limit its other limits."""
        if not isinstance(value, Mapping):
            return value
        earlier = dict(self.settings.get(key) or {})
        if key == "decision" and {"threshold", "goal"} & value.keys():
            earlier |= {"threshold": None, "goal": None}
        if key == "require":
            return earlier | {name: earlier.get(name, {}) | dict(own) for name, own in value.items()}
        return earlier | dict(value)


def backend_of(run: Run, name: str | None) -> str:
    names = list(dict.fromkeys(cell.backend for cell in run.result.cells))
    if name is None and len(names) != 1:
        raise InputError(f"{run.path} has the backends {listed(names, 30)}. Name one, as RUN_DIR:BACKEND.")
    if name is not None and name not in names:
        raise InputError(unknown_name(name, f"a backend of {run.path}", names))
    return name or names[0]


def joined(old: Run, incumbent: str, new: Run, candidate: str) -> tuple[SavedEvidence, str]:
    """The candidate's run with the incumbent's backend added to it, and that backend's name there."""
    first, second = SavedEvidence.of(old), SavedEvidence.of(new)
    _refuse_other_evidence(old, new)
    taken = {cell.backend.casefold() for cell in second.cells}
    name = as_name(f"{incumbent[:80]}.{old.result.run_id}") if incumbent.casefold() in taken else incumbent
    added = [each | {"name": name} for each in first.settings["backends"] if each["name"] == incumbent]
    if not added or not second.settings["backends"]:
        raise InputError(
            "A run of prediction files has no backend to set beside another run's. Compare the files."
        )
    tables = {}
    for key, table in second.tables.items():
        if "backend" in table and key != "examples" and key in first.tables:
            theirs = first.tables[key][first.tables[key]["backend"] == incumbent].assign(backend=name)
            table = pd.concat([theirs, table], ignore_index=True)
        tables[key] = table
    for key in {"calls", "prompts"} & first.tables.keys() - tables.keys():
        tables[key] = first.tables[key][first.tables[key]["backend"] == incumbent].assign(backend=name)
    cells = [cell.model_copy(update={"backend": name}) for cell in first.cells if cell.backend == incumbent]
    settings = second.settings | {"backends": [*added, *second.settings["backends"]]}
    return SavedEvidence(
        new, settings, tables, (*cells, *second.cells), second.models, first.smoke or second.smoke
    ), name


def _refuse_other_evidence(old: Run, new: Run) -> None:
    facts = [run.report.facts for run in (old, new)]
    rows = [run.tables["rows"] for run in (old, new)]

    def same(name: str) -> bool:
        return table_hash(old.tables[name]) == table_hash(new.tables[name])

    def same_column(name: str) -> bool:
        columns = [table[name].astype(object) if name in table else pd.Series() for table in rows]
        return bool(columns[0].equals(columns[1]))

    differences = {
        "rows": not same_column("id"),
        "targets": not same_column("y") or len({(each.task, each.classes) for each in facts}) > 1,
        "groups": not same_column("group"),
        "splits": not same("splits"),
        "seeds": old.case_settings["seeds"] != new.case_settings["seeds"],
        "sources": not same("examples")
        and len({tuple(sorted(each.sources.values())) or id(each) for each in facts}) > 1,
    }
    if all("grades" in run.tables for run in (old, new)):
        judges = {key for run in (old, new) for key in run.tables["grades"]["judge"].unique()}
        differences |= {
            "gold answers or documents": not same("cases") or not same("examples"),
            "rubrics or judges (grade one again with --outputs-from)": len(judges) > 1,
        }
    if found := [name for name, differs in differences.items() if differs]:
        raise InputError(f"The two runs cannot be paired: they have different {listed(found, 8)}.")
