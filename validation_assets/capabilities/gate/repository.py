"""Rows that a repository's own code splits. `assay gate` calls that code."""

from pathlib import Path, PurePosixPath
from typing import Annotated, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import AfterValidator, Field, model_validator

from validation_assets.config.user_code import ImportPath
from validation_assets.data.base import Source
from validation_assets.data.row_keys import Group, group_names, row_ids, times
from validation_assets.records import limits
from validation_assets.records.dataset import Dataset, Facts
from validation_assets.records.errors import InputError, unknown_name
from validation_assets.tables.read import ReadOptions, read_table

ONLY_THE_GATE = "This case examines a repository. Run it with: assay gate REPO --config FILE"
_NO_FLAGS = 'The gate takes such options from its configuration, under "read": --skip-rows is skip_rows.'


def _portable(path: str) -> str:
    if not path.strip():
        raise ValueError("is empty, but should be a path.")
    file, *test = path.strip().split("::", 1)
    return "::".join([str(PurePosixPath(file.replace("\\", "/"))), *test])


RepositoryPath = Annotated[str, AfterValidator(_portable)]
"""Counts from the repository's folder, so that two commits' settings can be compared."""


class RepositorySplit(Source):
    """A table of row ids and groups, and the function in a repository that splits it."""

    key: ClassVar[str] = "split_function"
    tabular: ClassVar[bool] = False

    split_function: ImportPath
    """FunctionCalls as `function(frame, seed=seed)`. It returns train and test, as index labels or frames."""
    metadata: RepositoryPath
    """The table that the function is given."""
    id: str = "row_id"
    """The column that names each row. It becomes the frame's index, as text."""
    group: str | Group | None = None
    """The column that names the independent unit, such as the patient."""
    time: str | None = None
    """The column of dates or numbers that orders the rows."""
    seeds: tuple[Annotated[int, Field(ge=-(2**63), lt=2**63)], ...] = Field((0, 1, 2, 3, 4), min_length=1)
    """The function is called once with each."""
    read: ReadOptions = ReadOptions()

    @model_validator(mode="after")
    def _can_be_checked(self) -> Self:
        if not (self.group or self.time):
            raise ValueError("needs a group column, a time column or both. Without one no split can leak.")
        if self.grouping and self.grouping.column == self.id and not self.grouping.pattern:
            raise ValueError(f'"{self.id}" names each row, so as the group it could never overlap.')
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError("lists a seed twice.")
        limits.refuse_above(limits.CELLS, len(self.seeds), "seeds")
        return self

    @property
    def grouping(self) -> Group | None:
        return Group(column=self.group) if isinstance(self.group, str) else self.group

    def own_splits(self) -> tuple[str, ...]:
        return tuple(f"seed_{seed}" for seed in self.seeds)

    def load(self) -> Dataset:
        raise InputError(ONLY_THE_GATE)

    def unsplit(self, folder: Path) -> Dataset:
        """The metadata of the repository in `folder`. There is no target, since nothing is fitted."""
        try:
            frame = read_table(folder / self.metadata, self.read, [self.id])
        except InputError as error:
            raise InputError(*error.problems, *([_NO_FLAGS] if " --" in str(error) else [])) from None
        group = self.grouping.column if self.grouping else None
        if absent := [name for name in (self.id, group, self.time) if name and name not in frame]:
            raise InputError(*(unknown_name(name, f"a column of {self.metadata}", frame) for name in absent))
        try:
            rows = pd.DataFrame({"id": row_ids(frame, self.id), "y": np.nan})
            if self.grouping:
                rows["group"] = group_names(frame, self.grouping)
            if self.time:
                rows["time"] = times(frame[self.time], self.read.date_format)
        except InputError as error:
            raise InputError(*(f"{self.metadata}: {problem}" for problem in error.problems)) from None
        notes = frame.attrs.get("notes", ())
        facts = Facts(
            target="", task="regression", group=group, time=self.time, notes=notes, reading_notes=notes
        )
        return Dataset(facts, frame, rows)
