"""What every check is: a frozen class whose fields are its YAML, with one method."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar, Literal

from validation_assets.checks.condition import Condition
from validation_assets.records.estimate import Estimate, MetricEstimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Export, Plot, Prose, Table
from validation_assets.records.finding import Contrast, Family, Finding, Kind
from validation_assets.records.model import Model
from validation_assets.records.registry import Registry
from validation_assets.records.verdict import Verdict, decide

Output = Finding | Table | Plot | Prose | Export | MetricEstimate
Phase = Literal["data", "results", "findings"]


class Check(Model):
    """A subclass's docstring is its entry in the reference: what it detects, why, and the remedy."""

    check: str
    when: Condition | None = None
    """Apply the check only if this holds."""

    family: ClassVar[Family]
    kind: ClassVar[Kind] = "invariant"
    phase: ClassVar[Phase] = "results"
    """`data` runs before any fit and may halt the case; `findings` runs last and sees the other two."""
    default: ClassVar[bool] = False
    """Runs in every table case without being named."""
    reviewable: ClassVar[bool] = False
    """Its INCONCLUSIVE is a suspicion, which the case's `reviewed` may settle."""
    probes: ClassVar[tuple[str, ...]] = ()
    """Names of the probes whose tables it reads."""
    contrasts: ClassVar[tuple[Contrast, ...]] = ()
    """Extra cells that it needs although no finding has asked for them."""
    turn: ClassVar[int] = 0
    """Within a phase, a higher turn runs later, and so can see that a cause has been reported."""

    @abstractmethod
    def evaluate(self, evidence: Evidence) -> Iterable[Output]:
        """At least one finding, even when the check does not apply. Never fits or predicts."""

    def finding(self, verdict: Verdict, message: str, **fields: Any) -> Finding:
        """Required unless `required=False` is passed, as for a default check without its optional input."""
        own = {"check": self.check, "family": self.family, "kind": self.kind}
        source = {"limit_source": self._source_of(fields.get("limit"))}
        return Finding(verdict=verdict, message=message, **(own | source | fields))

    def _source_of(self, limit: float | None) -> Literal["user", "default"] | None:
        """Whose limit it is, where it is one of this check's settings."""
        settings = type(self).model_fields.items()
        defaults = [field.default for name, field in settings if getattr(self, name) == limit]
        if limit is None or not defaults:
            return None
        return "default" if limit in defaults else "user"

    def against_limit(
        self, estimate: Estimate, limit: float, message: str, *, at_least: bool = False, **fields: Any
    ) -> Finding:
        """The finding whose verdict is the estimate's interval against the limit."""
        basis = estimate.model_dump(include={"estimand", "level", "units", "reason"})
        return self.finding(
            decide(estimate.low, estimate.high, limit, at_least=at_least),
            message,
            limit=limit,
            at_least=at_least,
            **estimate.model_dump(include={"value", "low", "high", "method"}),
            **(fields | {"details": basis | fields.get("details", {})}),
        )


CHECKS = Registry(
    Check,  # type: ignore[type-abstract]
    "check",
    group="validation_assets.checks",
    packages=["checks", "capabilities"],
)
