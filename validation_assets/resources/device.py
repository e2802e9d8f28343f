"""The device policy."""

import os
import shutil
import subprocess

import dagster as dg

from validation_assets.case.case import Case
from validation_assets.records.cell import DeviceUse
from validation_assets.records.errors import InputError
from validation_assets.records.execution import Execution
from validation_assets.resources.cluster import connect


class DevicePolicy(dg.ConfigurableResource):  # type: ignore[type-arg]
    """`cpu` never touches a GPU, `cuda` needs one, and `auto` takes one if every backend can use it."""

    device: str = "cpu"
    scheduler: str | None = None
    """With a cluster, it is the GPUs of its workers that count."""

    @classmethod
    def of(cls, execution: Execution) -> "DevicePolicy":
        return cls(
            device=execution.device, scheduler=execution.cluster.scheduler if execution.cluster else None
        )

    def resolve(self, case: Case) -> DeviceUse:
        """Called once a case. The choice goes into its plan, which every worker obeys."""
        if self.device == "cuda" and not self._has_gpu():
            raise InputError('The device is "cuda", but no NVIDIA GPU is visible. Use --device cpu or auto.')
        all_can = all("cuda" in backend.devices for backend in case.backends)
        on_gpu = self.device == "cuda" or (self.device == "auto" and all_can and self._has_gpu())
        return DeviceUse.model_validate({"requested": self.device, "resolved": "cuda" if on_gpu else "cpu"})

    def _has_gpu(self) -> bool:
        if self.scheduler is None:
            return has_gpu()
        with connect(self.scheduler) as client:
            return all(client.run(has_gpu).values())


def has_gpu() -> bool:
    tool = shutil.which("nvidia-smi")
    if tool is None or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return False
    listing = subprocess.run([tool, "--list-gpus"], capture_output=True, text=True, timeout=60, check=False)
    return listing.returncode == 0 and listing.stdout.startswith("GPU")
