"""What a command may change about the cases that it loads."""

from dataclasses import dataclass
from typing import Any

from validation_assets.loading.substitution import Substitution


@dataclass(frozen=True)
class Overrides:
    cases: tuple[str, ...] = ()
    """Load only these."""
    substitution: Substitution | None = None

    def applied_to(self, settings: dict[str, Any]) -> dict[str, Any]:
        return self.substitution.applied_to(settings) if self.substitution else settings
