"""Static partition sets for cases and cells. Cases are ragged, which a multi-partition cannot express."""

import dagster as dg

from validation_assets.resources.catalog import Catalog


class Partitions:
    def __init__(self, catalog: Catalog, *, shared_cells: bool = False) -> None:
        """With `shared_cells` every backend has every cell, whether the cell's case uses it or not."""
        self._catalog, self._shared_cells = catalog, shared_cells
        self.cases = dg.StaticPartitionsDefinition([case.name for case in catalog.cases])
        self.backends = sorted({each.name for case in catalog.cases for each in case.backends}) or ["dummy"]

    def cells(self, backend: str | None = None) -> dg.StaticPartitionsDefinition:
        """Of the cases that have this backend, or of all."""
        return dg.StaticPartitionsDefinition(
            [key for keys in self._by_case(backend).values() for key in keys]
        )

    def case_to_cells(self, backend: str | None = None) -> dg.PartitionMapping:
        return dg.StaticPartitionMapping(self._by_case(backend))

    def cells_to_case(self) -> dg.PartitionMapping:
        return dg.StaticPartitionMapping(
            {key: case for case, keys in self._by_case().items() for key in keys}
        )

    def fit_to_predict(self, backend: str) -> dg.PartitionMapping:
        if self.cells(backend) == self.cells():
            return dg.IdentityPartitionMapping()
        return dg.StaticPartitionMapping({key: key for key in self.cells(backend).get_partition_keys()})

    def _by_case(self, backend: str | None = None) -> dict[str, list[str]]:
        return {
            case.name: self._catalog.cell_keys(case)
            for case in self._catalog.cases
            if backend is None or self._shared_cells or any(each.name == backend for each in case.backends)
        }
