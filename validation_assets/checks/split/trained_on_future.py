from collections.abc import Iterator

import numpy as np

from validation_assets.checks.base import Check, Output
from validation_assets.checks.split.partition_faults import partition_faults
from validation_assets.records.dataset import Array
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.verdict import Verdict

_EXAMPLES = 10


def future_rows(times: Array, train: Array, test: Array) -> Array:
    """The training rows that are later than the first test row."""
    return np.asarray(train[times[train] > times[test].min()])


def without_time(evidence: Evidence) -> str:
    dates = [name for name, kind in evidence.facts.features.items() if kind == "date"]
    hint = f" If {listed(dates)} orders them, declare it as the time." if dates else ""
    return f"No time column is declared, so the order of the rows is unknown.{hint}"


class TrainedOnFuture(Check):
    """Detects training rows that are later than a test row, by the declared time column.

    In use, a model knows only the past, so such a score cannot be had. Split by time. The value is the number
    of those rows in the worst split.
    """

    check: str = "trained_on_future"

    family = "split"
    phase = "data"
    default = True

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        name = evidence.facts.time
        if evidence.split_by == "none":
            yield self.finding(Verdict.NOT_APPLICABLE, "Every row is a test row; nothing is split.")
        elif name is None or "time" not in evidence.rows:
            yield self.finding(Verdict.NOT_CHECKED, without_time(evidence), required=False)
        elif any(fault.kind != "blank_groups" for fault in partition_faults(evidence)):
            message = f"The order in {name} is unknown, because there is no valid partition."
            yield self.finding(Verdict.INCONCLUSIVE, message, subject=(name,))
        elif evidence.rows["time"].nunique() == 1:
            message = f"{name} is the same in every row, so their order is unknown. Name a finer time."
            yield self.finding(Verdict.INCONCLUSIVE, message, subject=(name,))
        else:
            yield self._measured(evidence, name)

    def _measured(self, evidence: Evidence, name: str) -> Output:
        times, partitions = evidence.rows["time"].to_numpy(), evidence.partitions
        future = {split: future_rows(times, *sides) for split, sides in partitions.items()}
        worst = max(future, key=lambda split: len(future[split]))
        found = {"subject": (name,), "value": len(future[worst]), "method": "exact"}
        if not len(future[worst]):
            tied = max(int((times[train] == times[test].min()).sum()) for train, test in partitions.values())
            note = f" {tied:,} have the same time as the first test row." if tied else ""
            message = f"No training row is later than a test row ({name}).{note}"
            return self.finding(Verdict.PASS, message, **found)
        where = f", in the worst of {len(future):,} splits" if len(future) > 1 else ""
        message = (
            f"{len(future[worst]):,} of {len(partitions[worst][0]):,} training rows are later than the first "
            f"test row ({name}){where}. Split by time."
        )
        details = {
            "worst_split": worst,
            "future_rows": {split: len(rows) for split, rows in future.items()},
            "examples": list(evidence.rows["id"].take(future[worst][:_EXAMPLES])),
        }
        return self.finding(Verdict.FAIL, message, details=details, **found)
