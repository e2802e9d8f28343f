"""What came before this commit: the base's configuration, and earlier training runs."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from validation_assets.capabilities.gate.configuration.gate_case import GateCase
from validation_assets.capabilities.gate.configuration.gate_file import USUAL_NAMES, read_configuration
from validation_assets.capabilities.gate.configuration.protocol import requirements_in
from validation_assets.capabilities.gate.configuration.recorded_split import recorded_split
from validation_assets.capabilities.gate.configuration.weakening import weakenings
from validation_assets.capabilities.gate.observations import Comparison, TrainingRun
from validation_assets.capabilities.gate.steps.target import Target
from validation_assets.checks.split.trained_on_future import future_rows
from validation_assets.records.dataset import Array, Dataset, partitions_of
from validation_assets.records.errors import InputError, listed
from validation_assets.records.grouping import derive_group
from validation_assets.store.run import Run
from validation_assets.store.store import Store


def compare_with_base(target: Target, base: str) -> list[Comparison]:
    """A configuration under a new name is compared with the old one, so that renaming it hides nothing."""
    for path in (target.file, *(target.folder / name for name in USUAL_NAMES), *_renamed_from(target, base)):
        if (content := target.git.content(base, path)) is None:
            continue
        with TemporaryDirectory() as folder:
            (copy := Path(folder, path.name)).write_bytes(content)
            try:
                before = read_configuration(copy)
            except InputError:
                return [
                    Comparison(file=path.name, weakened="the base's is invalid, so they cannot be compared")
                ]
        changes = [*weakenings(before, target.configured), *_lost_requirements(target, base, before)]
        return [Comparison(file=path.name, weakened=change) for change in changes or [""]]
    return []


def _renamed_from(target: Target, base: str) -> list[Path]:
    entries = target.git.entries("diff", "--name-status", "--find-renames", "--diff-filter=R", base, "HEAD")
    top, pairs = target.git.top, zip(entries[1::3], entries[2::3], strict=True)
    return [top / old for old, new in pairs if top / new == target.file]


def _lost_requirements(target: Target, base: str, before: GateCase) -> Iterator[str]:
    name = before.gate.protocol
    if (
        name
        and name == target.configured.gate.protocol
        and (old := target.git.content(base, target.folder / name))
    ):
        new = (target.folder / name).read_bytes()
        kept, demanded = [each.text for each in requirements_in(new, name)], requirements_in(old, name)
        if lost := [f'"{each.text}"' for each in demanded if each.text not in kept]:
            yield f"{name} no longer says {listed(lost, 3)}"
        elif not demanded and old.split() != new.split():
            yield f"{name} changed, and its requirements cannot be compared"


def runs_in_manifests(target: Target, dataset: Dataset) -> Iterator[TrainingRun]:
    ids = pd.Index(dataset.rows["id"])
    for path in target.manifests:
        name = target.name_of(path)
        try:
            train, test = (ids.get_indexer(side) for side in recorded_split(path, target.configured.data.id))
        except InputError as error:
            yield TrainingRun(name=name, state="unknown", reason=str(error))
        else:
            yield _judged(name, _keys(dataset.rows, target.configured), [(train, test)])


def runs_in_store(store: Store, configured: GateCase) -> Iterator[TrainingRun]:
    """Assay's own runs that fitted models on a table with the same group column."""
    if not (configured.gate.unseen and (group := configured.data.grouping)):
        return
    for path in store.runs():
        if not (path / "evidence" / "predictions.parquet").exists():
            continue
        name = f"{path.parent.name}/{path.name}"
        try:
            run = Run.open(path)
            if "splits" not in run.tables or group.column not in run.tables["examples"]:
                continue
            splits = [sides for sides in partitions_of(run.tables["splits"]).values() if len(sides[0])]
            groups = derive_group(run.tables["examples"][group.column], group.pattern)
        except (OSError, ValueError, KeyError) as error:
            yield TrainingRun(name=name, state="unknown", reason=f"It cannot be read: {error}")
            continue
        if splits:
            yield _judged(name, pd.DataFrame({"group": groups}), splits)


def _keys(rows: pd.DataFrame, configured: GateCase) -> pd.DataFrame:
    return rows.filter(["group", "time"] if configured.gate.unseen else ["time"])


def _judged(name: str, keys: pd.DataFrame, splits: Sequence[tuple[Array, Array]]) -> TrainingRun:
    """Rows that today's metadata lacks cannot clear a run, but neither do they hide a leak among the rest."""
    doubt, is_known = "", np.append(keys.notna().all(axis=1).to_numpy(), False)
    for sides in splits:
        train, test = (rows[is_known[rows]] for rows in sides)
        if unknown := sum(map(len, sides)) - len(train) - len(test):
            doubt = f"Rows that the metadata lacks, or that have no group: {unknown:,}."
        if not (len(train) and len(test)):
            doubt = doubt or "One side is empty."
        elif "group" in keys and (both := set(keys["group"].take(train)) & set(keys["group"].take(test))):
            return TrainingRun(name=name, state="affected", reason=f"Groups on both sides: {len(both):,}.")
        elif "time" in keys and (late := len(future_rows(keys["time"].to_numpy(), train, test))):
            return TrainingRun(
                name=name, state="affected", reason=f"Training rows from the future: {late:,}."
            )
    if doubt:
        return TrainingRun(name=name, state="unknown", reason=doubt)
    return TrainingRun(name=name, state="not affected", reason="Its recorded split keeps the sides apart.")
