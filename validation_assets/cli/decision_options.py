"""Weights, thresholds, costs and floors, as options of every verb that scores predictions."""

import re
from dataclasses import dataclass
from typing import Annotated, Any

from typer import Option

from validation_assets.cli.groups import OptionGroup
from validation_assets.cli.options import comma_list
from validation_assets.records.errors import InputError

_REQUIREMENT = re.compile(r"\s*([^\s<>=]+)\s*([<>]=)\s*(\S+)(?:\s+by\s+(.+?))?\s*")


def _option(text: str, metavar: str, *flags: str) -> Any:
    return Option(*flags, metavar=metavar, help=text, rich_help_panel="Decision")


@dataclass(frozen=True)
class DecisionOptions(OptionGroup):
    weight: Annotated[str | None, _option("The column that says how much each row counts.", "COL")] = None
    decision_threshold: Annotated[
        list[str] | None, _option("Positive at or above it. For each model: A=0.2,B=0.3.", "X")
    ] = None
    threshold_goal: Annotated[
        str | None, _option("Choose it on training rows: least_cost, recall@0.8 or flagged@0.1.", "GOAL")
    ] = None
    cost_fp: Annotated[str | None, _option("The cost of a false positive.", "X|COL")] = None
    cost_fn: Annotated[str | None, _option("The cost of a false negative.", "X|COL")] = None
    require: Annotated[
        list[str] | None, _option('Such as "auc>=0.75" or "recall>=0.6 by region". Repeatable.', "LIMIT")
    ] = None

    def arguments(self) -> dict[str, Any]:
        """`weight`, `decision` and `require`, as the Python functions take them."""
        costs = {"false_positive": self.cost_fp, "false_negative": self.cost_fn}
        decision = {
            "threshold": _thresholds(self.decision_threshold) if self.decision_threshold else None,
            "goal": self.threshold_goal,
            "costs": {kind: _number_or_column(cost) for kind, cost in costs.items() if cost is not None}
            or None,
        }
        return {
            "weight": self.weight,
            "decision": {key: value for key, value in decision.items() if value is not None} or None,
            "require": _requirements(self.require or []) or None,
        }


def _number_or_column(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def _thresholds(texts: list[str]) -> float | dict[str, float]:
    parts = [part.rpartition("=") for text in texts for part in text.split(",")]
    named = {name.strip(): _number_or_column(value) for name, _, value in parts}
    numbers = {name: value for name, value in named.items() if isinstance(value, float)}
    if len(numbers) < len(parts) or not parts or ("" in numbers and len(parts) > 1):
        raise InputError(
            f'--decision-threshold: "{",".join(texts)}" is neither a number such as 0.2, '
            "nor one for each model such as incumbent=0.2,candidate=0.3."
        )
    return numbers.get("", numbers)


def _requirements(texts: list[str]) -> dict[str, dict[str, Any]]:
    require: dict[str, dict[str, Any]] = {}
    for text in texts:
        found = _REQUIREMENT.fullmatch(text)
        if not found or isinstance(limit := _number_or_column(found[3]), str):
            raise InputError(
                f'--require: "{text}" is not a limit. Write it in quotes, as "auc>=0.75" or "mae<=12.5".'
            )
        slices, side = comma_list(found[4]) or [], "at_least" if found[2] == ">=" else "at_most"
        bounds = require.setdefault(found[1], {"slices": slices})
        if side in bounds or bounds["slices"] != slices:
            raise InputError(
                f"--require: {found[1]} is limited twice. "
                'For different limits in slices, list the check "metric_limit" in a case file.'
            )
        bounds[side] = limit
    return {name: {key: value for key, value in own.items() if value != []} for name, own in require.items()}
