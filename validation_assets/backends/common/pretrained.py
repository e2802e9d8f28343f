"""What the pretrained models share: a checkpoint, and limits on the table's size."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from validation_assets.backends.base import Training
from validation_assets.backends.common import params
from validation_assets.backends.common.devices import Accelerated
from validation_assets.backends.common.encoding import HUGE
from validation_assets.records.dataset import Array
from validation_assets.records.errors import InputError, UnsupportedError
from validation_assets.records.hashing import file_hash
from validation_assets.records.model import UserPath


class Pretrained(Accelerated, params.Tunable):
    weights: UserPath | None = None
    """A checkpoint file. By default the library downloads its own."""

    reserved: ClassVar[Mapping[str, str]] = {
        "random_state": params.SEED,
        "n_jobs": params.THREADS,
        "device": params.DEVICE,
        "model_path": "name the file under `weights`",
        "categorical_features_indices": params.COLUMN_TYPES,
    }

    def identity(self) -> object:
        if self.weights and not self.weights.is_file():
            raise InputError(f"{self.name}.weights: there is no file {self.weights}.")
        return super().identity(), self.weights and file_hash(self.weights)

    def arguments(self, training: Training) -> dict[str, Any]:
        checkpoint = {"model_path": str(self.weights)} if self.weights else {}
        return self.params | checkpoint | {"device": training.device, "random_state": training.seed}

    def decline_above(self, limit: int, count: int, what: str) -> None:
        if count > limit:
            raise UnsupportedError(
                f"{self.backend} takes at most {limit:,} {what}, and this split has {count:,}."
            )


def without_infinities(matrix: Array) -> Array:
    """These models standardise each column, which one huge value would flatten."""
    return np.where(np.abs(matrix) < HUGE, matrix, np.nan)
