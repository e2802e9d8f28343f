"""Tells a reasoning model's thinking from its answer, where a server sends both as one text."""

import json
import re

_OPENS = (
    r"<(?:seed:|mm:)?think(?:ing)?>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>"
    r"|<\|channel\|>analysis<\|message\|>|<\|channel>thought"
)
_CLOSES = (
    r"</(?:seed:|mm:)?think(?:ing)?>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>"
    r"|(?:<\|end\|>)?(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>|<channel\|>"
)
_MARKER = re.compile(f"(?P<opens>{_OPENS})|{_CLOSES}", re.IGNORECASE)
_LEADING = re.compile(r"\s*<(reasoning|thought)>(.*?)(?:</\1>|\Z)", re.DOTALL)
"""Further on in a reply, these two may be headings of the answer itself."""


def split_thinking(text: str) -> tuple[str, str]:
    """The thinking and the answer. Text without thinking comes back untouched.

    A chat template may open the block itself, so all that precedes a lone closing marker is thinking. So is
    all that follows a block that never closes.
    """
    thoughts, answer = list[str](), list[str]()
    while leading := _LEADING.match(text):
        thoughts.append(leading[2])
        text = text[leading.end() :]
    position, inside = 0, False
    for marker in () if _is_an_object(text) else _MARKER.finditer(text):
        (thoughts if inside else answer).append(text[position : marker.start()])
        if not inside and not marker["opens"]:
            thoughts, answer = thoughts + answer, []
        position, inside = marker.end(), bool(marker["opens"])
    if not thoughts and not position:
        return "", text
    (thoughts if inside else answer).append(text[position:])
    return joined(*thoughts), "".join(answer).strip()


def joined(*thoughts: str) -> str:
    return "\n\n".join(dict.fromkeys(filter(None, map(str.strip, thoughts))))


def _is_an_object(text: str) -> bool:
    """A marker inside a JSON string is a quotation."""
    try:
        return isinstance(json.loads(text, strict=False), dict)
    except (ValueError, RecursionError):
        return False
