from collections.abc import Iterator

import pandas as pd

from validation_assets.checks.base import Check, Output
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.verdict import Verdict


class ConstantColumns(Check):
    """Detects features that are empty, or that hold one value in every row.

    They do a model no harm, so the finding blocks nothing unless no feature varies at all. But they often
    mean a failed join or export. Repair the column at its source, or drop it.
    """

    check: str = "constant_columns"

    family = "data"
    phase = "data"
    default = True

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        features = list(evidence.facts.features)
        if not features:
            yield self.finding(Verdict.NOT_APPLICABLE, "There are no features.")
            return
        flat = [name for name in features if _is_flat(evidence.examples[name])]
        if not flat:
            yield self.finding(Verdict.PASS, f"All {len(features):,} features vary.", value=0)
            return
        empty = [name for name in flat if not evidence.examples[name].count()]
        kinds = {"Empty": empty, "Constant": [name for name in flat if name not in empty]}
        found = " ".join(f"{kind}: {listed(names)}." for kind, names in kinds.items() if names)
        is_all = len(flat) == len(features)
        yield self.finding(
            Verdict.INCONCLUSIVE,
            f"{found} {'No feature varies.' if is_all else 'No model can use them. Every row was kept.'}",
            required=is_all,
            subject=flat,
            value=len(flat),
            details={kind.lower(): names for kind, names in kinds.items()},
        )


def _is_flat(column: pd.Series) -> bool:
    return all(part.nunique(dropna=False) < 2 for part in (column.head(100), column))
