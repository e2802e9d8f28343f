"""A pytest plugin that records how each test ended, and whether a failure was meant."""

from __future__ import annotations

import dis
import json
import subprocess
from pathlib import Path
from typing import Any

import pytest

_HOME = Path(__file__).resolve().parents[1]
_FOLDER = Path.cwd()
_SETTINGS = json.loads((_HOME / "tests.json").read_bytes())
_UNDER: dict[str, list[str]] = {}


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[Any]) -> None:
    if _SETTINGS["only"] is not None:
        items[:] = [item for item in items if item.nodeid in _SETTINGS["only"]]
    for item in items:
        _UNDER[item.nodeid] = [path for path in _SETTINGS["paths"] if _asks_for(path, item)]


def pytest_collectreport(report: Any) -> None:
    # An assertion at the top of a file is a guard too.
    if report.failed or report.nodeid.endswith(".py"):
        _record(report.nodeid, {"passed": "collected", "failed": "broke"}.get(report.outcome, "skipped"))


def pytest_runtest_logreport(report: Any) -> None:
    if report.failed:
        _record(report.nodeid, "broke")
    elif report.skipped and not hasattr(report, "context"):  # a skipped subtest leaves the rest standing
        _record(report.nodeid, "skipped")
    elif report.when == "call" and report.nodeid in _UNDER:
        _record(report.nodeid, "passed", under=_UNDER[report.nodeid])


def pytest_exception_interact(call: Any, report: Any) -> None:
    if report.failed and call.excinfo:
        error = call.excinfo.value
        # pytest rewords an error in importing a test file, and keeps the real one as its cause.
        error = (
            error.__cause__ if isinstance(error, pytest.Collector.CollectError) and error.__cause__ else error
        )
        first_line = next(iter(str(error).strip().splitlines()), "")
        outcome = "failed" if _is_deliberate(error) else "broke"
        _record(report.nodeid, outcome, message=f"{type(error).__name__}: {first_line}")


def pytest_sessionfinish(session: Any) -> None:
    if not (session.shouldstop or session.shouldfail):
        (_HOME / "finished").touch()


def pytest_keyboard_interrupt() -> None:
    _record("(interrupted)", "broke", message="The tests were ended early.")


def _is_deliberate(error: BaseException) -> bool:
    """An assertion, a script that exits with an error, or a `raise` in the repository's own code."""
    if isinstance(error, (AssertionError, pytest.fail.Exception, subprocess.CalledProcessError)):
        return True
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if last is None:
        return False
    code = last.tb_frame.f_code
    is_raise = dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    return is_raise and Path(code.co_filename).resolve().is_relative_to(_HOME / "tree")


def _asks_for(path: str, item: Any) -> bool:
    file, _, name = path.partition("::")
    own = item.nodeid.partition("::")[2]
    is_named = not name or own == name or own.startswith((f"{name}::", f"{name}["))
    return is_named and Path(str(item.fspath)).resolve().is_relative_to((_FOLDER / file).resolve())


def _record(test: str, outcome: str, **more: Any) -> None:
    # Appended a line at a time, since pytest's workers write too and the timeout may strike.
    with (_HOME / "trials.jsonl").open("a", encoding="utf-8") as log:
        log.write(json.dumps({"test": test, "outcome": outcome, **more}) + "\n")
