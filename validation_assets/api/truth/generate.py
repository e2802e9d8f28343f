"""A scenario to a dataset folder: the table, `dataset.json` and `generation.json`."""

import json
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from validation_assets import __version__
from validation_assets.capabilities.truth import generators
from validation_assets.capabilities.truth.scenario import Scenario
from validation_assets.case.translate import build_case
from validation_assets.pipeline.prepare import assign_splits, load_dataset
from validation_assets.records.errors import InputError, listed
from validation_assets.records.hashing import code_hash, file_hash, fingerprint
from validation_assets.records.model import Model

TABLE, DESCRIPTION, GENERATION = "table.parquet", "dataset.json", "generation.json"
_PREVIEW_ROWS = 2000


class Generation(Model):
    """The content of `generation.json`. It holds no date, since its hash enters a run's fingerprint."""

    specification: dict[str, Any]
    recipe: str
    """A hash of all in the specification that decides the table's values."""
    generator_version: str
    seed: int
    sha256: str
    """Of the table."""
    drafted_by: str

    @property
    def scenario(self) -> Scenario:
        return Scenario.of(self.specification)


@dataclass(frozen=True)
class GeneratedFolder:
    folder: Path
    reused: bool
    """The recipe had been generated before, so nothing was sampled."""


def generate(scenario: Scenario, folder: Path, *, replace: bool = False) -> GeneratedFolder:
    """Raises `InputError`, having changed nothing, for a table that the pipeline could not use.

    With `replace`, an earlier generation in `folder` gives way. Anything else there is never overwritten.
    """
    specification = scenario.model_dump(mode="json", exclude_defaults=True)
    recipe = fingerprint(scenario.generator().model_dump(mode="json"), list(scenario.features), scenario.seed)
    present = generation_in(folder)
    if present and present.recipe == recipe and present.specification == specification:
        if not (folder / DESCRIPTION).exists():  # without it, a run would not be stamped as synthetic
            _describe(scenario, folder)
        return GeneratedFolder(folder, reused=True)
    if present and not replace:
        raise InputError(f'Another variant is already saved as "{folder.name}". Give this one a new name.')
    if not present and folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(
            f"{folder} holds files that were not generated, or that have changed. Choose another."
        )
    twin = _generated_before(recipe, folder.parent)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
        staged = Path(scratch)
        if twin:
            shutil.copyfile(twin[0] / TABLE, staged / TABLE)
            _describe(scenario, staged)
        else:
            _sample(scenario, staged)
        record = Generation(
            specification=specification,
            recipe=recipe,
            generator_version=twin[1].generator_version if twin else _generator_version(),
            seed=scenario.seed,
            sha256=file_hash(staged / TABLE),
            drafted_by=scenario.drafted_by,
        )
        (staged / GENERATION).write_text(record.model_dump_json(indent=1), encoding="utf-8")
        folder.mkdir(exist_ok=True)
        for name in (GENERATION, TABLE, DESCRIPTION):  # so that it is never usable without its stamp
            (staged / name).replace(folder / name)
    return GeneratedFolder(folder, reused=twin is not None)


def preview(scenario: Scenario) -> pd.DataFrame:
    """A sample that has passed the same checks as a saved table. Nothing is kept."""
    with tempfile.TemporaryDirectory() as scratch:
        return _sample(scenario.sample(_PREVIEW_ROWS), Path(scratch))


def generation_in(folder: Path, recipe: str | None = None) -> Generation | None:
    """None unless the folder's table is still as it was generated, and from `recipe` if that is given."""
    try:
        record = Generation.model_validate_json((folder / GENERATION).read_bytes())
        return (
            record if recipe in (None, record.recipe) and file_hash(folder / TABLE) == record.sha256 else None
        )
    except (OSError, ValueError):
        return None


def _generated_before(recipe: str, parent: Path) -> tuple[Path, Generation] | None:
    folders = (file.parent for file in parent.glob(f"*/{GENERATION}"))
    return next(((folder, record) for folder in folders if (record := generation_in(folder, recipe))), None)


def _generator_version() -> str:
    return f"{__version__}+{code_hash(Path(generators.__file__).parent)[:12]}"


def _sample(scenario: Scenario, folder: Path) -> pd.DataFrame:
    try:
        with np.errstate(over="raise"):
            (table,) = scenario.generator().plant(scenario.seed).tables.values()
    except (OverflowError, FloatingPointError):
        raise InputError("A mean, spread, weight or scale is too large to compute with. Lower it.") from None
    table.to_parquet(folder / TABLE, index=False)
    _describe(scenario, folder)
    _require_usable(scenario, table, folder)
    return table


def _describe(scenario: Scenario, folder: Path) -> None:
    outcome = scenario.outcome
    description = {
        "file": TABLE,
        "target": outcome.name,
        "task": "regression" if outcome.task == "regression" else "classification",
        "drop_columns": [scenario.generator().key],
        "categorical_columns": [name for name, feature in scenario.features.items() if feature.categories],
        **({"positive": list(outcome.shares)[1]} if outcome.task == "binary" else {}),
    }
    (folder / DESCRIPTION).write_text(json.dumps(description, indent=1), encoding="utf-8")


def _require_usable(scenario: Scenario, table: pd.DataFrame, folder: Path) -> None:
    """Reads the folder back as a run would, and splits it."""
    case = build_case({"name": scenario.name, "data": {"file": folder}})
    dataset = load_dataset(case)
    assign_splits(case, dataset)
    facts, problems = dataset.facts, []
    for name in scenario.generator().specs:
        if name not in facts.features:
            problems.append(
                f'"{name}" would not count as a predictor: {facts.left_out.get(name, "renamed")}.'
            )
        elif len(lost := table[name][dataset.examples[name].isna()].dropna().unique()):
            problems.append(f'In "{name}", {listed(lost)} would be read as a gap. Call it something else.')
        elif dataset.examples[name].nunique() < 2:
            problems.append(f'"{name}" would have only one value. Widen it, or give it more decimals.')
    if dataset.rows["y"].nunique() < max(2, len(scenario.outcome.shares)):
        problems.append(f'The target "{facts.target}" would have too few different values.')
    if problems:
        raise InputError(*problems)
