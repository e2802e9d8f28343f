"""One way of showing a case: which documents, in what order, language and format, and with which tools."""

from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import Field

from validation_assets.records.hashing import stream
from validation_assets.records.model import Model

Style = Literal["structured", "raw_dump", "tabular"]


class Distortion(Model):
    levels: dict[str, str] = Field(default_factory=dict)
    """The id of its level on each axis, such as `format: format:tabular`."""
    drop: tuple[str, ...] = ()
    """Documents to withhold."""
    order: Literal["original", "reversed", "shuffled"] = "original"
    order_seed: int = 0
    lang: str | None = None
    style: Style = "structured"
    remove: tuple[str, ...] = ()
    """Tools whose calls fail."""
    broken: dict[str, Literal["error", "empty"]] = Field(default_factory=dict)
    """Tools that answer with an error, or with nothing."""

    @property
    def id(self) -> str:
        return "|".join(self.levels.values()) or "baseline"

    def shown(
        self, case: str, documents: Mapping[str, str], translations: Mapping[str, Mapping[str, str]]
    ) -> dict[str, str]:
        """Withholding comes last, so that it leaves the order of the other documents alone."""
        translated = translations.get(self.lang or "", {})
        names = self._ordered(case, list(documents))
        return {name: translated.get(name, documents[name]) for name in names if name not in self.drop}

    def _ordered(self, case: str, names: list[str]) -> Sequence[str]:
        if self.order != "shuffled" or len(names) < 2:
            return names if self.order == "original" else names[::-1]
        random, shuffled = stream(self.order_seed, "order", case), names
        while shuffled == names:
            shuffled = [names[position] for position in random.permutation(len(names))]
        return shuffled


def render(documents: Mapping[str, str], style: Style = "structured") -> str:
    if style == "raw_dump":
        return "\n\n".join(documents.values())
    if style == "structured":
        return "\n\n".join(f"## {name}\n{text}" for name, text in documents.items())
    rows = (f"| {name} | {' '.join(text.splitlines())} |" for name, text in documents.items())
    return "\n".join(["| element | content |", "| --- | --- |", *rows])
