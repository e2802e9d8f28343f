"""A folder that describes its table in `dataset.json`, to the `data` and `split` sections of a case."""

from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from validation_assets.config.json_file import read_json
from validation_assets.config.messages import dotted, explain
from validation_assets.records.errors import InputError
from validation_assets.records.model import Model


class _Description(Model):
    file: str
    target: str
    task: Literal["classification", "regression"]
    positive: str | None = None
    drop_columns: tuple[str, ...] | None = None
    categorical_columns: tuple[str, ...] | None = None
    time_column: str | None = None
    group_column: str | None = None
    split: Literal["random", "group", "temporal"] | None = None
    purge_gap: int | None = None


def dataset_sections(path: Path) -> dict[str, Any]:
    """`path` is the folder or its `dataset.json`. Raises `InputError`."""
    file = (path / "dataset.json" if path.is_dir() else path).resolve()
    described, folder = _read(file), file.parent
    try:
        table = (folder / described.file).resolve()
    except (ValueError, RuntimeError) as error:  # a NUL, or a link that leads to itself
        raise InputError(f"{file}  file: {described.file!r} cannot be opened: {error}.") from error
    if not table.is_relative_to(folder):
        raise InputError(f'{file}  file: "{described.file}" is outside the folder.')
    generation = folder / "generation.json"
    dropped = described.drop_columns or ()
    data = {
        "file": str(table),
        "target": described.target,
        "task": described.task,
        "positive": described.positive,
        "drop": list(dropped),
        "categorical": [name for name in described.categorical_columns or () if name not in dropped],
        "time": described.time_column,
        "group": described.group_column,
        "described_by": [str(found) for found in (file, generation) if found.is_file()],
        "synthetic": generation.is_file(),
    }
    split = {
        "by": "time" if described.split == "temporal" else described.split,
        "purge_gap": described.purge_gap,
    }
    return {
        "data": {key: value for key, value in data.items() if value},
        "split": {key: value for key, value in split.items() if value},
    }


def _read(file: Path) -> _Description:
    settings = read_json(file)
    try:
        return _Description.model_validate(settings)
    except ValidationError as error:
        problems = explain(error, settings)
        raise InputError(*(f"{file}  {dotted(at) or 'the file'}: {text}" for at, text in problems)) from error
