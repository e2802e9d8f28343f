"""Two learners, refitted in every fold of every trial."""

import numpy as np
from scipy.special import expit
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from validation_assets.records.evidence import Fold
from validation_assets.stats.pairing import Pairing


def tree(depth, leaf):
    def answer(x, y, test, binary):
        with config_context(skip_parameter_validation=True):
            model = DecisionTreeRegressor(max_depth=depth, min_samples_leaf=leaf, random_state=0)
            model.fit(x.astype(np.float32), y.astype(np.float64), check_input=False)
        values = model.predict(test.astype(np.float32), check_input=False)
        return values.clip(0.02, 0.98) if binary else values

    return answer


def linear(columns, penalty):
    def answer(x, y, test, binary):
        x, test = (np.column_stack([np.ones(len(part)), part[:, :columns]]) for part in (x, test))
        ridge, weights = np.diag([1e-3] + [penalty] * columns), np.zeros(columns + 1)
        if not binary:
            return test @ np.linalg.solve(x.T @ x + ridge, x.T @ y)
        for _ in range(6):
            p = expit(x @ weights)
            weights += np.linalg.solve((x.T * (p * (1 - p))) @ x + ridge, x.T @ (y - p) - ridge @ weights)
        return expit(test @ weights)

    return answer


LEARNERS = {
    "two trees": (tree(3, 10), tree(6, 5)),
    "two linear": (linear(4, 1.0), linear(8, 1.0)),
    "two penalties": (linear(8, 0.1), linear(8, 10.0)),
    "linear, tree": (linear(8, 1.0), tree(4, 10)),
    "lost feature": (linear(8, 1.0), linear(1, 1.0)),
}
EFFECTS = np.array([1.0, 0.8, 0.5, 0.3, 0.1, 0, 0, 0])


def cross_validate(learners, world, rows, grouped, scheme, rng):
    folds, repeats = map(int, scheme.split("x"))
    groups = np.arange(rows) // (5 if grouped else 1)
    units = groups[-1] + 1

    def noise(*shape):
        return (rng.normal(size=(units, *shape))[groups] + rng.normal(size=(rows, *shape))) / np.sqrt(2)

    x = noise(len(EFFECTS))
    signal = x @ EFFECTS + 0.5 * x[:, 0] * x[:, 1] + 0.7 * noise()
    binary = world != "regression"
    y = (rng.random(rows) < expit(signal - 3 * (world == "rare"))).astype(int) if binary else signal + noise()
    cells = []
    for repeat in range(repeats):
        fold_of = (rng.permutation(units) % folds)[groups]
        for fold in range(folds):
            train, test = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
            old, new = (answer(x[train], y[train], x[test], binary) for answer in LEARNERS[learners])
            cells.append(Fold(f"r{repeat}f{fold}", 0, test, len(train), {"old": old, "new": new}))
    return Pairing(y, cells, "old", "new", groups if grouped else None, learners=True)
