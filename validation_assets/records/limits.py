"""The largest input that Assay accepts. Beyond each limit it refuses before doing the work."""

from validation_assets.records.errors import InputError

FILE_BYTES = 4 * 1024**3
ROWS = 20_000_000
LONG_ROWS = 200_000_000
"""Of a swap whose columns are kept on disk."""
LONG_GROUPS = 10_000_000
LONG_LEVELS = 100_000
COLUMNS = 5_000
CLASSES = 200
SLICES = 2_000
CELLS = 20_000
YAML_BYTES = 2 * 1024**2
YAML_DEPTH = 40
YAML_NODES = 200_000
FORMULA_CHARACTERS = 2_000
SEARCH_BUDGET = 1_000_000
SMOKE_ROWS = 2_000
REQUESTS = 200_000
DOCUMENT_BYTES = 16 * 1024**2
REPLY_BYTES = 16 * 1024**2
UPLOAD_BYTES = 200 * 1024**2
SCENARIO_ROWS = 2_000_000
SCENARIO_PREDICTORS = 500
SCENARIO_VALUES = 50_000_000


def refuse_above(limit: int, count: int, what: str) -> None:
    """`what` names the thing counted, such as "columns in sales.csv"."""
    if count > limit:
        raise InputError(f"{count:,} {what} is above the limit of {limit:,}.")
