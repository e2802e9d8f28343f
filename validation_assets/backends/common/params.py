"""Parameters that a case passes to a library."""

from collections.abc import Collection, Mapping
from typing import Any, ClassVar

from pydantic import Field

from validation_assets.backends.base import Backend, Training
from validation_assets.backends.common.encoding import OrdinalEncoder
from validation_assets.records.errors import InputError, unknown_name

SEED = "it comes from the case's seeds"
THREADS = "it follows from --jobs"
DEVICE = "it comes from --device"
COLUMN_TYPES = "it follows from the column types"
BY_POSITION = "it counts columns by position, and encoding moves them"


class Tunable(Backend):
    params: dict[str, Any] = Field(default_factory=dict)
    """Passed to the library under its own names, over Assay's defaults."""

    reserved: ClassVar[Mapping[str, str]] = {"random_state": SEED, "n_jobs": THREADS}
    """Parameters that a case may not set, each with the reason."""

    def accepted(self) -> Collection[str]:
        """The names that the library takes. By default any, and the library objects when it fits."""
        return self.params

    def main_name(self, parameter: str) -> str:
        """For a library that has several names for one parameter."""
        return parameter

    def identity(self) -> object:
        problems = []
        for key in self.params:
            main = self.main_name(key)
            if main in self.reserved:
                problems.append(f'"{key}" cannot be set here: {self.reserved[main]}.')
            elif key not in self.accepted():
                problems.append(unknown_name(key, f"a parameter of {self.backend}", sorted(self.accepted())))
            elif (first := next(other for other in self.params if self.main_name(other) == main)) != key:
                problems.append(f'"{first}" and "{key}" are the same parameter.')
        if problems:
            raise InputError(*(f"{self.name}.params: {problem}" for problem in problems))
        return super().identity()


def monotone_signs(wanted: object, encoder: OrdinalEncoder, training: Training) -> list[int]:
    """A sign for each column of the matrix, from signs by the user's names or in the features' order."""
    features = training.case_features or tuple(encoder.kinds)
    if isinstance(wanted, list | tuple) and len(wanted) == len(features):
        wanted = dict(zip(features, wanted, strict=True))
    if not isinstance(wanted, Mapping):
        raise InputError(f"Write monotone constraints by column, as {{income: 1, debt: -1}}, not {wanted}.")
    signs = {str(name): sign for name, sign in wanted.items()}
    for name, sign in signs.items():
        if name not in features:
            raise InputError("Monotone constraints: " + unknown_name(name, "a feature", features))
        if sign not in (-1, 0, 1):
            raise InputError(f'The monotone constraint on "{name}" must be 1, -1 or 0, not {sign!r}.')
        if sign and encoder.kinds.get(name, "number") != "number":
            raise InputError(f'A monotone constraint needs numbers, and "{name}" is a {encoder.kinds[name]}.')
    return [int(signs.get(name, 0)) for name in encoder.sources]
