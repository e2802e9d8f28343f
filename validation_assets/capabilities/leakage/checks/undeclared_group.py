from collections.abc import Iterator

import numpy as np

from validation_assets.capabilities.leakage.causes import once, open_findings
from validation_assets.capabilities.leakage.screening import FEWEST_ROWS, held_out_splits
from validation_assets.capabilities.leakage.units.search import Unit, crossing_units
from validation_assets.checks.base import Check, Output
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Contrast, Finding
from validation_assets.records.verdict import Verdict

_LEAST_KEPT_TOGETHER = 0.01


class UndeclaredGroup(Check):
    """Detects a column that seems to name a unit, such as a patient, whose rows lie on both sides of a split.

    Rows that share its value must have like targets, and something must set it apart from an ordinary
    category: its name, one row for each occasion, other columns that are fixed for each value, rows that are
    alike in most features, or a target that hardly varies. A measurement never counts. It also tries the stem
    of names such as `S01_3`, and speaks if the declared group keeps no rows together. A model can score well
    by recognising the unit. Declare the `group`, or record under `reviewed` that predictions are for the same
    units.
    """

    check: str = "undeclared_group"

    family = "split"
    phase = "data"
    default = True
    reviewable = True
    turn = 1

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        facts = evidence.facts
        if not held_out_splits(evidence) or facts.task == "generation" or not facts.features:
            yield self.finding(Verdict.NOT_APPLICABLE, "There are no training rows with features to compare.")
            return
        if evidence.split_by == "time":
            yield self.finding(Verdict.NOT_APPLICABLE, "In a split by time, units recur by design.")
            return
        if len(evidence.y) < FEWEST_ROWS:
            yield self.finding(Verdict.NOT_CHECKED, f"Telling a group from chance takes {FEWEST_ROWS} rows.")
            return
        units, idle = crossing_units(evidence), _idle_group(evidence)
        for unit in units:
            yield self._of_unit(evidence, unit, idle if unit.suspect.column == facts.group else "")
        if idle and all(unit.suspect.column != facts.group for unit in units):
            yield self.finding(
                Verdict.INCONCLUSIVE,
                f"{idle} If a unit has several rows, name it by another column or a pattern. "
                "If each has one, leave the group out.",
                subject=(facts.group,),
            )
        elif not units:
            other = f" other than {facts.group}" if facts.group else ""
            yield self.finding(Verdict.PASS, f"No column{other} looks like a unit with rows on both sides.")

    def _of_unit(self, evidence: Evidence, unit: Unit, preamble: str) -> Finding:
        suspect = unit.suspect
        stem = f' without its last part (as in "{unit.names[0]}")' if suspect.pattern else ""
        pattern = f' with the pattern "{suspect.pattern}"' if suspect.pattern else ""
        nested = f" It is nested with {listed(unit.nested, 3)}." * bool(unit.nested)
        finding = self.finding(
            Verdict.INCONCLUSIVE,
            f"{preamble} {suspect.column}{stem} looks like a group: {len(unit.names):,} values, "
            f"{suspect.reason} (intraclass correlation of {evidence.facts.target}: {suspect.likeness:.2f})."
            f"{nested} {unit.overlap:.0%} of test rows share theirs with a training row. "
            f"If predictions are for new units, make it the group{pattern}.".lstrip(),
            subject=(suspect.column,),
            value=unit.overlap,
            details={
                "groups": len(unit.names),
                "pattern": suspect.pattern,
                "correlation": suspect.likeness,
                "nested": unit.nested,
            },
            contrast=Contrast(group=suspect.column, pattern=suspect.pattern),
            # Without a group, a planted outcome follows from the features, and a unit has nothing to leak.
            required=bool(evidence.facts.group) or "truth" not in evidence.facts.known,
        )
        copies = open_findings(evidence, "target_copy") if suspect.may_be_a_copy else []
        return once(finding, copies, lambda copy: suspect.column in copy.subject)


def _idle_group(evidence: Evidence) -> str:
    """A sentence if the declared group joins next to no rows."""
    if evidence.groups is None or (evidence.groups < 0).any():
        return ""
    sizes = np.bincount(evidence.groups)
    if (together := int(sizes[sizes > 1].sum())) >= _LEAST_KEPT_TOGETHER * len(evidence.groups):
        return ""
    return (
        f"The group {evidence.facts.group} keeps {f'only {together:,} rows' if together else 'nothing'} "
        f"together: it has {len(sizes):,} values in {len(evidence.groups):,} rows."
    )
