"""Errors that are the user's to fix, in the words the user sees."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType


class InputError(ValueError):
    """Bad usage or input. The command line prints each problem on a line and exits 2."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(self.problems)


class UnsupportedError(Exception):
    """A backend declines a cell that is outside its limits; recorded as the outcome `unsupported`."""


def unknown_name(value: object, noun: str, choices: Iterable[str]) -> str:
    """Say that `value` is not `noun` ("a metric"), with the nearest choice or else the valid ones."""
    names = list(choices)
    by_folded = {name.casefold(): name for name in names}
    nearest = difflib.get_close_matches(str(value).casefold(), by_folded, n=1)
    hint = f'Did you mean "{by_folded[nearest[0]]}"?' if nearest else f"Choose from: {listed(names, 30)}."
    return f'"{value}" is not {noun}. {hint}'


def listed(items: Iterable[object], most: int = 5) -> str:
    """The first few items, and how many more there are."""
    texts = [str(item) for item in items]
    shown = ", ".join(texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional library, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(
            f'{error.name} is not installed. From the Assay checkout, run: pip install ".[{extra}]"'
        ) from error
