"""What a page is made of. HTML and Markdown draw the same blocks, so they cannot disagree."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from validation_assets.records.exhibit import Plot
from validation_assets.records.verdict import Verdict


@dataclass(frozen=True)
class Bar:
    """An interval on a track, in percent of the track's width."""

    value: float
    low: float
    high: float
    limit: float | None = None
    at_least: bool = False
    tone: Verdict | None = None


@dataclass(frozen=True)
class ListEntry:
    """A table cell, or the value of a pair."""

    text: str = ""
    note: str = ""
    """Smaller, below the text."""
    style: Literal["text", "name", "number", "code", "badge"] = "text"
    tone: Verdict | None = None
    bar: Bar | None = None
    href: str | None = None
    marks: Sequence["ListEntry"] = ()
    """Drawn as a row of small squares, each a link with its text as the tooltip."""

    @property
    def wordy(self) -> bool:
        return len(self.text) > 40


def badge(verdict: Verdict, note: str = "") -> ListEntry:
    return ListEntry(verdict.value, note, "badge", verdict)


@dataclass(frozen=True)
class Card:
    """One finding."""

    badge: ListEntry
    name: str
    about: str
    message: str
    figures: Sequence[tuple[str, ListEntry]] = ()
    bar: Bar | None = None
    remarks: Sequence[tuple[str, ListEntry]] = ()
    details: Sequence[tuple[str, ListEntry]] = ()
    href: str | None = None


@dataclass(frozen=True, kw_only=True)
class Block:
    """A heading and a paragraph; subclasses add a body."""

    shape: ClassVar[str] = "prose"
    title: str = ""
    caption: str = ""
    text: str = ""
    folded: bool = False
    """Closed on screen until its title is clicked. It always prints."""

    def __bool__(self) -> bool:
        return bool(self.text)


@dataclass(frozen=True, kw_only=True)
class Grid(Block):
    shape: ClassVar[str] = "grid"
    columns: Sequence[str]
    rows: Sequence[Sequence[ListEntry]]

    def __bool__(self) -> bool:
        return bool(self.rows or self.text)

    @property
    def wordy(self) -> bool:
        """Some cell is a sentence, so a narrow screen stacks each row."""
        return any(entry.wordy for row in self.rows for entry in row)

    @property
    def numeric(self) -> list[bool]:
        """Which columns are aligned to the right."""
        styles = [{entry.style for entry in column} for column in zip(*self.rows, strict=False)]
        return [used == {"number"} for used in styles]


@dataclass(frozen=True, kw_only=True)
class Pairs(Block):
    shape: ClassVar[str] = "pairs"
    pairs: Sequence[tuple[str, ListEntry]]
    tiles: bool = False
    """Side by side, with large values."""

    def __bool__(self) -> bool:
        return bool(self.pairs)


@dataclass(frozen=True, kw_only=True)
class Bullets(Block):
    shape: ClassVar[str] = "bullets"
    lines: Sequence[str]

    def __bool__(self) -> bool:
        return bool(self.lines)


@dataclass(frozen=True, kw_only=True)
class Cards(Block):
    shape: ClassVar[str] = "cards"
    cards: Sequence[Card]
    boxed: bool = False

    def __bool__(self) -> bool:
        return bool(self.cards)


@dataclass(frozen=True, kw_only=True)
class Chart(Block):
    shape: ClassVar[str] = "chart"
    plot: Plot

    def __bool__(self) -> bool:
        return True


@dataclass(frozen=True)
class PageSection:
    anchor: str
    title: str
    blocks: Sequence[Block]


def section(anchor: str, title: str, *blocks: Block) -> PageSection:
    """Leaves out the blocks that are empty."""
    return PageSection(anchor, title, [block for block in blocks if block])


@dataclass(frozen=True)
class Room:
    """How much of anything long a page shows. It always says how much more there is."""

    rows: int = 200
    columns: int = 24
    blocks: int = 60
    characters: int = 4000

    def halved(self) -> "Room":
        return Room(*(max(size // 2, 1) for size in (self.rows, self.columns, self.blocks, self.characters)))
