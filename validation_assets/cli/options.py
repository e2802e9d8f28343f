"""Options that several verbs share."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from validation_assets.cli.groups import OptionGroup

Out = Annotated[
    Path | None, Option("--out", metavar="DIR", help="The evidence store.", show_default="assay-evidence")
]
Json = Annotated[bool, Option("--json", help="Print the result as one JSON object, and nothing else.")]


def _running(text: str, *flags: str, **more: Any) -> Any:
    return Option(*flags, help=text, rich_help_panel="Running", **more)


def _reading(text: str, *flags: str, **more: Any) -> Any:
    return Option(*flags, help=text, rich_help_panel="Reading the file", **more)


Smoke = Annotated[bool | None, _running("A quick trial, stored apart, that approves nothing.", "--smoke")]
Profile = Annotated[str | None, _running("A YAML file of these settings, or a bundled one by name.")]


@dataclass(frozen=True)
class WorkerOptions(OptionGroup):
    device: Annotated[str | None, _running("cpu, cuda or auto.", show_default="cpu")] = None
    jobs: Annotated[int | None, _running("Workers at a time.", show_default="one a core")] = None
    timeout: Annotated[float | None, _running("Seconds a worker may take.", show_default="3600")] = None
    retry_failed: Annotated[
        bool | None, _running("Run cells again whose model raised an error.", "--retry-failed")
    ] = None

    def arguments(self) -> dict[str, Any]:
        """As `run` and `audit` take them."""
        return dict(vars(self))


@dataclass(frozen=True)
class RunOptions(WorkerOptions):
    memory_mb: Annotated[int | None, _running("Stop a worker above this many MiB.", "--memory-mb")] = None
    release: Annotated[str | None, _running("Your name for the version under test.")] = None
    profile: Profile = None


@dataclass(frozen=True)
class LayoutOptions(OptionGroup):
    separator: Annotated[str | None, _reading("What parts the columns.")] = None
    encoding: Annotated[str | None, _reading("Such as cp1252 or utf-16.", show_default="utf-8")] = None
    skip_rows: Annotated[int | None, _reading("Lines above the header.", show_default="found")] = None
    units_rows: Annotated[int | None, _reading("Rows of units below the header.")] = None
    skip_footer: Annotated[int | None, _reading("Rows to leave out at the end, such as a total.")] = None
    keep_last_row: Annotated[
        bool | None, _reading("The last row is data, not a total.", "--keep-last-row")
    ] = None

    def settings(self) -> dict[str, Any]:
        """The `read` section of a case, as far as it was given."""
        given = {name: value for name, value in vars(self).items() if value is not None}
        return given | {name: comma_list(given[name]) for name in ("columns", "missing") if name in given}


@dataclass(frozen=True)
class ReadingOptions(LayoutOptions):
    decimal: Annotated[str | None, _reading("The decimal mark.", show_default="found")] = None
    thousands: Annotated[str | None, _reading("The mark between thousands.")] = None
    columns: Annotated[str | None, _reading("Names for a file without a header.", metavar="A,B")] = None
    sheet: Annotated[str | None, _reading("The sheet of a workbook.")] = None
    date_format: Annotated[str | None, _reading("Such as %d/%m/%Y.")] = None
    missing: Annotated[str | None, _reading("More spellings of a missing value.", metavar="A,B")] = None
    latest_year: Annotated[int | None, _reading("The last that a two-digit year can be.", metavar="YEAR")] = (
        None
    )
    database: Annotated[
        str | None,
        _reading(
            "For a .sql file: a URL without a password, or the variable that holds one.",
            metavar="URL",
            show_default="ASSAY_DATABASE_URL",
        ),
    ] = None


def comma_list(text: str | None) -> list[str] | None:
    """Names parted by commas. One that holds a comma goes in double quotes, as in a CSV file."""
    if text is None:
        return None
    return [
        name for line in csv.reader(text.splitlines(True), skipinitialspace=True) for name in line if name
    ]
