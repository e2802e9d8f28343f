"""CSV that a spreadsheet opens without running any of it."""

import re
from pathlib import Path

import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Text that would start a formula gets a leading apostrophe, the mark of text in a spreadsheet."""
    safe = table.copy()
    for name in table.select_dtypes(["object", "string", "category"]):
        safe[name] = table[name].astype(object).map(_as_text)
    safe.rename(columns=_as_text).to_csv(path, index=False, encoding="utf-8-sig")


def _as_text(value: object) -> object:
    risky = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if risky else value
