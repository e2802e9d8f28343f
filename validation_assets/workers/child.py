"""What runs inside a worker process."""

import errno
import fcntl
import os
import signal
import sys
import threading
import time
import traceback
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path

import cloudpickle
import pyarrow
from threadpoolctl import ThreadpoolController

from validation_assets.config.user_code import local_code
from validation_assets.records.cell import Cell
from validation_assets.records.errors import UnsupportedError
from validation_assets.records.verdict import Outcome
from validation_assets.workers.job import Workplace

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")

Ending = tuple[Cell, bool, dict[str, str | None]]
"""The finished cell, whether it would end the same way again, and the user's own code that it imported."""


@cache
def thread_pools() -> ThreadpoolController:
    """Finding them takes 20 ms, so the server does it once. A library loaded later reads the environment."""
    return ThreadpoolController()


def work(
    pickled_work: bytes,
    cell: Cell,
    place: Workplace,
    environment: dict[str, str],
    log: Path,
    answer: Connection,
    lifeline: Connection,
) -> None:
    """Sends back an `Ending`."""
    os.setsid()
    _die_with_parent(lifeline)
    with log.open("wb") as file:
        for descriptor in (1, 2):
            os.dup2(file.fileno(), descriptor)
    os.environ.clear()
    os.environ.update(environment | dict.fromkeys(_THREAD_VARIABLES, str(place.threads)))
    if cell.device.resolved == "cpu":
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    pyarrow.set_cpu_count(place.threads)
    thread_pools().limit(limits=place.threads)
    preloaded, started = set(sys.modules), time.time()
    try:
        finished = cloudpickle.loads(pickled_work)(cell, place)
        finished, repeatable = finished.model_copy(update={"outcome": Outcome.OK, "reason": ""}), True
    except Exception as error:
        traceback.print_exc()
        outcome = _outcome_of(error)
        reason = str(error) if isinstance(error, UnsupportedError) else f"{type(error).__name__}: {error}"
        finished = cell.model_copy(update={"outcome": outcome, "reason": reason[:2000]})
        repeatable = outcome is not Outcome.OUT_OF_MEMORY and not _is_environmental(error)
    answer.send((finished, repeatable, local_code(set(sys.modules) - preloaded, started)))


def _outcome_of(error: Exception) -> Outcome:
    if isinstance(error, UnsupportedError):
        return Outcome.UNSUPPORTED
    # GPU libraries raise their own types, which cannot be imported just to be caught.
    text = f"{type(error).__name__} {error}".lower()
    exhausted = any(
        sign in text for sign in ("out of memory", "outofmemory", "bad_alloc", "memoryallocation")
    )
    return Outcome.OUT_OF_MEMORY if exhausted or isinstance(error, MemoryError) else Outcome.ERROR


def _is_environmental(error: BaseException | None) -> bool:
    if error is None:
        return False
    # Native libraries wrap a full disk in errors of their own.
    own = isinstance(error, OSError | ImportError) or os.strerror(errno.ENOSPC) in str(error)
    return own or _is_environmental(error.__cause__)


def _die_with_parent(lifeline: Connection) -> None:
    """End this process group when the other end of `lifeline` closes, as it does after `kill -9`."""
    if hasattr(fcntl, "F_SETSIG"):
        # The kernel does it, so it works even while a native call holds the interpreter.
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)

    def wait() -> None:
        lifeline.poll(None)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=wait, daemon=True).start()
