"""The row ids that the manifest of a training run recorded."""

import json
from pathlib import Path

from validation_assets.records import limits
from validation_assets.records.errors import InputError
from validation_assets.records.grouping import spelled
from validation_assets.tables.read import read_table

_SUFFIXES = ("", "_ids", "_row_ids", "_rows")


def recorded_split(path: Path, id_column: str) -> tuple[list[str], list[str]]:
    """Training and test ids. Raises `InputError` if the file records none."""
    return _from_json(path) if path.suffix.lower() == ".json" else _from_table(path, id_column)


def _from_json(path: Path) -> tuple[list[str], list[str]]:
    limits.refuse_above(limits.FILE_BYTES, path.stat().st_size, "bytes")
    try:
        manifest = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"It is not valid JSON: {error}.") from None
    places = [manifest, manifest.get("split")] if isinstance(manifest, dict) else []
    for place in (each for each in places if isinstance(each, dict)):
        for suffix in _SUFFIXES:
            train, test = place.get(f"train{suffix}"), place.get(f"test{suffix}")
            if isinstance(train, list) and isinstance(test, list):
                return list(map(spelled, train)), list(map(spelled, test))
    raise InputError('It records no split: it has no lists "train_ids" and "test_ids".')


def _from_table(path: Path, id_column: str) -> tuple[list[str], list[str]]:
    table = read_table(path, text_columns=[id_column, "split"])
    if not {id_column, "split"} <= set(table.columns):
        raise InputError(f'It records no split: it needs the columns "{id_column}" and "split".')
    sides = table["split"].str.casefold()
    return list(table[id_column][sides == "train"]), list(table[id_column][sides == "test"])
