"""Turns a case's settings into a case, reading on the way what it names in other tools' formats."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from validation_assets.case.case import Case
from validation_assets.case.dataset_folder import dataset_sections
from validation_assets.config.messages import argument_error


def translated(settings: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Where `data.file` is a `dataset.json` or its folder, lay the case's own settings over that file's."""
    data, split = settings.get("data"), settings.get("split", {})
    if not (isinstance(data, dict) and isinstance(split, dict) and isinstance(data.get("file"), str | Path)):
        return settings
    path = folder / data["file"]
    if path.name != "dataset.json" and not (path / "dataset.json").is_file():
        return settings
    sections = dataset_sections(path)
    own = {key: value for key, value in data.items() if key != "file"}
    # Dropping one more column must not bring back those that the folder leaves out.
    for key, undone_by in (("drop", ("keep",)), ("categorical", ("drop",))):
        undone = [name for other in undone_by for name in _names(data.get(other))]
        described = [name for name in sections["data"].pop(key, ()) if name not in undone]
        if described and (key not in own or isinstance(own[key], str | list | tuple)):
            own[key] = [*described, *(name for name in _names(own.get(key)) if name not in described)]
    if split.get("by", "time") != "time":
        sections["split"].pop("purge_gap", None)
    return settings | {"data": sections["data"] | own, "split": sections["split"] | split}


def _names(value: object) -> list[Any]:
    return [value] if isinstance(value, str) else list(value) if isinstance(value, list | tuple) else []


def build_case(settings: dict[str, Any]) -> Case:
    """A case from a command's arguments. Paths count from the working directory; None means not given."""
    try:
        settings = translated(given(settings), Path.cwd())
        return Case.model_validate(settings)
    except ValidationError as error:
        raise argument_error(error, settings) from None


def given(settings: dict[str, Any]) -> dict[str, Any]:
    """`settings` without the arguments that are None, in the case and its sections."""

    def kept(section: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in section.items() if value is not None}

    return {key: kept(value) if isinstance(value, dict) else value for key, value in kept(settings).items()}
