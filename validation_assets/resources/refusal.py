"""Bad input inside a Dagster run."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from validation_assets.records.errors import InputError


class StageRefusal(dg.Failure, InputError):
    """Dagster leads with the text of a `Failure`, and buries that of any other error under a stack trace."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


@contextmanager
def plainly() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise StageRefusal(*error.problems) from None
