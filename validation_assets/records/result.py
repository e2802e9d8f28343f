"""What a command returns, and what a run keeps for its dossier."""

import warnings
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import Field

from validation_assets.records import display
from validation_assets.records.cell import Cell
from validation_assets.records.dataset import Facts
from validation_assets.records.estimate import MetricEstimate
from validation_assets.records.exhibit import Exhibit
from validation_assets.records.finding import Finding
from validation_assets.records.model import Model
from validation_assets.records.verdict import Verdict, combine

FORMAT = 1


class CaseResult(Model):
    case: str
    verdict: Verdict
    as_expected: bool | None = None
    """Whether it ended as it declared; None when it declared nothing."""
    complete: bool = True
    smoke: bool = False
    run_id: str | None = None
    run_dir: Path | None = None
    dossier: Path | None = None
    rows: int
    answer: str = ""
    """What the verdict means for the case's own question, such as a swap."""
    reading_notes: tuple[str, ...] = ()
    """What was done to read its files, such as leaving out a title."""
    primary_metric: str | None = None
    cells: tuple[Cell, ...] = ()
    extra_cells: tuple[Cell, ...] = ()
    """Probes and contrasts."""
    metrics: tuple[MetricEstimate, ...] = ()
    findings: tuple[Finding, ...] = ()

    @property
    def is_monitored(self) -> bool:
        """Then its metrics are the reference's, and only its findings speak of production."""
        return any(finding.check == "quality_holds" for finding in self.findings)

    @property
    def standing(self) -> Verdict:
        """What the case counts as in a result: a declared failure that happened is a success."""
        standing = {None: self.verdict, True: Verdict.PASS, False: Verdict.FAIL}[self.as_expected]
        return Verdict.INCONCLUSIVE if self.smoke and standing is Verdict.PASS else standing


class Result(Model):
    cases: tuple[CaseResult, ...]

    @property
    def verdict(self) -> Verdict:
        return combine(case.standing for case in self.cases)

    @property
    def complete(self) -> bool:
        return all(case.complete or case.as_expected for case in self.cases)

    @property
    def findings(self) -> Sequence[Finding]:
        return [finding for case in self.cases for finding in case.findings]

    @property
    def exit_code(self) -> int:
        if self.verdict is Verdict.FAIL:
            return 1
        if not self.complete:
            return 4
        return 0 if self.verdict is Verdict.PASS else 3

    def to_dict(self) -> dict[str, Any]:
        head = {"format": FORMAT, "verdict": self.verdict.value, "complete": self.complete}
        return head | self.model_dump(mode="json")

    def metrics_table(self) -> pd.DataFrame:
        """A row for each case, backend and metric."""
        return display.metrics_table(self)

    def findings_table(self) -> pd.DataFrame:
        """A row for each finding."""
        return display.findings_table(self)

    def raise_for_verdict(self) -> None:
        """Raises `AssertionError` with the open findings, unless the exit code is 0."""
        __tracebackhide__ = True  # pytest then points at the caller's line
        if self.exit_code:
            raise AssertionError(display.as_text(self, most_findings=None))

    def __bool__(self) -> bool:
        warnings.warn(
            f"A Result is always true, and this one's verdict is {self.verdict}. "
            "Call raise_for_verdict(), or test exit_code.",
            stacklevel=2,
        )
        return True

    def __repr__(self) -> str:
        return display.as_text(self)

    __str__ = __repr__

    def _repr_html_(self) -> str:
        return display.as_html(self)

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(repr(self))


class Provenance(Model):
    created: datetime
    assay_version: str
    python: str
    platform: str
    libraries: dict[str, str]
    release: str | None = None
    """The user's name for the version under test, by which the hub draws its trend."""


class Report(Model):
    """A run's `dossier.json`: all that its dossier shows."""

    result: CaseResult
    pack: str | None = None
    description: str = ""
    out_of_scope: tuple[str, ...] = ()
    design: str = ""
    """How the examples were split, in words."""
    expected: tuple[str, ...] = ()
    """What the case declared would happen, a sentence each."""
    facts: Facts
    exhibits: tuple[Exhibit, ...] = ()
    exports: dict[str, str] = Field(default_factory=dict)
    """Captions by path inside the run."""
    signatures: tuple[str, ...] = ()
    """Roles that get a blank signature line."""
    precision: int = 3
    """Significant digits on display."""
    provenance: Provenance
