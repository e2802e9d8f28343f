"""Tells whoever started a case how far it has come."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    case: str
    stage: str
    done: int = 0
    total: int = 0
    """Jobs in this stage; 0 for a stage that has none."""


Listener = Callable[[Progress], None]

_listener: ContextVar[Listener | None] = ContextVar("progress", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def announce(progress: Progress) -> None:
    if listener := _listener.get():
        listener(progress)
