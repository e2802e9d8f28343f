"""What a command may change about the cases that it loads."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from validation_assets.capabilities.documents.live import Live
from validation_assets.case.substitution import Substitution


@dataclass(frozen=True)
class Overrides:
    cases: tuple[str, ...] = ()
    """Load only these."""
    battery: str | None = None
    """Of a document pack, load only this."""
    live: Live = field(default_factory=Live)
    allow_remote: bool = False
    """The user's consent that case data may go to endpoints off this machine."""

    def context(self, folder: Path) -> dict[str, Any]:
        """For validating a case whose file lies in `folder`."""
        return {"folder": folder, "allow_remote": self.allow_remote}

    substitution: Substitution | None = None

    def applied_to(self, settings: dict[str, Any]) -> dict[str, Any]:
        return self.substitution.applied_to(settings) if self.substitution else settings
