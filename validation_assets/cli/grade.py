"""`assay grade`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, echo

from validation_assets.cli import options
from validation_assets.cli.deliver import deliver
from validation_assets.records.errors import InputError

if TYPE_CHECKING:
    from validation_assets.api.documents.calibration import Round
    from validation_assets.records.result import Result


def command(
    run_dir: Annotated[Path, Argument(help="The run of a document pack.")],
    sheet: Annotated[Path | None, Option(metavar="FILE.csv", help="Write a blind sheet to fill in.")] = None,
    size: Annotated[
        int | None, Option(min=1, help="Outputs on the sheet.", show_default="enough to decide")
    ] = None,
    filled: Annotated[
        list[Path] | None, Option("--import", metavar="FILE", help="A filled sheet. May be repeated.")
    ] = None,
    grader: Annotated[str | None, Option(help="Who filled it, if the sheet does not say.")] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The evidence store.", show_default="the run's own")
    ] = None,
    as_json: options.Json = False,
    *,
    layout: options.LayoutOptions,
) -> None:
    """Calibrate a judge: write a blind sheet, or import grades and decide again. No model is called."""
    reading = layout.settings()
    if sheet and (filled or as_json):
        raise InputError(
            "--sheet writes an empty sheet and gives no verdict. Use it without --import or --json."
        )
    if size and not sheet:
        raise InputError("--size would do nothing without --sheet.")
    if (grader or reading) and not filled:
        raise InputError("--grader and the options for reading a file would do nothing without --import.")
    round_ = _open(run_dir, out)
    if sheet is None:
        deliver(lambda: _decide(round_, filled or [], grader, reading), as_json=as_json)
    from validation_assets.api.documents.grade_sheet import write_sheet

    outputs, rows = write_sheet(round_, sheet, size)
    echo(f"Wrote {sheet}: {rows:,} items of {outputs:,} outputs. It holds case data.")
    echo('Give a copy each to two or more people, who fill "grader" and "score" without conferring. Then:')
    echo(f"  assay grade {run_dir} --import FIRST.csv --import SECOND.csv")
    if shortfall := round_.shortfall():
        echo(shortfall, err=True)


def _open(run_dir: Path, out: Path | None) -> Round:
    from validation_assets.api.documents.calibration import Round
    from validation_assets.case.profile import load_execution
    from validation_assets.store.store import Store

    runs = run_dir.resolve().parent.parent
    return Round.open(
        run_dir, Store.of(load_execution(out=out or (runs.parent if runs.name == "runs" else None)))
    )


def _decide(round_: Round, sheets: list[Path], grader: str | None, reading: dict[str, Any]) -> Result:
    from pydantic import ValidationError

    from validation_assets.api.documents.grade_sheet import read_sheets
    from validation_assets.config.messages import argument_error
    from validation_assets.records.result import Result
    from validation_assets.tables.read import ReadOptions

    try:
        how = ReadOptions.model_validate(reading)
    except ValidationError as error:
        raise argument_error(error, reading) from None
    filled = read_sheets(round_, sheets, grader, how)
    for note in filled.reading_notes:
        echo(note, err=True)
    for name, scores in filled.scores.items():
        added = round_.record(name, scores, filled.notes[name], sheet=filled.unsigned)
        echo(f"{name}: {added:,} grades recorded, {len(scores) - added:,} already on record.", err=True)
    if filled.blank:
        echo(f"{filled.blank:,} rows had no score.", err=True)
    return Result(cases=(round_.conclude(),))
