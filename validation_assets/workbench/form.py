"""What a person typed, kept as text so that a page can always show it again."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self
from urllib.parse import urlencode

_FLAG = re.compile(r"(?<![\w\"-])--([a-z]+(?:-[a-z]+)*)")
_KEY = re.compile(r"^(?:(?:data|read|split|swap)(?:\.read)?\.|(?=seeds))([a-z_]+)(?:\[\d+\])?:")
_LABELS = {
    "drop": "Leave out",
    "categorical": "As category",
    "positive": "Positive class",
    "cv": "Folds",
    "by": "Split",
    "primary": "Deciding metric",
}


class Form:
    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        # A browser sends every line break as CRLF, even one inside a column's name.
        self.pairs = tuple((name, value.replace("\r\n", "\n")) for name, value in pairs)

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """A list repeats its name. None leaves it out."""
        lists = {
            name: value if isinstance(value, list | tuple) else [value] for name, value in values.items()
        }
        return cls((name, str(value)) for name, each in lists.items() for value in each if value is not None)

    def __getitem__(self, name: str) -> str:
        return next(iter(self.every(name)), "")

    def every(self, name: str) -> list[str]:
        return [value for key, value in self.pairs if key == name]

    def only(self, *names: str) -> Self:
        """The fields with these names that are filled in."""
        return type(self)((name, value) for name, value in self.pairs if name in names and value)

    def over(self, defaults: "Form") -> Self:
        own = {name for name, _ in self.pairs}
        return type(self)([*self.pairs, *(pair for pair in defaults.pairs if pair[0] not in own)])

    def rows(self, prefix: str, columns: Sequence[str]) -> list[dict[str, str]]:
        """A table whose every row has the inputs `<prefix>.<column>`."""
        cells = [self.every(f"{prefix}.{column}") for column in columns]
        return [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=False)]

    @property
    def query(self) -> str:
        return urlencode(self.pairs)


def as_number(text: str) -> int | float | str | None:
    """Text that is no number stays as it is, for the setting that receives it to refuse by name."""
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return text.strip() or None


def filled(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value not in (None, "", [], {})}


def in_form_words(problem: str) -> str:
    """A message of the command line, with its options and keys called what the pages call them."""

    def label(name: str) -> str:
        return _LABELS.get(name, re.sub("[-_]", " ", name).capitalize())

    problem = _KEY.sub(lambda found: f"{label(found[1])}:", problem)
    return _FLAG.sub(lambda found: f"“{label(found[1])}”", problem)
