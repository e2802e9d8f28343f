"""The operators of a rule's premises and conclusion."""

import re
from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator

from validation_assets.records.errors import unknown_name

DIRECTIONS = ("inc", "dec", "nodec", "noinc")
CONCLUSIONS = (*DIRECTIONS, "cst")
SELECTIONS = ("eq", "noeq", "in", "noin")

_ALIASES = {"inc_or_cst": "nodec", "dec_or_cst": "noinc"}
_LITERAL = r"""\s*("[^"]*"|'[^']*'|[^,;"'\s][^,;]*?)\s*(?:[,;]|$)"""
_WORDS = {
    "inc": "rises",
    "dec": "falls",
    "nodec": "does not fall",
    "noinc": "does not rise",
    "cst": "stays",
    "var": "varies",
    "eq": "becomes",
    "in": "becomes one of",
    "noeq": "becomes anything but",
    "noin": "becomes anything but",
}


@dataclass(frozen=True)
class Move:
    op: str
    values: tuple[str, ...] = ()
    """The arguments of a selection, without their quotes."""

    def __str__(self) -> str:
        return f"{_WORDS[self.op]} {', '.join(self.values)}".strip()


def parse_move(text: str) -> Move:
    word, bracket, rest = (part.strip() for part in text.partition("("))
    op = _ALIASES.get(word.casefold(), word.casefold())
    if op not in _WORDS:
        raise ValueError(unknown_name(word, "an operator", _WORDS))
    if bracket and not rest.endswith(")"):
        raise ValueError(f'"{text}" lacks its closing bracket. Inside {{ }}, put it in quotes.')
    inside = rest[:-1].strip()
    if re.sub(_LITERAL, "", inside):
        raise ValueError(f'"{text}" needs values parted by commas, such as in("a", "b").')
    values = tuple(item[1:-1] if item[0] in "'\"" else item for item in re.findall(_LITERAL, inside))
    if op not in SELECTIONS and values:
        raise ValueError(f"{op} takes no values. Its size comes from the variable's variation_limits.")
    if op in SELECTIONS and (not values or (op in ("eq", "noeq") and len(values) > 1)):
        raise ValueError(f"{op} takes {'one value' if op.endswith('eq') else 'values'}, as in {op}(2).")
    return Move(op, values)


def _valid(text: str) -> str:
    parse_move(text)
    return text


MoveText = Annotated[str, AfterValidator(_valid)]
