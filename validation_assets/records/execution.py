"""How and where cases run. Of these settings, only the device and `smoke` can change a result."""

import os
from pathlib import Path

from pydantic import Field

from validation_assets.records.cell import DevicePolicy
from validation_assets.records.model import Model, UserPath


def default_store() -> Path:
    return Path(os.environ.get("ASSAY_STORE") or "assay-evidence").resolve()


class Execution(Model):
    """Also the schema of a profile in `resources/`."""

    out: UserPath = Field(default_factory=default_store)
    """The evidence store."""
    device: DevicePolicy = "cpu"
    jobs: int | None = Field(None, ge=1)
    """Workers at a time. By default, and at most, one a core."""
    timeout: float = Field(3600, gt=0, allow_inf_nan=False)
    """Seconds that one worker may take."""
    memory_mb: int | None = Field(None, ge=1)
    """Resident memory, in MiB, above which a worker is stopped."""
    retry_failed: bool = False
    """Run a cell again even though the model's own error is on record."""
    smoke: bool = False
    """A bounded trial, stored apart, that can approve nothing."""
    release: str | None = None
    """Your name for the version under test."""
