"""What a user may have to say about how a file was saved."""

from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from validation_assets.records import limits
from validation_assets.records.model import Model

Character = Annotated[str, Field(min_length=1, max_length=1)]
_NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}


class ReadOptions(Model):
    """A clean file needs none of these. Where one is needed, the error names it."""

    separator: Character | None = None
    """Between cells. By default whichever of comma, semicolon, tab and bar divides the rows evenly."""
    encoding: str | None = None
    """Such as `cp1252` or `utf-16`. By default UTF-8."""
    decimal: Character | None = None
    """The decimal mark. By default a point, or a comma where `thousands` is a point."""
    thousands: Character | None = None
    """The mark between groups of digits."""
    skip_rows: int = Field(default=0, ge=0, le=limits.ROWS)
    """Lines above the header, blank ones included."""
    units_rows: int = Field(default=0, ge=0, le=limits.ROWS)
    """Rows between the header and the data."""
    skip_footer: int = Field(default=0, ge=0, le=limits.ROWS)
    """Rows below the data, not counting blank ones."""
    columns: tuple[str, ...] = ()
    """Names for a file that has no header."""
    sheet: str | None = None
    """The sheet of a workbook that has several."""
    date_format: str | None = None
    """Such as `%d/%m/%Y`. A time of day may follow it."""
    missing: tuple[str, ...] = ()
    """More spellings of a gap, such as `-999`."""

    @field_validator("separator", mode="before")
    @classmethod
    def _by_name(cls, value: object) -> object:
        return _NAMED_SEPARATORS.get(value, value) if isinstance(value, str) else value

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except LookupError:
            raise ValueError(f'"{name}" is not an encoding. Common ones: utf-8, cp1252, utf-16.') from None
        return name

    @field_validator("date_format")
    @classmethod
    def _has_directives(cls, text: str | None) -> str | None:
        if text is not None and "%" not in text:
            raise ValueError(f'"{text}" is not a date format. Write it like %d/%m/%Y or %m/%d/%Y.')
        return text

    @model_validator(mode="after")
    def _marks_make_sense(self) -> Self:
        if self.thousands is not None and self.thousands == self.decimal:
            raise ValueError(f'"decimal" and "thousands" cannot both be "{self.decimal}".')
        if self.separator and (not self.separator.isascii() or self.separator in '"\r\n'):
            raise ValueError(f"{self.separator!r} cannot be a separator.")
        return self

    @property
    def decimal_mark(self) -> str:
        return self.decimal or ("," if self.thousands == "." else ".")
