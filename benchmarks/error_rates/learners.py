"""Two learners, refitted in every fold of every trial."""

import numpy as np
from scipy.signal import lfilter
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


def booster(leaves, rounds):
    def answer(x, y, test, binary):
        import lightgbm

        settings = {
            "num_leaves": leaves,
            "max_bin": 31,
            "num_threads": 1,
            "force_col_wise": True,
            "verbose": -1,
        }
        settings["objective"] = "binary" if binary else "regression"
        model = lightgbm.train(settings, lightgbm.Dataset(x, y), rounds, keep_training_booster=True)
        return model.predict(test, num_threads=1)

    return answer


LEARNERS = {
    "two trees": (tree(3, 10), tree(6, 5)),
    "two linear": (linear(4, 1.0), linear(8, 1.0)),
    "two penalties": (linear(8, 0.1), linear(8, 10.0)),
    "linear, tree": (linear(8, 1.0), tree(4, 10)),
    "lost feature": (linear(8, 1.0), linear(1, 1.0)),
}
BOOSTERS = {
    "two boosters": (booster(4, 30), booster(12, 30)),
    "linear, booster": (linear(8, 1.0), booster(6, 30)),
}
MEMORY = {"short memory": 0.8, "long memory": 0.98, "very long memory": 0.995}
"""The correlation of neighbours in time, in the features and in what they leave unexplained."""
EFFECTS = np.array([1.0, 0.8, 0.5, 0.3, 0.1, 0, 0, 0])


def cross_validate(learners, world, rows, grouped, scheme, rng):
    folds, repeats = map(int, scheme.split("x"))
    groups = np.arange(rows) // (5 if grouped else 1)
    units = groups[-1] + 1

    def noise(*shape):
        return (rng.normal(size=(units, *shape))[groups] + rng.normal(size=(rows, *shape))) / np.sqrt(2)

    x, y = _table(world, noise, rng)
    cells = []
    for repeat in range(repeats):
        fold_of = (rng.permutation(units) % folds)[groups]
        for fold in range(folds):
            train, test = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
            cells.append(_fitted(learners, world, x, y, train, test, f"r{repeat}f{fold}"))
    return Pairing(y, cells, "old", "new", groups if grouped else None, learners=True)


def walk_forward(learners, world, rows, scheme, rng):
    """Three folds, each trained on all that came before it."""
    x, y = _table(world, _series(rows, MEMORY[scheme], rng), rng)
    times = np.arange(rows)
    tests = np.array_split(times, 4)[1:]
    cells = [_fitted(learners, world, x, y, times[: test[0]], test, f"t{test[0]}") for test in tests]
    return Pairing(y, cells, "old", "new", learners=True).in_periods(times)


def later_period(world, rows, scheme, rng):
    """Two fixed models on one stretch of time, as after a holdout. Their errors drift too."""
    noise = _series(rows, MEMORY[scheme], rng)
    x, y = _table(world, noise, rng)
    answers = {name: x @ EFFECTS + spread * noise() for name, spread in (("old", 0.5), ("new", 0.7))}
    if world != "regression":
        answers = {name: expit(logit) for name, logit in answers.items()}
    times = np.arange(rows)
    return Pairing(y, [Fold("holdout", 0, times, 0, answers)], "old", "new").in_periods(times)


def _series(rows, memory, rng):
    def noise(*shape):
        shocks = rng.normal(size=(rows, *shape))
        shocks[1:] *= np.sqrt(1 - memory**2)
        return lfilter([1], [1, -memory], shocks, axis=0)

    return noise


def _table(world, noise, rng):
    x = noise(len(EFFECTS))
    signal = x @ EFFECTS + 0.5 * x[:, 0] * x[:, 1] + 0.7 * noise()
    if world == "regression":
        return x, signal + noise()
    return x, (rng.random(len(x)) < expit(signal - 3 * (world == "rare"))).astype(int)


def _fitted(learners, world, x, y, train, test, split):
    pair = (LEARNERS | BOOSTERS)[learners]
    old, new = (answer(x[train], y[train], x[test], world != "regression") for answer in pair)
    return Fold(split, 0, test, len(train), {"old": old, "new": new})
