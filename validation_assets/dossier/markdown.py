"""Blocks as Markdown, for a pull request or a job summary."""

import re
from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass

from validation_assets.dossier.blocks import (
    Block,
    Bullets,
    Card,
    Cards,
    Chart,
    Grid,
    ListEntry,
    PageSection,
    Pairs,
    Room,
)
from validation_assets.dossier.wording import printable

# Inline syntax, an underscore that is not inside a word, and whatever would open a list or a rule.
_SYNTAX = re.compile(r"[\\`*\[\]<>|#&~$@]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|:(?=//)|(?<=www)\.")


def escaped(text: str) -> str:
    """On one line, and never markup."""
    line = _SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", line)


@dataclass(frozen=True)
class Writer:
    room: Room

    def text(self, text: str) -> str:
        return escaped(printable(text, self.room.characters))

    def section(self, section: PageSection) -> Iterator[str]:
        """Paragraphs, to be joined by blank lines."""
        yield f"## {self.text(section.title)}"
        for block in section.blocks[: self.room.blocks]:
            yield from self.block(block)
        yield _more(section.blocks, self.room.blocks, "exhibits")

    def block(self, block: Block) -> Iterator[str]:
        most = self.room.rows
        yield f"### {self.text(block.title)}" if block.title else ""
        yield self.text(block.caption)
        yield from map(escaped, printable(block.text, self.room.characters).split("\n\n"))
        match block:
            case Grid(rows=rows) if rows:
                yield "\n".join(self._table(block))
                yield _more(rows, most, "rows")
                yield _more(block.columns, self.room.columns, "columns")
            case Pairs(pairs=pairs):
                yield "\n".join(f"- {self._pair(*pair)}" for pair in pairs[:most])
                yield _more(pairs, most, "rows")
            case Bullets(lines=lines):
                yield "\n".join(f"- {self.text(line)}" for line in lines[:most])
                yield _more(lines, most, "rows")
            case Cards(cards=cards):
                yield "\n".join(map(self._card, cards[:most]))
                yield _more(cards, most, "findings")
            case Chart():
                yield "*Drawn in dossier.html.*"

    def _entry(self, entry: ListEntry) -> str:
        text = self.text(entry.text)
        text = f"**{text}**" if entry.style == "badge" else text
        return f"{text} ({self.text(entry.note)})" if entry.note else text

    def _pair(self, name: str, entry: ListEntry) -> str:
        return f"{self.text(name)}: {self._entry(entry)}"

    def _card(self, card: Card) -> str:
        about = f" ({self.text(card.about)})" if card.about else ""
        head = f"- {self._entry(card.badge)} {self.text(card.name)}{about}: {self.text(card.message)}"
        return "\n  - ".join([head, *(self._pair(*pair) for pair in (*card.figures, *card.remarks))])

    def _table(self, grid: Grid) -> Iterator[str]:
        drawn_only = {at for row in grid.rows for at, entry in enumerate(row) if entry.bar}

        def line(cells: Iterable[str]) -> str:
            kept: Sequence[str] = [cell for at, cell in enumerate(cells) if at not in drawn_only]
            return f"| {' | '.join(kept[: self.room.columns])} |"

        numeric = dict(enumerate(grid.numeric))
        yield line(map(self.text, grid.columns))
        yield line("--:" if numeric.get(at) else "---" for at in range(len(grid.columns)))
        yield from (line(map(self._entry, row)) for row in grid.rows[: self.room.rows])


def _more(items: Sized, most: int, noun: str) -> str:
    return f"*{len(items) - most:,} more {noun} are in dossier.json.*" if len(items) > most else ""
