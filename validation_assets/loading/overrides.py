"""What a command may change about the cases that it loads."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Overrides:
    cases: tuple[str, ...] = ()
    """Load only these."""

    def applied_to(self, settings: dict[str, Any]) -> dict[str, Any]:
        return settings
