"""What the fairness checks share: the groups, the models to judge, and why one cannot be judged."""

from validation_assets.checks.base import Check
from validation_assets.checks.fairness import Protected
from validation_assets.records.evidence import Evidence
from validation_assets.records.model import Texts
from validation_assets.stats.group_rates import Treatment
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.protected import ProtectedGroups

_CONSTANT = "dummy"


class FairnessCheck(Protected, Check):
    family = "fairness"

    def treatments(self, evidence: Evidence, pairing: Pairing, favourable: int) -> list[Treatment]:
        """One for each column and each intersection."""
        if (key := ("protected", self.groups, tuple(self.bands.items()))) not in evidence.memo:
            self.refuse_unfit(evidence.facts, evidence.examples)
            evidence.memo[key] = self.groups_in(evidence.examples)
        return [Treatment(pairing, groups, favourable) for groups in evidence.memo[key]]

    def must_pass(self, groups: ProtectedGroups) -> bool:
        return self.require_intersections or len(groups.columns) == 1


class OneModelCheck(FairnessCheck):
    backends: Texts = ()
    """By default all but `dummy`."""

    def judged_backends(self, evidence: Evidence) -> list[str]:
        tried = list(dict.fromkeys(cell.backend for cell in evidence.fits))
        return list(self.backends) or [name for name in tried if name != _CONSTANT] or tried


def obstacle_to(evidence: Evidence, pairing: Pairing) -> str:
    """Why no rates can be measured, as a clause. Empty if they can."""
    if not pairing.folds:
        return "no row was answered"
    return "some rows have no label" if evidence.lacks_labels else pairing.obstacle


def one_group_only(groups: ProtectedGroups) -> str:
    return f"All rows are in one group of {groups.name}, so there is none to compare it with."
