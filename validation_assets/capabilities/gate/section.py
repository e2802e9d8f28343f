"""A case's `gate` section: what a repository must show before its split is trusted."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from validation_assets.capabilities.gate.observations import STEPS, Step
from validation_assets.capabilities.gate.repository import ONLY_THE_GATE, RepositoryPath
from validation_assets.checks.base import CHECKS, Check
from validation_assets.checks.section import Section
from validation_assets.config.user_code import ImportPath
from validation_assets.records.dataset import Dataset
from validation_assets.records.errors import InputError
from validation_assets.records.finding import Details

LONGEST_TIMEOUT = 7 * 24 * 3600

Paths = Annotated[
    tuple[RepositoryPath, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


class Gate(Section):
    """Paths count from the repository's folder."""

    regression_tests: Paths = ()
    """The required tests, as pytest paths."""
    required: tuple[Step, ...] = STEPS
    """Steps that need review when they give no answer. Every step runs, and a failure always blocks."""
    unseen: bool = True
    """Whether test groups must be new. Turn it off for a split in time over a panel."""
    preprocess_function: ImportPath | None = None
    """FunctionCalls as `function(train, test)` with two frames. It returns both, transformed."""
    base_ref: str | None = None
    """The branch or commit to compare the configuration with. By default the main branch."""
    protocol: RepositoryPath | None = None
    """A file of requirements. It is hashed, and those that no check measures are listed."""
    manifests: Paths = ()
    """Files or patterns that record earlier training runs. They are hashed, and their splits examined."""
    invariants: Details = Field(default_factory=dict)
    """Labels that the repository declares about itself. They are never evidence."""
    python: str | None = None
    """The interpreter for the repository's code, with pandas and pytest. By default Assay's own."""
    timeout: float = Field(600, gt=0, le=LONGEST_TIMEOUT)
    """Seconds that one subprocess may take."""

    def checks(self) -> Sequence[Check]:
        settings: list[dict[str, Any] | str] = [
            {"check": "inspect_split", "required": "inspect_split" in self.required},
            "split_returned",
            "valid_partition",
            {"check": "group_overlap", "unseen": self.unseen},
            "trained_on_future",
            {
                "check": "guard_catches_leak",
                "required": "find_invariant_tests" in self.required,
                "unseen": self.unseen,
            },
            {"check": "regression_tests", "required": "regression_tests" in self.required},
            {"check": "preprocessing_train_only", "function": self.preprocess_function},
            "configuration_not_weakened",
            "earlier_runs",
            "protocol_requirements",
            "bound_to_commit",
        ]
        return [CHECKS.parse(each) for each in settings]

    def validate_against(self, dataset: Dataset) -> None:
        raise InputError(ONLY_THE_GATE)
