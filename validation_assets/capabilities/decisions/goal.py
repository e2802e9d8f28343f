"""The threshold that meets a goal on some rows."""

from typing import Annotated

import numpy as np
from pydantic import AfterValidator

from validation_assets.records.dataset import Array
from validation_assets.records.decision import DecisionRule

LEAST_COST = "least_cost"


def _valid_goal(goal: str) -> str:
    kind, _, share = goal.partition("@")
    is_share = share.replace(".", "", 1).isdecimal() and 0 < float(share) <= 1
    if goal != LEAST_COST and not (kind in ("recall", "flagged") and is_share):
        raise ValueError(
            f'"{goal}" is not a goal. Write {LEAST_COST}, or a share as in recall@0.8 or flagged@0.1.'
        )
    return goal


Goal = Annotated[str, AfterValidator(_valid_goal)]


def rule_for_goal(
    goal: str, y: Array, scores: Array, weights: Array | None, costs: Array | None
) -> DecisionRule:
    """The threshold lies midway between two scores, which move a little when the model is fitted anew."""
    if len(np.unique(y)) < 2:
        return DecisionRule(
            source="goal", unknown="the training rows hold too few of a class to choose a threshold"
        )
    levels, run = np.unique(-scores, return_inverse=True)
    row_weights = np.ones(len(y)) if weights is None else weights

    def flagged_sum(values: Array) -> Array:
        """Over the rows that are flagged, from none of them to all."""
        return np.concatenate([[0], np.cumsum(np.bincount(run, row_weights * values))])

    kind, _, share = goal.partition("@")
    if kind == "recall":
        found = flagged_sum(y)
        runs = int(np.argmax(found >= float(share) * found[-1] * (1 - 1e-12)))
    elif kind == "flagged":
        flagged = flagged_sum(np.ones(len(y)))
        runs = int(np.count_nonzero(flagged <= float(share) * flagged[-1] * (1 + 1e-12))) - 1
    else:
        assert costs is not None
        runs = int(flagged_sum(costs[:, 1] - costs[:, 0]).argmin())
    edges = np.concatenate([[max(1 + 1e-9, 1e-9 - levels[0])], -levels, [min(0, -levels[-1])]])
    return DecisionRule(float(edges[runs : runs + 2].mean()), "goal")
