"""`assay diff`."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, echo

from validation_assets.records.errors import InputError


def command(
    before: Annotated[Path, Argument(help="The earlier run's folder.")],
    after: Annotated[Path, Argument(help="The later run's folder.")],
    html: Annotated[Path | None, Option(metavar="FILE", help="Also write them as one page.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print them as one JSON object.")] = False,
) -> None:
    """Show the findings of two runs side by side, such as before and after a fix."""
    from validation_assets.dossier.side_by_side import differences, side_by_side
    from validation_assets.store.run import Run

    old, new = Run.open_verified(before), Run.open_verified(after)
    if html:
        if any(html.resolve().is_relative_to(run.path) for run in (old, new)):
            raise InputError(f"{html} lies inside a run, which is written once. Choose another folder.")
        try:
            html.write_text(side_by_side(old.report, new.report), encoding="utf-8")
        except OSError as error:
            raise InputError(f"Cannot write {html}: {error.strerror}.") from None
    found = differences(old.report, new.report)
    if as_json:
        echo(json.dumps(found, indent=1))
    else:
        _print(found)


def _print(found: dict[str, Any]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from validation_assets.dossier.wording import ABSENT, counted, printable

    table = Table("", "Before", "After", box=None, pad_edge=False, padding=(0, 2, 1, 0))
    sides = found["before"], found["after"]
    heads = (
        f"{side['verdict']}\nrun {side['run_id']}"
        + (f"\ncommit {side['commit'][:12]}" if "commit" in side else "")
        for side in sides
    )
    table.add_row(*map(Text, (found["after"]["case"], *heads)), style="bold")
    changed = [row for row in found["findings"] if row["changed"]]
    for row in changed:
        cells = (
            f"{side['verdict']}\n{side['message']}" if side else ABSENT
            for side in (row["before"], row["after"])
        )
        table.add_row(*(Text(printable(text, 500)) for text in (row["name"], *cells)))
    for column in table.columns:
        column.overflow = "fold"
    Console(highlight=False).print(table)
    echo(f"Unchanged: {counted(len(found['findings']) - len(changed), 'finding')}.")
    for path in found["changed_sources"]:
        echo(f"Input changed: {printable(path, 500)}")
