"""What a source holds, once its format is parsed and before its text is judged."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa

from validation_assets.records.errors import InputError


class NoRowsError(InputError):
    """A file without rows, which a folder of daily files may well hold."""


@dataclass(frozen=True)
class CellGrid:
    """The cells of a text file or a sheet, as text."""

    cells: pa.Table
    """Under the names as they are written."""
    notes: tuple[str, ...] = ()
    stored_numbers: frozenset[str] = frozenset()
    """Columns that a workbook stores as numbers, whose marks are therefore not in doubt."""
    stored_dates: frozenset[str] = frozenset()
    doubt_points: bool = True
    """Whether 1.250 may be 1250. Where commas part the cells, it is a fraction, as every tool writes it."""


@dataclass(frozen=True)
class TypedTable:
    """The table of a format that knows its types."""

    frame: pd.DataFrame
    """With a plain index. Integers beside gaps are objects, so that they keep every digit."""
    given: Callable[[], pd.DataFrame]
    notes: tuple[str, ...] = ()


Contents = CellGrid | TypedTable
