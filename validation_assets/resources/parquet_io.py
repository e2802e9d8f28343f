"""The IO manager: Parquet under fingerprints, and a note of which entries each partition last gave."""

import json
from contextlib import suppress
from pathlib import Path

import dagster as dg

from validation_assets.config.files import write_atomically
from validation_assets.config.user_code import code_identity
from validation_assets.records.errors import InputError
from validation_assets.resources.catalog import Catalog
from validation_assets.store.entry import Bundle, Entry

CellEntries = dict[str, list[Entry]]
"""Entries by partition key."""


class ParquetIOManager(dg.IOManager):
    """A case asset gives a `Bundle` and is loaded as an `Entry`.

    A cell asset covers a range of partitions, and its workers have saved their own results, so it gives
    and is loaded as `CellEntries`. A cell that has not run is left out, and later reported as missing.
    """

    def __init__(self, catalog: Catalog) -> None:
        self.catalog, self.store = catalog, catalog.store
        self._written: set[Path] = set()

    def handle_output(self, context: dg.OutputContext, obj: Bundle | CellEntries) -> None:
        if isinstance(obj, Bundle):
            entry = self.store.save(obj)
            context.add_output_metadata(
                {"fingerprint": entry.fingerprint, "path": dg.MetadataValue.path(entry.path)}
            )
            obj = {context.asset_partition_key: [entry]}
        for key, entries in obj.items():
            noted = [[self.store.name_of(entry.path), entry.reused] for entry in entries]
            write_atomically(self._note(context.asset_key, key), json.dumps(noted))
            self._written.add(self._note(context.asset_key, key))

    def load_input(self, context: dg.InputContext) -> Entry | CellEntries:
        loaded = {key: self.read(context.asset_key, key) for key in context.asset_partition_keys}
        if context.dagster_type.typing_type is not Entry:
            return loaded
        ((key, entries),) = loaded.items()
        if not entries:
            raise InputError(f"Materialize {context.asset_key.to_user_string()} for {key} first.")
        return entries[0]

    def read(self, asset: dg.AssetKey, key: str) -> list[Entry]:
        note = self._note(asset, key)
        is_own = note in self._written
        # A command takes the cells that it skipped from the store, which checks that they are current.
        if self.catalog.is_command and not is_own:
            return []
        try:
            noted = json.loads(note.read_bytes())
            entries = [Entry.open(self.store.root / path, reused=reused) for path, reused in noted]
        except FileNotFoundError:
            return []
        return [entry for entry in entries if is_own or not _code_has_changed(entry)]

    def _note(self, asset: dg.AssetKey, key: str) -> Path:
        case, *slot = key.split("/")
        folder = self.store.root / "current" / case / self.catalog.versions[case]
        return folder / ".".join([*asset.path, *slot, "json"])


def _code_has_changed(entry: Entry) -> bool:
    """Code that only a worker can find gives no answer, or its cells could never be concluded."""
    for module, known in entry.record.get("code", {}).items():
        with suppress(ValueError, OSError):
            if known != code_identity(module):
                return True
    return False
