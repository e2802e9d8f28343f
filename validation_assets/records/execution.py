"""How and where cases run. Of these settings, only the device and `smoke` can change a result."""

import os
from pathlib import Path
from typing import Any

from pydantic import Field

from validation_assets.records.cell import DevicePolicy
from validation_assets.records.model import Model, UserPath


def default_store() -> Path:
    return Path(os.environ.get("ASSAY_STORE") or "assay-evidence").resolve()


class Remote(Model):
    """An object store that keeps the evidence. The local store is then a working copy of it."""

    url: str = Field(pattern=r"^\w+://.+")
    """Any fsspec URL, such as `s3://bucket/assay`. Keys come from the environment."""
    options: dict[str, Any] = Field(default_factory=dict)
    """For the file system, such as `endpoint_url`."""


class Cluster(Model):
    """A `dask.distributed` cluster whose workers have the same versions of Assay and its libraries."""

    scheduler: str
    """Its address, such as `tcp://scheduler:8786`."""
    threads: int = Field(1, ge=1)
    """Cores for each fit. A Dask worker runs as many fits at once as it has threads."""


class Execution(Model):
    """The keys of a profile. A flag of the same name overrides one."""

    out: UserPath = Field(default_factory=default_store)
    """The evidence store."""
    device: DevicePolicy = "cpu"
    """Where fits run. `auto` is `cuda` if there is a GPU that every backend of the case can use."""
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
    remote: Remote | None = None
    """Keep cells and runs on an object store."""
    cluster: Cluster | None = None
    """Send fits to a cluster's workers."""
    dagster: dict[str, Any] = Field(default_factory=dict)
    """Sections for `dagster.yaml`, such as `storage`."""
    nightly: str = "0 2 * * *"
    """When the schedule runs, as cron in UTC."""
    webhook_env: str | None = None
    """The environment variable that holds a URL to call when an unattended verdict turns bad."""
