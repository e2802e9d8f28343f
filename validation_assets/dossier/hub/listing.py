"""What the hub knows of one run."""

from typing import Literal

from pydantic import AwareDatetime, Field

from validation_assets.dossier.findings import merged
from validation_assets.dossier.metrics import best_estimate
from validation_assets.dossier.render import stamps
from validation_assets.dossier.wording import Ruling, decision
from validation_assets.records.estimate import MetricEstimate
from validation_assets.records.exhibit import Plot
from validation_assets.records.model import Model
from validation_assets.records.result import Report
from validation_assets.records.verdict import Verdict

_OUT_OF_SCOPE = "out of scope"
_MOST_MESSAGES = 3


class Listing(Model):
    folder: str
    """Below the store's `runs`. A rerun that changes nothing has the same id in a new folder."""
    run_id: str
    case: str
    pack: str | None = None
    created: AwareDatetime
    release: str | None = None
    smoke: bool = False
    recorded: Ruling | None = None
    """What the run said while it was intact. None if it was never seen so."""
    evidence: Literal["intact", "altered", "removed"] = "intact"
    problems: tuple[str, ...] = ()
    """What verification found."""
    has_dossier: bool = False
    """The site holds a copy that was made while the run was intact."""
    description: str = ""
    stamps: tuple[str, ...] = ()
    tested: tuple[str, ...] = ()
    """The prepare function, if there is one, and the backends."""
    failed_checks: tuple[str, ...] = ()
    passed_checks: tuple[str, ...] = ()
    messages: tuple[str, ...] = ()
    """Of the first few open findings."""
    out_of_scope: tuple[str, ...] = ()
    unchecked: dict[str, str] = Field(default_factory=dict)
    """The reason, by check."""
    best: MetricEstimate | None = None
    """The primary metric of the candidate or, without a swap, of the backend that did best on it."""
    by_period: tuple[Plot, ...] = Field((), exclude=True)
    """A monitored case's measures over time."""

    @property
    def is_version(self) -> bool:
        """Of a watched model. Its release names that model, and is no release of the store's cases."""
        return self.case.endswith(".versions") and "@" in (self.release or "")

    @property
    def status(self) -> Ruling:
        """Never a PASS without intact evidence."""
        if self.evidence == "intact" and self.recorded:
            return self.recorded
        earlier = f" It was published as {self.recorded.word}: {self.recorded.why}" if self.recorded else ""
        if self.evidence == "removed":
            tone = Verdict.FAIL if self.problems or not self.recorded else self.recorded.tone
            tone = Verdict.INCONCLUSIVE if tone is Verdict.PASS else tone
            return Ruling("REMOVED", tone, f"The run is no longer in the store.{earlier}")
        return Ruling("ALTERED", Verdict.FAIL, f"The run does not match its manifest.{earlier}")

    @property
    def passed(self) -> bool:
        return self.status.tone is Verdict.PASS

    @property
    def failed(self) -> bool:
        return self.status.tone is Verdict.FAIL


def listing_of(folder: str, report: Report, candidate: str | None = None) -> Listing:
    case = report.result
    metrics = tuple(each for each in case.metrics if candidate in (None, each.backend))
    problems = [finding for finding, _ in merged(f for f in case.findings if f.is_open)]
    stated = [text for heading, text in report.facts.scope.items() if heading.casefold() == _OUT_OF_SCOPE]
    passed = {finding.check for finding in case.findings if finding.verdict is Verdict.PASS}
    by_period = tuple(
        each for each in report.exhibits if isinstance(each, Plot) and each.section == "periods"
    )
    return Listing(
        folder=folder,
        run_id=case.run_id or "",
        has_dossier=not case.smoke,
        case=case.case,
        pack=report.pack,
        created=report.provenance.created,
        release=report.provenance.release,
        smoke=case.smoke,
        recorded=decision(case),
        description=report.description,
        stamps=tuple(stamps(report)),
        failed_checks=tuple(sorted({f.check for f in problems if f.verdict is Verdict.FAIL})),
        passed_checks=tuple(sorted(passed - {finding.check for finding in problems})),
        tested=tuple(dict.fromkeys([*report.facts.prepared_by, *(cell.backend for cell in case.cells)])),
        messages=tuple(finding.message for finding in problems[:_MOST_MESSAGES]),
        out_of_scope=(*report.out_of_scope, *stated),
        unchecked={f.check: f.message for f in case.findings if f.verdict is Verdict.NOT_CHECKED},
        by_period=by_period,
        # A monitored case's metrics are its reference's, and say nothing of production.
        best=None if by_period else best_estimate(case.model_copy(update={"metrics": metrics})),
    )
