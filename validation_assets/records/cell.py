"""One backend on one split with one seed: how it ended, and what it cost."""

from typing import Literal

from pydantic import Field

from validation_assets.records.estimate import Number
from validation_assets.records.finding import Details
from validation_assets.records.model import Model
from validation_assets.records.verdict import Outcome

Device = Literal["cpu", "cuda"]
DevicePolicy = Literal["cpu", "cuda", "auto"]


class DeviceUse(Model):
    requested: DevicePolicy = "cpu"
    resolved: Device = "cpu"
    attempted: Device | None = None
    effective: Device | None = None
    """Where the fitted model says it ran."""
    peak_allocated_bytes: int | None = None


class Cost(Model):
    fit_seconds: Number = None
    batch_seconds_per_row: Number = None
    single_row_p50_seconds: Number = None
    single_row_p95_seconds: Number = None
    peak_memory_bytes: int | None = None
    """Peak resident memory during the fit, above the baseline."""
    baseline_memory_bytes: int | None = None
    threads: int = 1
    concurrent_jobs: int = 1
    contended: bool = False
    """The worker had to wait for a core, so its times overstate the cost."""


class Cell(Model):
    backend: str
    split: str
    seed: int
    outcome: Outcome
    reused: bool = False
    step: str = "fit"
    """`fit`, or the name of a probe or contrast."""
    reason: str = ""
    fingerprint: str = ""
    settings: Details = Field(default_factory=dict)
    """The effective settings, as the fitted model reports them."""
    threshold: Number = None
    """The model's own decision threshold: positive at or above it."""
    labels_only: bool = False
    """Its predictions are decisions, written as 0 and 1, and must not be scored as probabilities."""
    learns: bool = True
    """False for a model that came fitted, whose `fit_seconds` is the time to load it."""
    device: DeviceUse = DeviceUse()
    cost: Cost = Cost()

    @property
    def failed(self) -> bool:
        """It was asked for and gave no result. Halts and the device policy withdraw the request."""
        return self.outcome not in (Outcome.OK, Outcome.HALTED, Outcome.EXCLUDED)
