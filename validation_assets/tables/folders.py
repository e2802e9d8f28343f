"""A folder of files with the same columns, such as daily logs or partitioned Parquet, as one table."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa

from validation_assets.records import limits
from validation_assets.records.errors import InputError, listed
from validation_assets.tables.contents import CellGrid, Contents, NoRowsError, TypedTable
from validation_assets.tables.layout import tidy_name
from validation_assets.tables.sources import files_in

_COMPANION = re.compile(r"(?i)(readme|license).*|.*\.(md|ya?ml|crc|sql)")
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def refuse_versioned(folder: Path) -> None:
    if any((folder / name).is_dir() for name in ("_delta_log", ".hoodie")):
        raise InputError(
            "is a Delta or Hudi table, whose files also hold deleted rows. Export it as Parquet."
        )


def is_companion(file: Path) -> bool:
    """A file that lies beside the parts of a table and is not one."""
    return bool(_COMPANION.fullmatch(file.name))


def partition_keys(name: str) -> dict[str, str]:
    """From the folders named like `year=2024` in a file's relative path. No value is an empty text."""
    pairs = (map(unquote, step.split("=", 1)) for step in name.split("/")[:-1] if "=" in step)
    return {key: "" if value == _NO_VALUE else value for key, value in pairs}


def read_folder(folder: Path, read_file: Callable[[Path], Contents]) -> Contents:
    refuse_versioned(folder)
    parts: dict[str, Contents] = {}
    skipped, size, rows = [], 0, 0
    for file in files_in(folder):
        name = file.relative_to(folder).as_posix()
        try:
            if is_companion(file):
                raise NoRowsError
            part = parts[name] = _with_partition(read_file(file), name)
        except NoRowsError:
            skipped.append(name)
            continue
        except InputError as error:
            raise InputError(*(f"{name}: {problem}" for problem in error.problems)) from error
        rows += part.cells.num_rows if isinstance(part, CellGrid) else len(part.frame)
        size += part.cells.nbytes if isinstance(part, CellGrid) else int(part.frame.memory_usage().sum())
        limits.refuse_above(limits.ROWS, rows, "rows")
        limits.refuse_above(limits.FILE_BYTES, size, "unpacked bytes")
    if not parts:
        raise NoRowsError("is a folder with no table in it.")
    notes = [f"read {len(parts):,} files as one table ({listed(parts, 3)})."]
    notes += [f"left out what holds no rows: {listed(skipped, 3)}."] * bool(skipped)
    done = [f"{name}: {note}" for name, part in parts.items() for note in part.notes]
    notes += done[:3] + [f"has {len(done) - 3:,} more such notes."] * (len(done) > 3)
    return replace(_stacked(parts), notes=tuple(notes))


def _names(part: Contents) -> list[str]:
    return list(part.cells.column_names if isinstance(part, CellGrid) else part.frame.columns)


def _with_partition(part: Contents, name: str) -> Contents:
    """With a column for each folder above it that is named like `year=2024`."""
    keys = {key: value for key, value in partition_keys(name).items() if key not in _names(part)}
    if isinstance(part, CellGrid):
        cells = part.cells
        for key, value in keys.items():
            cells = cells.append_column(key, pa.repeat(value, cells.num_rows))
        return replace(part, cells=cells)
    typed = {
        key: int(value) if re.fullmatch(r"-?\d+", value) else value or None for key, value in keys.items()
    }
    return TypedTable(part.frame.assign(**keys), lambda: part.given().assign(**typed), part.notes)


def _stacked(parts: dict[str, Contents]) -> Contents:
    first, model = next(iter(parts.items()))
    names = _names(model)
    spelling = {tidy_name(str(name)).casefold(): name for name in names}
    grids, tables = [], []
    for file, part in parts.items():
        own = [
            name if name in names else spelling.get(tidy_name(str(name)).casefold(), name)
            for name in _names(part)
        ]
        if type(part) is not type(model):
            raise InputError(f"holds files of different kinds, such as {first} and {file}. Keep one kind.")
        if sorted(map(str, own)) != sorted(map(str, names)):
            odd = sorted(map(str, set(own) ^ set(names))) or own
            raise InputError(f"only one of {first} and {file} has the columns {listed(odd)}.")
        if isinstance(part, CellGrid):
            grids.append(replace(part, cells=part.cells.rename_columns(own).select(names)))
        else:
            tables.append((part, own))
    if grids:
        return CellGrid(
            pa.concat_tables([grid.cells for grid in grids]),
            stored_numbers=frozenset.intersection(*(grid.stored_numbers for grid in grids)),
            stored_dates=frozenset.intersection(*(grid.stored_dates for grid in grids)),
            doubt_points=any(grid.doubt_points for grid in grids),
        )
    return TypedTable(
        _joined([part.frame.set_axis(own, axis=1) for part, own in tables]),
        lambda: _joined([part.given().set_axis(own, axis=1) for part, own in tables]).infer_objects(),
    )


def _joined(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """A column whose type differs between the parts is joined as objects, which loses nothing."""
    columns = {}
    for name in frames[0]:
        parts = [frame[name] for frame in frames]
        if any(part.dtype != parts[0].dtype for part in parts):
            parts = [part.astype(object) for part in parts]
        column = pd.concat(parts, ignore_index=True)
        is_category = all(frame[name].dtype == "category" for frame in frames)
        columns[name] = column.astype("category") if is_category else column
    return pd.DataFrame(columns)
