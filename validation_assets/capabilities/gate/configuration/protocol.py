"""The requirements in a protocol written as text."""

import re

from validation_assets.capabilities.gate.observations import Requirement

_ITEM = re.compile(r"\s*(?:[-*+•]|\d+(?:\.\d+)*[.)])\s+(?:\[.\]\s+)?")
_DEMAND = re.compile(r"\b(must|shall|should|never|required?s?|may not)\b", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])")


def requirements_in(content: bytes, name: str) -> list[Requirement]:
    """Each list item, and each other sentence that demands something. None if the file is not UTF-8 text."""
    try:
        lines = content.decode("utf-8-sig").splitlines()
    except UnicodeError:
        return []
    found = []
    for line, is_item, text in _paragraphs(lines):
        demands = [text] if is_item else filter(_DEMAND.search, _SENTENCE_END.split(text))
        found += [Requirement(source=f"{name}:{line}", text=demand) for demand in demands]
    return found


def _paragraphs(lines: list[str]) -> list[tuple[int, bool, str]]:
    paragraphs: list[tuple[int, bool, list[str]]] = []
    is_open = False
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.lstrip().startswith("#"):
            is_open = False
            continue
        if (item := _ITEM.match(line)) or not is_open:
            paragraphs.append((number, bool(item), []))
        paragraphs[-1][2].extend(line[item.end() if item else 0 :].split())
        is_open = True
    return [(number, is_item, " ".join(words)) for number, is_item, words in paragraphs if words]
