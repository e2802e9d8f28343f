"""Learners are fitted on a third of a table. Their answers to the rest are a population to draw from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

PAIRS = (("linear", "booster"), ("linear", "tree"), ("booster", "forest"))
_MOST_TRAINING_ROWS = 20_000
_BLOCKS = 10


def learner(name, on_classes):
    """With everyday settings, and no clipping: the tree and the forest do answer exactly 0 and 1."""
    classifier, regressor, settings = {
        "linear": (LogisticRegression, Ridge, {}),
        "booster": (LGBMClassifier, LGBMRegressor, {"verbose": -1, "n_jobs": 1}),
        "tree": (DecisionTreeClassifier, DecisionTreeRegressor, {"min_samples_leaf": 25}),
        "forest": (
            RandomForestClassifier,
            RandomForestRegressor,
            {"n_estimators": 30, "min_samples_leaf": 5},
        ),
    }[name]
    model = (classifier if on_classes else regressor)(random_state=0, **settings)
    return make_pipeline(StandardScaler(), model) if name == "linear" else model


def answers_of(name, x, y, test):
    if y.dtype.kind == "f":
        return learner(name, False).fit(x, y).predict(test)
    probabilities = learner(name, True).fit(x, y).predict_proba(test)
    return probabilities[:, 1] if probabilities.shape[1] == 2 else probabilities


@dataclass(frozen=True)
class TablePopulation:
    y: np.ndarray
    answers: dict
    groups: np.ndarray | None

    @classmethod
    def of(cls, table):
        x, y, groups = table.load()
        units = np.arange(len(y)) if groups is None else groups
        rank = (
            units if table.kind == "series" else np.random.default_rng(0).permutation(units.max() + 1)[units]
        )
        train = rank < (units.max() + 1) * min(1 / 3, _MOST_TRAINING_ROWS / len(y))
        names = dict.fromkeys(name for pair in PAIRS for name in pair)
        answers = {name: answers_of(name, x[train], y[train], x[~train]) for name in names}
        return cls(y[~train], answers, None if groups is None else groups[~train])

    @cached_property
    def _members(self):
        order = np.argsort(self.groups, kind="stable")
        _, starts, sizes = np.unique(self.groups[order], return_index=True, return_counts=True)
        return order, starts, sizes

    def draw(self, design, rows, rng):
        """Positions in the population, and each one's group or None.

        `blocks` joins ten stretches of a series, from anywhere in it. `one stretch` is a single one, which
        may hold none of the seasons that the rest of the series holds.
        """
        if design == "rows":
            return rng.integers(len(self.y), size=rows), None
        if design == "groups":
            order, starts, sizes = self._members
            drawn = rng.integers(len(sizes), size=round(rows / sizes.mean()))
            groups = np.arange(len(drawn)).repeat(sizes[drawn])
            offsets = starts[drawn] - (np.cumsum(sizes[drawn]) - sizes[drawn])
            return order[offsets[groups] + np.arange(len(groups))], groups
        blocks = _BLOCKS if design == "blocks" else 1
        starts = rng.integers(len(self.y), size=(blocks, 1))
        return (starts + np.arange(rows // blocks)).ravel() % len(self.y), None
