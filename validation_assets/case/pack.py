"""Finds case files, lays each over its pack's defaults, and collects every problem on the way."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from validation_assets.capabilities.documents.pack.batteries import DocumentPack, is_document_pack
from validation_assets.capabilities.documents.pack.monitoring import (
    MONITORING_CASE,
    monitoring_settings,
    names_its_events,
)
from validation_assets.case.case import Case
from validation_assets.case.overrides import Overrides
from validation_assets.case.translate import build_case, translated
from validation_assets.config.bundled import PACKS
from validation_assets.config.messages import Location, argument_error, dotted, explain
from validation_assets.config.yaml_file import YamlFile, read_yaml, shown_path
from validation_assets.records.errors import InputError, unknown_name
from validation_assets.records.model import Model, as_name
from validation_assets.tables.formats import TABLE_SUFFIXES

_PACK_FILES = ("pack.yaml", "pack.yml")
_NOT_CASES = {*_PACK_FILES, "disclosures.yaml"}
_MERGED_BY_KEY = ("data", "split")
_TABLES = {*TABLE_SUFFIXES, ".sql"} - {".json", ".txt"}


class Pack(Model):
    """The optional `pack.yaml` of a folder of cases."""

    name: str | None = None
    """By default the name of the folder."""
    description: str = ""
    defaults: dict[str, Any] = Field(default_factory=dict)
    """Settings for every case. A case's own replace them; `data` and `split` are merged key by key."""


@dataclass
class Loaded:
    cases: list[Case] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def or_raise(self) -> list[Case]:
        if self.problems:
            raise InputError(*self.problems)
        return self.cases


def load_cases(places: Sequence[str | Path], overrides: Overrides | None = None) -> Loaded:
    """Each place is a case file, a folder of them, or the name of a bundled pack."""
    overrides = overrides or Overrides()
    loaded, seen, has_documents = Loaded(), list[str](), False
    for place in places:
        try:
            path = locate(place)
            if is_document_pack(path):
                has_documents = True
                seen += _load_batteries(DocumentPack(path), overrides, loaded)
                continue
            pack, pack_file = read_pack(path if path.is_dir() else path.parent)
            files = _case_files(path, loaded.problems) if path.is_dir() else [read_yaml(path)]
        except InputError as error:
            loaded.problems += error.problems
            continue
        for file in files:
            seen.append(_name(file))
            if not overrides.cases or seen[-1] in overrides.cases:
                try:
                    loaded.cases.append(_case(file, pack, pack_file, overrides))
                except InputError as error:
                    loaded.problems += error.problems
    loaded.problems += [unknown_name(name, "a case", seen) for name in overrides.cases if name not in seen]
    if (overrides.battery or overrides.live.is_given) and not has_documents:
        loaded.problems.append("--battery, --endpoint and --model would do nothing without a document pack.")
    _refuse_namesakes(loaded)
    loaded.problems = list(dict.fromkeys(loaded.problems))
    return loaded


def bundled_packs() -> list[str]:
    return sorted(folder.name for folder in PACKS.iterdir() if folder.is_dir())


def locate(place: str | Path) -> Path:
    if (path := Path(place)).exists():
        if path.suffix.lower() in _TABLES or path.name == "dataset.json":
            raise InputError(f"{place} is data, not a case. Try: assay audit {place} --target COLUMN")
        return path.resolve().parent if path.name in _PACK_FILES else path.resolve()
    if str(place) in bundled_packs():
        return PACKS / place
    raise InputError(unknown_name(place, "a file, a folder or a bundled pack", bundled_packs()))


def _load_batteries(pack: DocumentPack, overrides: Overrides, loaded: Loaded) -> list[str]:
    """Gives the names of all its cases, loaded or not."""
    if overrides.battery not in (None, *pack.batteries):
        raise InputError(unknown_name(overrides.battery, f"a battery of {pack.manifest.id}", pack.batteries))
    names = {each: pack.case_name(each) for each in pack.batteries if overrides.battery in (None, each)}
    for battery, name in names.items():
        if not overrides.cases or name in overrides.cases:
            try:
                loaded.cases.append(_battery_case(pack, battery, overrides))
            except InputError as error:
                loaded.problems += error.problems
    if overrides.battery or overrides.live.is_given or not names_its_events(folder := pack.files.folder):
        return list(names.values())
    if (name := pack.case_name(MONITORING_CASE)) in overrides.cases or not overrides.cases:
        loaded.cases.append(build_case(monitoring_settings(folder) | {"loaded_from": folder}))
    return [*names.values(), name]


def _battery_case(pack: DocumentPack, battery: str, overrides: Overrides) -> Case:
    try:
        settings = pack.case_settings(battery, overrides.live) | {"loaded_from": pack.files.folder}
        try:
            return Case.model_validate(settings, context=overrides.context(pack.files.folder))
        except ValidationError as error:
            raise argument_error(error, settings) from None
    except InputError as error:
        raise InputError(*(f"{pack.origin(battery)}: {problem}" for problem in error.problems)) from None


def read_pack(folder: Path) -> tuple[Pack, YamlFile]:
    found = [folder / name for name in _PACK_FILES if (folder / name).exists()]
    if len(found) > 1:
        raise InputError(f"{shown_path(folder)} holds both {' and '.join(_PACK_FILES)}. Keep one.")
    file = read_yaml(found[0]) if found else YamlFile(folder / _PACK_FILES[0], {})
    pack = file.parse(Pack)
    return pack.model_copy(update={"name": pack.name or folder.name}), file


def _case_files(folder: Path, problems: list[str]) -> list[YamlFile]:
    paths = sorted(path for path in folder.iterdir() if path.suffix.lower() in (".yaml", ".yml"))
    if not (paths := [path for path in paths if not path.name.startswith(".")]):
        raise InputError(f"{shown_path(folder)} holds no case file (*.yaml).")
    files = []
    for path in paths:
        try:
            files.append(read_yaml(path))
        except InputError as error:
            problems += error.problems
    # A file that a case names, such as its domain, is part of that case.
    named = {
        text.removeprefix("./") for file in files for text in _texts(file.data) if text != file.path.name
    }
    cases = [file for file in files if file.path.name not in named | _NOT_CASES and not _is_domain(file)]
    if not cases and len(files) == len(paths):
        raise InputError(f"{shown_path(folder)} holds no case file (*.yaml).")
    return cases


def _is_domain(file: YamlFile) -> bool:
    """Such as the draft of `assay new`, which no case names yet."""
    return isinstance(file.data, dict) and "variables" in file.data and "data" not in file.data


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)


def _name(file: YamlFile) -> str:
    own = file.data.get("name") if isinstance(file.data, dict) else None
    return as_name(file.path.stem) if own is None else str(own)


def _case(file: YamlFile, pack: Pack, pack_file: YamlFile, overrides: Overrides) -> Case:
    if not isinstance(file.data, dict):
        raise InputError(f"{file.where(())}  A case is keys and values, such as data: and backends:.")
    settings = pack.defaults | file.data
    for key in _MERGED_BY_KEY:
        if isinstance(pack.defaults.get(key), dict) and isinstance(file.data.get(key), dict):
            settings[key] = pack.defaults[key] | file.data[key]

    def where(at: Location) -> str:
        own = at[: 2 if at and at[0] in _MERGED_BY_KEY else 1]
        inherited = bool(own) and own not in file.lines and ("defaults", *own) in pack_file.lines
        return pack_file.where(("defaults", *at)) if inherited else file.where(at)

    keys = [*file.lines, *(at[1:] for at in pack_file.lines if at[0] == "defaults")]
    places = {dotted(at): where(at) for at in keys if 0 < len(at) <= 2}
    settings |= {"name": _name(file), "pack": pack.name, "origin": file.where(["data"]), "places": places}
    settings["loaded_from"] = file.path
    try:
        settings = overrides.applied_to(translated(settings, file.path.parent))
        return Case.model_validate(settings, context=overrides.context(file.path.parent))
    except InputError as error:
        raise InputError(*(f"{file.where(['data'])}: {problem}" for problem in error.problems)) from None
    except ValidationError as error:
        raise InputError(*(f"{where(at)}: {text}" for at, text in explain(error, settings))) from None


def _refuse_namesakes(loaded: Loaded) -> None:
    counts = Counter(case.name.casefold() for case in loaded.cases)
    for case in loaded.cases:
        if counts[case.name.casefold()] > 1:
            loaded.problems.append(f'{case.origin.split("  ")[0]}  Another case is also named "{case.name}".')
    loaded.cases = [case for case in loaded.cases if counts[case.name.casefold()] == 1]
