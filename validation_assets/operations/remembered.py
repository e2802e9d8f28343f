"""Cases that ran into a store, as they stand today.

A command's case is kept whole, with what its flags changed. That copy counts only while the files that it
came from are as they were: after an edit the files count, and a case whose file is gone is gone too.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from validation_assets.case.case import Case
from validation_assets.case.pack import load_cases
from validation_assets.case.translate import build_case
from validation_assets.config.files import write_atomically
from validation_assets.records.hashing import file_hash, fingerprint
from validation_assets.records.model import Model
from validation_assets.store.store import Store


class CaseOrigin(Model):
    case: str
    pack: str | None
    path: Path
    digest: str = ""
    """Of its files when a command stored its copy."""


@dataclass
class Remembered:
    cases: list[Case] = field(default_factory=list)
    broken: list[tuple[CaseOrigin, list[str]]] = field(default_factory=list)


def remember(case: Case, store: Store) -> None:
    note = _origin_note(case.name, store)
    note.unlink(missing_ok=True)
    write_atomically(store.root / "cases" / f"{case.name}.json", case.model_dump_json(indent=1))
    if path := case.loaded_from:
        origin = CaseOrigin(case=case.name, pack=case.pack, path=path, digest=_digest(path))
        write_atomically(note, origin.model_dump_json())


def remember_origin(case: Case, store: Store) -> None:
    """For a run that no command made, so that the hub can tell when its case no longer loads."""
    if case.loaded_from and not (note := _origin_note(case.name, store)).exists():
        write_atomically(
            note, CaseOrigin(case=case.name, pack=case.pack, path=case.loaded_from).model_dump_json()
        )


def origins(store: Store) -> Iterator[CaseOrigin]:
    for note in sorted((store.root / "cases" / "origins").glob("*.json")):
        with suppress(OSError, ValueError):
            yield CaseOrigin.model_validate_json(note.read_bytes())


def remembered(store: Store) -> Remembered:
    found, copies = Remembered(), {path.stem: path for path in sorted((store.root / "cases").glob("*.json"))}
    for origin in origins(store):
        if origin.digest and origin.digest == _digest(origin.path):
            continue
        copies.pop(origin.case, None)
        if origin.path.exists():
            loaded = load_cases([origin.path])
            found.cases += (own := [case for case in loaded.cases if case.name == origin.case])
            found.broken += [(origin, loaded.problems)] if loaded.problems and not own else []
    for name, path in copies.items():
        with suppress(Exception):  # such as one whose plugin is gone; its runs stay readable
            if (case := build_case(json.loads(path.read_bytes()))).name == name:
                found.cases.append(case)
    return found


def _digest(path: Path) -> str:
    """Of the files that may be part of the case: its own, its pack's, and those beside it that it names."""
    if not path.exists():
        return ""
    if path.is_dir():
        files = sorted(each for each in path.rglob("*") if each.suffix in (".yaml", ".yml", ".json"))
    else:
        text = path.read_bytes()
        beside = sorted(path.parent.glob("*.y*ml"))
        files = [path, *(each for each in beside if each.stem == "pack" or each.name.encode() in text)]
    return fingerprint([file_hash(file) for file in files if file.is_file()])


def _origin_note(case: str, store: Store) -> Path:
    return store.root / "cases" / "origins" / f"{case}.json"
