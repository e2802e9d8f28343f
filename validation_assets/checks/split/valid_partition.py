from collections.abc import Iterator

from validation_assets.checks.base import Check, Output
from validation_assets.checks.split.partition_faults import Fault, partition_faults
from validation_assets.records.evidence import Evidence
from validation_assets.records.verdict import Verdict

_MOST_DETAILS = 50


class ValidPartition(Check):
    """Detects a split that is no partition: an empty side, unknown, repeated or lost ids, or blank groups.

    No score or overlap measured on it means what it seems to. Put each row on exactly one side, and give
    each a group. Rows that a split in time leaves out by design, such as a purge gap, are not lost.
    """

    check: str = "valid_partition"

    family = "split"
    phase = "data"
    default = True

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        if evidence.split_by == "none":
            yield self.finding(Verdict.NOT_APPLICABLE, "Every row is a test row; nothing is split.")
            return
        if not evidence.partitions:
            yield self.finding(Verdict.INCONCLUSIVE, "There is no split to check.", halts=True)
            return
        if not (faults := partition_faults(evidence)):
            count = len(evidence.partitions)
            which = "The split puts" if count == 1 else f"All {count:,} splits put"
            used = "that it uses " if count == 1 else "that they use "
            timed = used if "time" in evidence.rows else ""
            yield self.finding(Verdict.PASS, f"{which} each row {timed}on exactly one side.", value=0)
            return
        first: dict[str, Fault] = {}
        for fault in faults:
            first.setdefault(fault.kind, fault)
        yield self.finding(
            Verdict.FAIL,
            f"The partition is invalid: {'; '.join(map(_told, first.values()))}.",
            subject=(evidence.facts.group,) if "blank_groups" in first else (),
            value=len(faults),
            details={"kinds": list(first), "faults": [_told(fault) for fault in faults[:_MOST_DETAILS]]},
            halts=bool(first.keys() & {"empty_side", "unknown_ids"}),
        )


def _told(fault: Fault) -> str:
    return f"in {fault.split}, {fault.text}" if fault.split else fault.text
