"""Calls a prepare function so that nothing it does to its input or to standard output gets out."""

import io
import traceback
from collections.abc import Callable
from contextlib import chdir, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from validation_assets.capabilities.truth.prepare_task import PrepareTask, SourceTables

Prepare = Callable[[dict[str, pd.DataFrame], PrepareTask], object]


@dataclass(frozen=True)
class Call:
    returned: object
    error: str
    traceback: str
    printed: str
    mutated: tuple[str, ...]


def call(function: Prepare, tables: SourceTables, task: PrepareTask) -> Call:
    given = {name: table.copy() for name, table in tables.items()}
    returned, error, trace = None, "", ""
    with chdir(Path.cwd()), redirect_stdout(io.StringIO()) as printed:
        try:
            returned = function(dict(given), task)
        except KeyboardInterrupt:
            raise
        except BaseException as raised:  # the code of a `sys.exit` must not become the verdict
            error, trace = f"{type(raised).__name__}: {raised}"[:500], traceback.format_exc()
    mutated = tuple(name for name, table in tables.items() if not table.equals(given[name]))
    return Call(returned, error, trace, printed.getvalue()[:500], mutated)
