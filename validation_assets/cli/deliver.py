"""How every verb that gives a verdict shows progress, prints its result and exits."""

from __future__ import annotations

import json
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, NoReturn

import typer

if TYPE_CHECKING:
    from validation_assets.records.result import Result

_MOST_SILENT_SECONDS = 10
_SECONDS_TO_REPEAT = 30


def deliver(
    work: Callable[[], Result], *, as_json: bool, afterword: str | Callable[[Result], str] = ""
) -> NoReturn:
    # A user's own code may print, and standard output belongs to the result.
    try:
        with redirect_stdout(sys.stderr), progress_bar():
            result = work()
    except KeyboardInterrupt:
        typer.echo("Interrupted. Finished cells are kept, and the same command goes on from them.", err=True)
        raise
    except (SystemExit, EOFError) as error:
        # Typer would turn these into exit codes that read as verdicts.
        raise RuntimeError(f"code that the case runs ended the command with {error!r}") from None
    if as_json:
        typer.echo(json.dumps(result.to_dict(), indent=1, allow_nan=False))
    else:
        from validation_assets.cli.terminal import print_result

        print_result(result)
        if said := afterword(result) if callable(afterword) else afterword:
            typer.echo(said)
    raise typer.Exit(result.exit_code)


@contextmanager
def progress_bar() -> Iterator[None]:
    """A bar on a terminal; elsewhere, a line on standard error now and then, however long a stage lasts."""
    from rich import progress as bars
    from rich.console import Console

    from validation_assets.workers.progress import Progress, listening

    console = Console(stderr=True)
    columns = bars.SpinnerColumn(), bars.TextColumn("{task.description}", markup=False), bars.BarColumn()
    with bars.Progress(
        *columns, bars.TimeElapsedColumn(), console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("starting", total=None)
        started = last_line = time.monotonic()
        text, ended = "", threading.Event()

        def show(step: Progress) -> None:
            nonlocal last_line, text
            text = f"{step.case}: {step.stage}" + (f" {step.done}/{step.total}" if step.total else "")
            bar.update(
                task, description=text, completed=step.done, total=step.total + 0.01 if step.total else 1
            )
            is_due = 0 < step.total == step.done or time.monotonic() - last_line > _MOST_SILENT_SECONDS
            if is_due and not console.is_terminal:
                last_line = time.monotonic()
                typer.echo(text, err=True)

        def repeat() -> None:
            while not ended.wait(_SECONDS_TO_REPEAT):
                if text and time.monotonic() - last_line >= _SECONDS_TO_REPEAT:
                    typer.echo(f"{text}, after {time.monotonic() - started:.0f} s", err=True)

        if not console.is_terminal:
            threading.Thread(target=repeat, daemon=True).start()
        try:
            with listening(show):
                yield
        finally:
            ended.set()
