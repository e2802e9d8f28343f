"""Options that several verbs share."""

import csv
from pathlib import Path
from typing import Annotated, Any

from typer import Option

_RUNNING = "Running"

Out = Annotated[
    Path | None, Option("--out", metavar="DIR", help="The evidence store.", show_default="assay-evidence")
]
Json = Annotated[bool, Option("--json", help="Print the result as one JSON object, and nothing else.")]
Device = Annotated[
    str | None, Option(help="cpu, cuda or auto.", show_default="cpu", rich_help_panel=_RUNNING)
]
Jobs = Annotated[
    int | None, Option(help="Workers at a time.", show_default="one a core", rich_help_panel=_RUNNING)
]
Timeout = Annotated[
    float | None, Option(help="Seconds a worker may take.", show_default="3600", rich_help_panel=_RUNNING)
]
Memory = Annotated[
    int | None, Option("--memory-mb", help="Stop a worker above this many MiB.", rich_help_panel=_RUNNING)
]
RetryFailed = Annotated[
    bool | None,
    Option("--retry-failed", help="Run cells again whose model raised an error.", rich_help_panel=_RUNNING),
]
Smoke = Annotated[
    bool | None,
    Option("--smoke", help="A quick trial, stored apart, that approves nothing.", rich_help_panel=_RUNNING),
]
Release = Annotated[
    str | None, Option(help="Your name for the version under test.", rich_help_panel=_RUNNING)
]
Profile = Annotated[
    str | None,
    Option(help="A YAML file of these settings, or a bundled one by name.", rich_help_panel=_RUNNING),
]

_READING = "Reading the file"

Separator = Annotated[str | None, Option(help="What parts the columns.", rich_help_panel=_READING)]
Encoding = Annotated[
    str | None, Option(help="Such as cp1252 or utf-16.", show_default="utf-8", rich_help_panel=_READING)
]
Decimal = Annotated[str | None, Option(help="The decimal mark.", rich_help_panel=_READING)]
Thousands = Annotated[str | None, Option(help="The mark between thousands.", rich_help_panel=_READING)]
SkipRows = Annotated[int | None, Option(help="Lines above the header.", rich_help_panel=_READING)]
UnitsRows = Annotated[int | None, Option(help="Rows of units below the header.", rich_help_panel=_READING)]
SkipFooter = Annotated[
    int | None, Option(help="Rows to leave out at the end, such as a total.", rich_help_panel=_READING)
]
Columns = Annotated[
    str | None, Option(metavar="A,B", help="Names for a file without a header.", rich_help_panel=_READING)
]
Sheet = Annotated[str | None, Option(help="The sheet of a workbook.", rich_help_panel=_READING)]
DateFormat = Annotated[str | None, Option(help="Such as %d/%m/%Y.", rich_help_panel=_READING)]
Missing = Annotated[
    str | None, Option(metavar="A,B", help="More spellings of a missing value.", rich_help_panel=_READING)
]


def comma_list(text: str | None) -> list[str] | None:
    """Names parted by commas. One that holds a comma goes in double quotes, as in a CSV file."""
    if text is None:
        return None
    return [
        name for line in csv.reader(text.splitlines(True), skipinitialspace=True) for name in line if name
    ]


def execution(arguments: dict[str, Any]) -> dict[str, Any]:
    """Those of a verb's arguments that say how to run."""
    names = ("out", "smoke", "device", "jobs", "timeout", "memory_mb", "retry_failed", "release", "profile")
    return {name: arguments[name] for name in names if name in arguments}


def reading(arguments: dict[str, Any]) -> dict[str, Any]:
    """Those of a verb's arguments that say how to read a table, as far as they were given."""
    marks = ("separator", "encoding", "decimal", "thousands", "date_format")
    found = {
        name: arguments.get(name) for name in (*marks, "skip_rows", "units_rows", "skip_footer", "sheet")
    }
    found |= {name: comma_list(arguments.get(name)) for name in ("columns", "missing")}
    return {name: value for name, value in found.items() if value is not None}
