"""The IO manager: Parquet under fingerprints, and a note of which entries each partition last gave."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import dagster as dg
import pandas as pd

from validation_assets.case.stamps import case_stamps
from validation_assets.config.files import write_atomically
from validation_assets.config.user_code import code_identity
from validation_assets.records.hashing import fingerprint
from validation_assets.resources.catalog import Catalog
from validation_assets.resources.refusal import StageRefusal
from validation_assets.store.entry import Bundle, Entry

CellEntries = dict[str, list[Entry]]
"""Entries by partition key."""


@dataclass(frozen=True)
class CellOutput:
    """What workers answered, by asset and partition. Each saved its own tables, so that a kill loses none."""

    entries: dict[dg.AssetKey, CellEntries]


class ParquetIOManager(dg.IOManager):
    """A stage of a case gives a `Bundle`, and is loaded as an `Entry`.

    Cells give a `CellOutput`. They are loaded as `CellEntries`, in which a cell that has not run is empty,
    or as a `DataFrame` of their predictions.
    """

    def __init__(self, catalog: Catalog) -> None:
        self.catalog, self.store = catalog, catalog.store
        # Held in memory, since another run may be writing the notes of a case with the same name.
        self._own: dict[tuple[dg.AssetKey, str], list[Entry]] = {}

    def handle_output(self, context: dg.OutputContext, obj: Bundle | CellOutput) -> None:
        if isinstance(obj, CellOutput):
            self.save_cells(obj)
            return
        entry, asset, key = self.store.save(obj), context.asset_key, context.asset_partition_key
        if isinstance(obj.tables, dict):
            obj.tables.clear()  # Dagster holds every output until the run ends, and the entry has them now.
        context.add_output_metadata(
            {"fingerprint": entry.fingerprint, "path": dg.MetadataValue.path(entry.path)}
        )
        self._write(asset, key, [entry], self._stamp(asset, key))

    def save_cells(self, output: CellOutput) -> None:
        for asset, partitions in output.entries.items():
            for key, entries in partitions.items():
                self._write(asset, key, entries, None)

    def load_input(self, context: dg.InputContext) -> Entry | CellEntries | pd.DataFrame:
        loaded = {key: self._read(context.asset_key, key) for key in context.asset_partition_keys}
        wanted = context.dagster_type.typing_type
        if wanted is pd.DataFrame:
            return _predictions(loaded)
        if wanted is not Entry:
            return loaded
        ((key, entries),) = loaded.items()
        if not entries:
            stage = context.asset_key.to_user_string()
            raise StageRefusal(f"{stage} is missing or stale for {key}. Run the job validate for it.")
        return entries[0]

    def _write(self, asset: dg.AssetKey, key: str, entries: list[Entry], stamp: str | None) -> None:
        self._own[asset, key] = entries
        noted = [[self.store.name_of(entry.path), entry.reused] for entry in entries]
        write_atomically(self._note(asset, key), json.dumps({"stamp": stamp, "entries": noted}))

    def _read(self, asset: dg.AssetKey, key: str) -> list[Entry]:
        # A command takes the cells that it skipped from the store, which checks that they are current.
        if (asset, key) in self._own or self.catalog.is_command:
            return self._own.get((asset, key), [])
        try:
            note = json.loads(self._note(asset, key).read_bytes())
            entries = [Entry.open(self.store.root / path, reused=reused) for path, reused in note["entries"]]
        except FileNotFoundError:
            return []
        if note["stamp"]:
            return entries if note["stamp"] == self._stamp(asset, key) else []
        # A cell may have been fitted again since, and only its latest attempt counts.
        latest = (self.store.find(entry.fingerprint) for entry in entries)
        return [entry for entry in latest if entry and not _code_has_changed(entry)]

    def _stamp(self, asset: dg.AssetKey, key: str) -> str:
        stamps = case_stamps(self.catalog[key])
        if asset.path[-1] in ("data", "split"):
            return stamps["data"]
        return fingerprint(stamps["settings"], self.catalog.execution.device)

    def _note(self, asset: dg.AssetKey, key: str) -> Path:
        return self.store.root.joinpath("current", *asset.path, f"{fingerprint(key)[:32]}.json")


def _predictions(cells: CellEntries) -> pd.DataFrame:
    tables = [
        entry.tables["predictions"].assign(cell=key, backend=entry.record["cell"]["backend"])
        for key, entries in cells.items()
        for entry in entries
        if "predictions" in entry.tables
    ]
    if not tables:
        raise StageRefusal(f"There are no predictions for {', '.join(cells)}.")
    return pd.concat(tables, ignore_index=True)


def _code_has_changed(entry: Entry) -> bool:
    """Code that only a worker can find gives no answer, or its cells could never be concluded."""
    for module, known in entry.record.get("code", {}).items():
        with suppress(ValueError, OSError):
            if known != code_identity(module):
                return True
    return False


def parquet_io(catalog: Catalog) -> dg.IOManagerDefinition:
    """One for each run. Every step has an IO manager, so every run holds the lock `alive`."""
    return dg.IOManagerDefinition(lambda _: ParquetIOManager(catalog), required_resource_keys={"alive"})
