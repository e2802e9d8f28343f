"""What a user may have to say about how a file was saved."""

import re
from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from validation_assets.records import limits
from validation_assets.records.model import Model

Character = Annotated[str, Field(min_length=1, max_length=1)]
AS_NUMBERS = "number"
"""The `date_format` of a time column whose numbers only look like dates."""
SECRET_KEY = re.compile(r"(?i)pass|pwd|secret|token|key|credential|odbc_connect")
_NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}


class ReadOptions(Model):
    """Most files need none of these. Where one is needed, the error names it."""

    separator: Character | None = None
    """Between cells. By default whichever of comma, semicolon, tab and bar divides the rows evenly."""
    encoding: str | None = None
    """Such as `cp1252` or `utf-16`. By default UTF-8."""
    decimal: Character | None = None
    """The decimal mark. By default the one that the numbers show, or a comma where `thousands` is a point."""
    thousands: Character | None = None
    """The mark between groups of digits."""
    skip_rows: int = Field(default=0, ge=0, le=limits.ROWS)
    """Lines above the header, blank ones included. By default titles and comments are found."""
    units_rows: int = Field(default=0, ge=0, le=limits.ROWS)
    """Rows between the header and the data."""
    skip_footer: int = Field(default=0, ge=0, le=limits.ROWS)
    """Rows below the data, not counting blank ones."""
    columns: tuple[str, ...] = ()
    """Names for a file that has no header."""
    sheet: str | None = None
    """The sheet of a workbook that has several."""
    date_format: str | None = None
    """Such as `%d/%m/%Y`. A time of day may follow it. With `number`, a time in digits is no date."""
    missing: tuple[str, ...] = ()
    """More spellings of a gap, such as `-999`."""
    latest_year: int | None = Field(default=None, ge=1800, le=2200)
    """Years written with two digits fall in the hundred years that end with this one."""
    keep_last_row: bool = False
    """The last row is data, although it looks like a total or a footnote."""
    database: str | None = None
    """For a `.sql` file: a SQLAlchemy URL without a password, or the environment variable that holds a whole
    URL. By default `ASSAY_DATABASE_URL`."""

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
        if text is not None and "%" not in text and text != AS_NUMBERS:
            raise ValueError(f'"{text}" is not a date format. Write it like %d/%m/%Y or %m/%d/%Y.')
        return text

    @field_validator("database")
    @classmethod
    def _holds_no_secret(cls, text: str | None) -> str | None:
        """Runs record their settings. No message here may repeat the text."""
        if text is None or re.fullmatch(r"[A-Za-z_]\w*", text):
            return text
        if "://" not in text:
            raise ValueError("needs a URL such as sqlite:///shop.db, or the name of an environment variable.")
        if re.search(r"://[^/:]*:.*@", text) or SECRET_KEY.search(text.partition("?")[2]):
            raise ValueError(
                "holds a secret, which the run would record. Put the password in ASSAY_DATABASE_PASSWORD, or "
                "the whole URL in ASSAY_DATABASE_URL."
            )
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
