from collections.abc import Iterator

from validation_assets.capabilities.gate.checks.base import RepositoryCheck
from validation_assets.capabilities.gate.observations import Observations
from validation_assets.checks.base import Output
from validation_assets.records.evidence import Evidence
from validation_assets.records.verdict import Verdict


class ConfigurationNotWeakened(RepositoryCheck):
    """Detects a gate configuration that asks less than the base's did, or asks it of something else.

    A change could otherwise pass by loosening the gate that judges it. Restore the setting, or have a person
    accept the change.
    """

    check: str = "configuration_not_weakened"

    def judge(self, seen: Observations, evidence: Evidence) -> Iterator[Output]:
        binding = seen.binding[0] if seen.binding else None
        if binding is None or not binding.base:
            message = "There is no base to compare the configuration with. Name one with --base."
            yield self.finding(Verdict.NOT_CHECKED, message, required=False)
            return
        base = f"{binding.base_ref} ({binding.base[:12]})"
        if weakened := [each.weakened for each in seen.comparisons if each.weakened]:
            message = f"The configuration is weaker than at {base}: {'; '.join(weakened)}."
            yield self.finding(
                Verdict.INCONCLUSIVE, message, value=len(weakened), details={"changes": weakened}
            )
        elif binding.base == binding.commit:
            yield self.finding(Verdict.NOT_APPLICABLE, f"The base, {base}, is this very commit.")
        elif not seen.comparisons:
            yield self.finding(Verdict.NOT_APPLICABLE, f"The base, {base}, has no gate configuration.")
        else:
            yield self.finding(
                Verdict.PASS, f"It asks no less than {seen.comparisons[0].file} at {base}.", value=0
            )
