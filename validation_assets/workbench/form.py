"""What a person typed, kept as text so that a page can always show it again."""

import csv
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import Any, Self
from urllib.parse import urlencode

from validation_assets.records.errors import InputError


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

    def without(self, *names: str) -> Self:
        return type(self)((name, value) for name, value in self.pairs if name not in names)

    def over(self, defaults: "Form") -> Self:
        own = {name for name, _ in self.pairs}
        return type(self)([*self.pairs, *(pair for pair in defaults.pairs if pair[0] not in own)])

    def merged(self, shown: "Form", sent: "Form", sets: Collection[str]) -> Self:
        """With what a page changed from `shown` to `sent`. The fields named in `sets` change tick by tick."""
        values: dict[str, list[str]] = {}
        for name in dict.fromkeys(name for name, _ in (*self.pairs, *shown.pairs, *sent.pairs)):
            own, before, after = (form.every(name) for form in (self, shown, sent))
            if name in sets:
                kept = [value for value in own if value in after or value not in before]
                values[name] = list(dict.fromkeys(kept + [value for value in after if value not in before]))
            else:
                values[name] = own if before == after else after
        return self.of(values)

    def rows(self, prefix: str, columns: Sequence[str]) -> list[dict[str, str]]:
        """A table whose every row has the inputs `<prefix>.<column>`."""
        cells = [self.every(f"{prefix}.{column}") for column in columns]
        return [dict(zip(columns, row, strict=True)) for row in zip_longest(*cells, fillvalue="")]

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


def comma_list(text: str, field: str) -> list[str]:
    """A name that holds a comma goes in double quotes."""
    rows = csv.reader(text.splitlines(), skipinitialspace=True)
    try:
        return [name.strip() for row in rows for name in row if name.strip()]
    except csv.Error as error:
        raise InputError(f"{field}: cannot be read as names with commas between them: {error}.") from None


def filled(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value not in (None, "", [], {})}
