"""The contract of a backend whose every answer is a call that takes time and money."""

from abc import abstractmethod
from typing import Any

from validation_assets.backends.base import Backend
from validation_assets.records.dataset import Schema


class MeteredBackend(Backend):
    """It answers the test rows and nothing else: no probe or contrast adds to the calls that were announced.

    Its `fit` returns a `MeteredPredictor`.
    """

    @property
    def live(self) -> bool:
        return True

    @abstractmethod
    def announce(self, schema: Schema, test_rows: int) -> None:
        """Before anything runs, says what so many rows will take, or raises `InputError`."""

    @abstractmethod
    def own_checks(self) -> list[dict[str, Any]]:
        """The settings of checks that every case with this backend runs."""
