"""For backends that can use a GPU: they run where they were told to, or fail."""

import importlib.util
from types import ModuleType
from typing import ClassVar

from validation_assets.backends.base import Backend, Training
from validation_assets.records.cell import Device
from validation_assets.records.errors import import_extra


class Accelerated(Backend):
    """A backend from the extra of the same name."""

    module: ClassVar[str]
    devices = ("cpu", "cuda")

    @classmethod
    def is_installed(cls) -> bool:
        return importlib.util.find_spec(cls.module) is not None

    def library(self) -> ModuleType:
        return import_extra(self.module, self.backend)

    def identity(self) -> object:
        # Importing takes seconds, so here it is done only to raise the install hint.
        if not self.is_installed():
            self.library()
        return super().identity()

    def torch(self, training: Training) -> ModuleType:
        torch = import_extra("torch", self.backend)
        if training.device == "cuda" and not torch.cuda.is_available():
            raise RuntimeError("CUDA was requested, and PyTorch finds no usable GPU.")
        torch.set_num_threads(training.threads)
        return torch


def confirmed(effective: object, training: Training) -> Device:
    """The requested device, provided that the fitted model says it is there ("cuda:0" is "cuda")."""
    if str(effective).partition(":")[0] != training.device:
        raise RuntimeError(f"The model ran on {effective}, and {training.device} was requested.")
    return training.device
