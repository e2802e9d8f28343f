"""Reads the files of a document pack, where an unknown key is a warning and not an error."""

from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from validation_assets.config.json_file import read_json
from validation_assets.config.messages import dotted
from validation_assets.config.yaml_file import YamlFile, read_yaml, shown_path
from validation_assets.records import limits
from validation_assets.records.errors import InputError
from validation_assets.records.hashing import file_hash
from validation_assets.records.model import Model

Settings = TypeVar("Settings", bound=Model)


@dataclass
class PackFiles:
    folder: Path
    warnings: list[str] = field(default_factory=list)
    hashes: dict[str, str] = field(default_factory=dict)
    """Of the JSON files, by path. The rest is settings, which the case itself records."""

    def yaml(self, name: str, *, optional: bool = False) -> YamlFile:
        path = self.folder / name
        return YamlFile(path, {}) if optional and not path.exists() else read_yaml(path)

    def json_files(self, name: str) -> list[YamlFile]:
        """Those of a folder. macOS leaves a hidden twin beside each file that it copies."""
        paths = sorted((self.folder / name).glob("[!.]*"))
        return [self.json(path) for path in paths if path.suffix.lower() == ".json"]

    def json(self, path: Path) -> YamlFile:
        if not path.resolve().is_relative_to(self.folder):
            raise InputError(f"{shown_path(path)} lies outside the pack.")
        data = read_json(path, limits.DOCUMENT_BYTES)
        self.hashes[str(path)] = file_hash(path)
        return YamlFile(path, data)

    def parse(self, file: YamlFile, model: type[Settings]) -> Settings:
        """A key that is unknown is left out with a warning, and one without a value takes its default."""
        try:
            return model.model_validate(file.data)
        except ValidationError as error:
            problems = error.errors()
        data = _unshared(file.data)
        for problem in problems:
            unknown = problem["type"] == "unknown_key"
            if problem["loc"] and (unknown or problem["input"] is None):
                *parents, key = problem["loc"]
                try:
                    holder = reduce(getitem, parents, data)
                except (KeyError, IndexError, TypeError):  # the place is named after the arm of a union
                    continue
                if isinstance(holder, dict):
                    holder.pop(key, None)
                if unknown:
                    self._warn_of(file, dotted(parents), problem["msg"])
        return YamlFile(file.path, data, file.lines).parse(model)

    def _warn_of(self, file: YamlFile, place: str, message: str) -> None:
        # One line for a key that every case file carries, and no list of choices.
        name = file.path.relative_to(self.folder)
        where = f"{name.parent}/*.json" if name.suffix == ".json" else f"{name} {place}".strip()
        self.warnings.append(f"{where}: {message.split(' Choose from')[0]} It is ignored.")


def _unshared(value: Any) -> Any:
    """A copy in which what an anchor shared can be changed in one place alone."""
    if isinstance(value, dict):
        return {key: _unshared(inner) for key, inner in value.items()}
    return [_unshared(inner) for inner in value] if isinstance(value, list) else value
