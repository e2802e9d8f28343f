"""The defaults that the boosted backends share, and the thresholds of a fitted ensemble."""

import json
import re
from typing import Any

import numpy as np

from validation_assets.records.dataset import Array

TREES = 150
LEARNING_RATE = 0.05
LEAVES = 12
L2 = 5.0

_LIGHTGBM_ZERO = float(np.float32(1e-35))
_LIGHTGBM_INFINITY = 1e300


def rows_per_leaf(rows: int) -> int:
    """The libraries' usual 20, or fewer where that would leave a small table unsplit."""
    return min(20, max(2, rows // 10))


def booster_thresholds(booster: Any) -> list[Array] | None:
    """Of a LightGBM booster, by its own columns; None unless it is constant between them."""
    text = booster.model_to_string().partition("end of trees")[0]
    if "\nis_linear=1" in text:
        return None
    feature, threshold, decision = (
        np.array(" ".join(re.findall(rf"^{key}=(.*)$", text, re.MULTILINE)).split(), dtype=np.float64)
        for key in ("split_feature", "threshold", "decision_type")
    )
    # Bit 0 marks a split on categories. Bits 2 and 3 are 1 where zero takes the path of a blank.
    flags = decision.astype(np.int64)
    numeric = flags & 1 == 0
    if (flags[numeric] >> 2 & 3 == 1).any():
        return None
    # LightGBM reads all values within its epsilon as 0, so that band moves as one.
    near_zero = np.abs(threshold) <= _LIGHTGBM_ZERO
    band_edge = np.where(threshold < 0, np.nextafter(-_LIGHTGBM_ZERO, -1), _LIGHTGBM_ZERO)
    threshold = np.where(near_zero, band_edge, threshold)
    numeric &= np.abs(threshold) < _LIGHTGBM_INFINITY
    return _by_column(feature[numeric], threshold[numeric], booster.num_feature())


def xgboost_thresholds(booster: Any) -> list[Array] | None:
    """Of an XGBoost booster, by its own columns; None unless it is made of trees."""
    ensemble = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]
    if not (forest := ensemble.get("gbtree", ensemble)["model"].get("trees")):
        return None
    feature, condition, kind, child = (
        np.concatenate([tree[key][: len(tree["left_children"])] for tree in forest])
        for key in ("split_indices", "split_conditions", "split_type", "left_children")
    )
    numeric = (child >= 0) & (kind == 0)
    # XGBoost goes left where float32(x) < condition. The threshold is the largest such x.
    above = condition[numeric].astype(np.float32)
    halfway = (np.nextafter(above, np.float32(-np.inf)).astype(np.float64) + above) / 2
    threshold = np.where(halfway.astype(np.float32) < above, halfway, np.nextafter(halfway, -np.inf))
    finite = np.isfinite(threshold)
    return _by_column(feature[numeric][finite], threshold[finite], booster.num_features())


def histogram_thresholds(estimator: Any) -> list[Array]:
    """Of a scikit-learn histogram ensemble, by its own columns."""
    nodes = np.concatenate([tree.nodes for trees in estimator._predictors for tree in trees])
    nodes = nodes[(nodes["is_leaf"] == 0) & (nodes["is_categorical"] == 0)]
    nodes = nodes[np.isfinite(nodes["num_threshold"])]
    column = nodes["feature_idx"]
    if estimator.is_categorical_ is not None:
        # Its own preprocessing moves the categories to the front.
        column = np.argsort(~estimator.is_categorical_, kind="stable")[column]
    return _by_column(column, nodes["num_threshold"], estimator.n_features_in_)


def _by_column(column: Array, threshold: Array, width: int) -> list[Array]:
    return [np.unique(threshold[column == position]) for position in range(width)]
