"""What a contrast measured, read from the `contrasts` table."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Contrast, plain
from validation_assets.stats.metrics import METRICS

COST_METRICS = {"binary": "auc", "multiclass": "accuracy", "regression": "r2"}


@dataclass(frozen=True)
class Price:
    sentence: str
    details: dict[str, Any]


def cost_of(contrast: Contrast, evidence: Evidence) -> Price | None:
    if "contrasts" not in evidence.tables:
        return None
    # Older runs hold fewer fields of a contrast, and no interval.
    rows = evidence.tables["contrasts"].dropna(subset=["before", "after"]).to_dict("records")
    row = next((row for row in rows if Contrast.model_validate_json(row["contrast"]) == contrast), None)
    if row is None:
        return None
    metric = COST_METRICS[evidence.facts.task]
    label, before, after = METRICS[metric].label, row["before"], row["after"]
    if contrast.key_columns:
        them = "it" if len(evidence.tables["key_columns"]) == 1 else "them"
        change = f"with {them} and {after:.3f} without"
    elif contrast.without:
        change = f"with {listed(contrast.without)} and {after:.3f} without"
    else:
        group = "group" if contrast.pattern else contrast.group
        unit = f"each {group}" if group else "near copies" if contrast.near_rows else "equal rows"
        where = "on folds dealt like this split" if row.get("redealt") else "on this split"
        change = f"{where} and {after:.3f} with {unit} kept on one side"
    sentence = f"{label[0].upper()}{label[1:]} is {before:.3f} {change} ({row['backend']})"
    details = {"backend": row["backend"], "metric": metric, "before": before, "after": after}
    if pd.notna(low := row.get("low")) and pd.notna(high := row.get("high")):
        interval = f"95% interval {low:.3f} to {high:.3f}"
        size = "no clear difference" if low <= 0 <= high else f"a difference of {before - after:.3f}"
        sentence += f": {size} ({interval})"
        details |= {"low": low, "high": high}
    return Price(f"{sentence}.", plain(details))
