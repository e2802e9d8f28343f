"""A sample of the frame that a model was trained on."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet

from validation_assets.records.errors import InputError


def read_sample(path: Path) -> pd.DataFrame:
    read = pyarrow.feather.read_table if path.suffix in (".arrow", ".feather") else pyarrow.parquet.read_table
    try:
        table = read(path)
    except (OSError, pa.ArrowException) as error:
        raise InputError(
            f"trained_on: {path} must be a Parquet or Arrow file, which keeps types: {error}"
        ) from error
    # pandas reads a category of numbers back as plain numbers, though the file records what it was.
    described = (table.schema.pandas_metadata or {}).get("columns", ())
    frame = table.to_pandas()
    coded = [
        each["name"] for each in described if each["pandas_type"] == "categorical" and each["name"] in frame
    ]
    return frame.astype(dict.fromkeys(coded, "category"))
