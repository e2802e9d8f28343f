"""Two static partition sets, cases and cells. Cases are ragged, which a multi-partition cannot express."""

from functools import cached_property

import dagster as dg

from validation_assets.resources.catalog import Catalog


class Partitions:
    def __init__(self, catalog: Catalog) -> None:
        self._cells_by_case = {case.name: catalog.cell_keys(case) for case in catalog.cases}
        self.cases = dg.StaticPartitionsDefinition(list(self._cells_by_case))
        self.cells = dg.StaticPartitionsDefinition(
            [key for keys in self._cells_by_case.values() for key in keys]
        )

    @cached_property
    def case_to_cells(self) -> dg.PartitionMapping:
        return dg.StaticPartitionMapping(self._cells_by_case)

    @cached_property
    def cells_to_case(self) -> dg.PartitionMapping:
        return dg.StaticPartitionMapping(
            {key: case for case, keys in self._cells_by_case.items() for key in keys}
        )
