from collections.abc import Iterator

import numpy as np

from validation_assets.checks.base import Check, Output
from validation_assets.checks.split.partition_faults import partition_faults
from validation_assets.checks.split.trained_on_future import future_rows
from validation_assets.records.dataset import Array
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Contrast
from validation_assets.records.verdict import Verdict

_EXAMPLES = 10


class GroupOverlap(Check):
    """Detects groups, such as patients, with rows on both sides of a split.

    The model can recognise them, so its score says little about new ones. Split by group. The value is the
    number of such groups in the worst split; on an invalid partition it is unknown, never zero.
    """

    check: str = "group_overlap"
    unseen: bool = False
    """Demand unseen entities in a split by time too, where they otherwise recur by design."""

    family = "split"
    phase = "data"
    default = True

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        name, groups = evidence.facts.group, evidence.groups
        if evidence.split_by == "none":
            yield self.finding(Verdict.NOT_APPLICABLE, "Every row is a test row; nothing is split.")
        elif name is None or groups is None:
            message = "No group is declared, so each row counts as independent."
            yield self.finding(Verdict.NOT_CHECKED, message, required=False)
        elif partition_faults(evidence):
            message = f"The overlap in {name} is unknown, because there is no valid partition."
            yield self.finding(Verdict.INCONCLUSIVE, message, subject=(name,))
        else:
            yield self._measured(evidence, name, groups)

    def _measured(self, evidence: Evidence, name: str, groups: Array) -> Output:
        shared, tested, size = {}, {}, groups.max() + 1
        for split, sides in evidence.partitions.items():
            in_train, in_test = (np.bincount(groups[rows], minlength=size) > 0 for rows in sides)
            shared[split], tested[split] = in_train & in_test, int(in_test.sum())
        counts = {split: int(both.sum()) for split, both in shared.items()}
        worst = max(counts, key=counts.__getitem__)
        found = {"subject": (name,), "value": counts[worst], "method": "exact"}
        if not counts[worst]:
            message = f"None of the {size:,} groups is on both sides of a split ({name})."
            return self.finding(Verdict.PASS, message, **found)
        test = evidence.partitions[worst][1]
        affected = test[shared[worst][groups[test]]]
        details = {
            "worst_split": worst,
            "groups_on_both_sides": counts,
            "test_groups": tested[worst],
            "test_rows_affected": len(affected),
            "examples": list(evidence.rows["group"].take(affected).unique()[:_EXAMPLES]),
        }
        where = f", in the worst of {len(counts):,} splits" if len(counts) > 1 else ""
        seen = f"{counts[worst]:,} of {tested[worst]:,} test groups are also in training ({name}){where}."
        if not (is_panel := _runs_forward(evidence)):
            remedy = "Split by group."
        elif self.unseen:
            remedy = "The case asks for unseen entities, so hold out whole groups as well as later rows."
        else:
            remedy = "They recur by design in a split by time, so the score says nothing about new ones."
            return self.finding(Verdict.PASS, f"{seen} {remedy}", details=details | {"panel": True}, **found)
        details |= {"panel": is_panel}
        # Folds by group would train on the future, and so misprice a panel.
        contrast = None if is_panel else Contrast(group=name)
        return self.finding(Verdict.FAIL, f"{seen} {remedy}", details=details, contrast=contrast, **found)


def _runs_forward(evidence: Evidence) -> bool:
    """A user's own split counts as one by time if time moves on, and it never trains on the future."""
    if evidence.split_by != "given" or "time" not in evidence.rows:
        return evidence.split_by == "time"
    times = evidence.rows["time"].to_numpy()
    return all(
        not len(future_rows(times, train, test)) and times[train].min() < times[test].min()
        for train, test in evidence.partitions.values()
    )
