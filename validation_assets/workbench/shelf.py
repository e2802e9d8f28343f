"""The tables to choose from: the bundled examples, and the folders in the store's `datasets/`."""

import math
import shutil
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PureWindowsPath
from typing import Any, BinaryIO

from validation_assets.api.truth.generate import GENERATION, generation_in
from validation_assets.case.dataset_folder import dataset_sections
from validation_assets.dossier.wording import moment
from validation_assets.records.errors import InputError, listed
from validation_assets.records.hashing import file_hash, fingerprint
from validation_assets.records.model import as_name
from validation_assets.store.store import Store
from validation_assets.tables.formats import TABLE_SUFFIXES
from validation_assets.workbench.form import Form
from validation_assets.workbench.visit import folders_in, not_found

FOLDER = "datasets"
# An uploaded dataset.json would be taken for the description of its folder.
SUFFIXES = tuple(suffix for suffix in TABLE_SUFFIXES if suffix != ".json")
_UNREADABLE = ".unreadable"
_WHERE_FROM = ("file", "described_by", "synthetic")


@dataclass(frozen=True)
class ShelvedTable:
    key: str
    """Its name in addresses."""
    title: str
    about: str
    source: dict[str, Any]
    """The part of a case's `data` that says where the table is. Nothing in it comes from the browser."""
    usual: Form
    """The choices that the table itself suggests."""
    folder: Path | None = None

    @property
    def description(self) -> str:
        """The task in the words of its scenario, if it has one."""
        generation = generation_in(self.folder) if self.folder and self.is_synthetic else None
        return str(generation.specification.get("description", "")) if generation else ""

    @property
    def is_synthetic(self) -> bool:
        return bool(self.source.get("synthetic"))

    @property
    def edition(self) -> int:
        return Path(self.source["file"]).stat().st_mtime_ns if "file" in self.source else 0

    @property
    def is_unreadable(self) -> bool:
        """As it was last opened, since reading every table would make the list slow."""
        return not self.source or bool(self.folder and (self.folder / _UNREADABLE).exists())

    def note_reading(self, *, failed: bool) -> None:
        if self.folder and failed != self.is_unreadable:
            (self.folder / _UNREADABLE).touch() if failed else (self.folder / _UNREADABLE).unlink(
                missing_ok=True
            )


def _example(name: str, title: str, about: str, **usual: str) -> ShelvedTable:
    return ShelvedTable(
        f"example.{name}", title, about, {"example": name}, Form.of({"target": "target", **usual})
    )


EXAMPLES = (
    _example("breast_cancer", "Breast cancer", "Two classes · 569 biopsies", positive="malignant"),
    _example("diabetes", "Diabetes", "Regression · 442 patients"),
    _example("wine", "Wine", "Three classes · 178 wines"),
    _example("iris", "Iris", "Three classes · 150 flowers"),
)


def saved(store: Path) -> list[ShelvedTable]:
    """The newest first. A folder that cannot be read is listed with the reason."""
    tables = []
    for folder in sorted(_folders(store).values(), key=lambda path: -path.stat().st_mtime):
        try:
            tables.append(_in_folder(folder))
        except (InputError, OSError):
            tables.append(ShelvedTable(folder.name, folder.name, "", {}, Form(), folder))
    return tables


def find(store: Path, key: str) -> ShelvedTable:
    if example := next((table for table in EXAMPLES if table.key == key), None):
        return example
    if folder := _folders(store).get(key):
        return _in_folder(folder)
    raise not_found("dataset")


def chosen(store: Path, field: str, key: str) -> ShelvedTable:
    """The saved table that a field names. Raises `InputError`."""
    if not (folder := _folders(store).get(key)):
        raise InputError(f"{field}: That table is no longer in the store. Choose another.")
    return _in_folder(folder)


def keep_upload(store: Path, filename: str, content: BinaryIO) -> str:
    """Its key. The same file uploaded again is the same dataset."""
    given = PureWindowsPath(filename)  # takes both kinds of slash
    if (suffix := given.suffix.lower()) not in SUFFIXES:
        raise InputError(
            f'"{given.name}" is not a table that can be read. Use {listed(SUFFIXES, len(SUFFIXES))}.'
        )
    stem = as_name(given.stem)[:60]
    with Store(store).staging() as staged:
        with (file := staged / f"{stem}{suffix}").open("wb") as copy:
            shutil.copyfileobj(content, copy)
        # With the suffix, so that a file refused under the wrong one can be renamed and uploaded again.
        folder = store / FOLDER / f"{stem}-{fingerprint(suffix, file_hash(file))[:8]}"
        if not folder.exists():
            folder.parent.mkdir(exist_ok=True)
            staged.rename(folder)
    return folder.name


def _about(file: Path) -> str:
    """With the date, since a corrected file usually keeps its name."""
    kilobytes = math.ceil((status := file.stat()).st_size / 1024)
    size = f"{kilobytes / 1024:,.1f} MB" if kilobytes > 999 else f"{kilobytes} kB"
    return f"{file.suffix[1:].upper()} · {size} · {moment(datetime.fromtimestamp(status.st_mtime, UTC))}"


def _folders(store: Path) -> dict[str, Path]:
    return folders_in(store / FOLDER, store)


def _in_folder(folder: Path) -> ShelvedTable:
    if any(not path.resolve().is_relative_to(folder.resolve()) for path in folder.iterdir()):
        raise InputError(f"{folder.name} holds a link that leads out of it. Copy the file there instead.")
    if (folder / "dataset.json").is_file():
        sections = dataset_sections(folder)
        data, split = sections["data"], sections["split"]
        source = {key: data.pop(key) for key in _WHERE_FROM if key in data}
        usual = Form.of(data | {"split": split.get("by"), "purge_gap": split.get("purge_gap")})
        about = "Scenario · synthetic" if source.get("synthetic") else "Dataset folder"
        return ShelvedTable(folder.name, folder.name, about, source, usual, folder)
    files = [path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES and path.is_file()]
    if len(files) != 1:
        raise InputError(f"{folder.name} should hold one table, or a dataset.json that names one.")
    source = {"file": str(files[0])} | ({"synthetic": True} if (folder / GENERATION).is_file() else {})
    return ShelvedTable(folder.name, files[0].stem, _about(files[0]), source, Form(), folder)
