"""The contract of a source: a case's `data` section, which loads or generates a dataset."""

from abc import abstractmethod
from typing import Any, ClassVar

from validation_assets.records.dataset import Dataset
from validation_assets.records.model import Model
from validation_assets.records.registry import Registry


class Source(Model):
    key: ClassVar[str] = ""
    """The field whose presence selects this source, such as `file`."""
    tabular: ClassVar[bool] = True
    """Whether the default checks of a table apply."""

    @abstractmethod
    def load(self) -> Dataset:
        """Raises `InputError` for bad input. The same input always gives the same dataset."""

    def load_with_given(self) -> Dataset:
        """As `load`, with `given` if the source reads a table of the user's."""
        return self.load()

    def rows_beyond_memory(self) -> int:
        """Its rows, if they are so many that it keeps them on disk; else 0. Known without loading."""
        return 0

    def own_splits(self) -> tuple[str, ...]:
        """Names of the partitions that it brings in its `splits` table, known without loading."""
        return ()

    def own_checks(self) -> tuple[str, ...]:
        """Names of the checks that every case with this source gets, ahead of all others."""
        return ()

    def own_backends(self) -> tuple[str, ...]:
        """Backends whose answers it brings in a `predictions` table. The case then fits nothing."""
        return ()


class _Sources(Registry[Source]):
    def name_of(self, plugin: type[Source]) -> str:
        return plugin.key

    def choose(self, settings: dict[str, Any]) -> type[Source]:
        present = [key for key in self.classes if key in settings]
        if not present:
            raise ValueError(f"needs one of the keys: {', '.join(self.classes)}.")
        return self.classes[present[0]]


SOURCES = _Sources(
    Source,  # type: ignore[type-abstract]
    "",
    group="validation_assets.data",
    packages=["data", "capabilities"],
)
