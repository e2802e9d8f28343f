"""python -m benchmarks.error_rates.fairness [--only PART]: the fairness checks, in about 6 CPU-minutes."""

import argparse
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from benchmarks.error_rates.study import MOST_WRONG
from validation_assets.records.decision import DecisionRule, Stakes
from validation_assets.records.evidence import Fold
from validation_assets.records.hashing import stream
from validation_assets.records.verdict import decide
from validation_assets.stats.disparity import equalized_odds_gap, selection_ratio
from validation_assets.stats.gap import gap_verdict
from validation_assets.stats.group_rates import HARMS, Treatment, harm_bounds
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.protected import ProtectedGroups

EVERYONE, ROWS_A_UNIT = 2_000_000, 8


@dataclass(frozen=True)
class Applicants:
    """A quarter are in the first group, to whose log-odds of default the candidate adds the `penalty`."""

    rows: int
    groups: int
    penalty: float
    weights: float = 0.0
    """The spread of their logarithm. 1.5 leaves a tenth of the rows' worth."""
    clustered: bool = False
    """Eight rows share their group, part of their risk and part of the candidate's error."""
    threshold: float = 0.2

    def draw(self, rng, rows=None):
        rows = rows or self.rows
        unit = np.arange(rows) // (ROWS_A_UNIT if self.clustered else 1)

        def noise():
            return (rng.normal(size=rows)[unit] + rng.normal(size=rows)) / 2**0.5

        group = np.where(rng.random(rows) < 0.25, 0, rng.integers(1, self.groups, rows))[unit]
        risk = noise() - 1
        answers = {"old": expit(risk), "new": expit(risk + 0.2 * noise() + self.penalty * (group == 0))}
        weights = (
            np.exp(self.weights * (0.3 * risk + 0.954 * rng.normal(size=rows))) if self.weights else None
        )
        rules = dict.fromkeys(answers, DecisionRule(self.threshold, "set"))
        fold = Fold("all", 0, np.arange(rows), 0, answers, rules, Stakes(weights))
        y = (rng.random(rows) < expit(risk)).astype(int)
        return treatment_of(Pairing(y, [fold], "old", "new", unit if self.clustered else None), group)

    def truths(self, _):
        if not self.penalty:
            return dict.fromkeys([*HARMS, "equalized_odds_gap"], 0.0) | {"selection_ratio": 1.0}
        everyone = self.draw(stream(0, "everyone", self), EVERYONE)
        names = ("favourable", "wrongly_refused", "wrongly_favoured")
        approved, *errors = ([own.mean for own in everyone.rates(name)] for name in names)
        first = {name: everyone.harms(name)[0] for name in HARMS}
        return {name: harm.inside.mean - harm.outside.mean for name, harm in first.items()} | {
            "selection_ratio": min(approved) / max(approved),
            "equalized_odds_gap": max(map(np.ptp, errors)),
        }


def linear(x, y, asked):
    """A logistic regression by Newton's method. At this size a library's overhead would be the whole cost."""
    design, slopes = np.column_stack([np.ones(len(x)), x]), np.zeros(x.shape[1] + 1)
    for _ in range(6):
        risk = expit(design @ slopes)
        slopes += np.linalg.solve(design.T * (risk * (1 - risk)) @ design, design.T @ (y - risk))
    return expit(slopes[0] + asked @ slopes[1:])


def tree(x, y, asked):
    return DecisionTreeClassifier(min_samples_leaf=40, random_state=0).fit(x, y).predict_proba(asked)[:, 1]


@dataclass(frozen=True)
class Refitted:
    """Under cross-validation, a linear model that cannot see the group against a learner that can."""

    rows: int
    candidate: str
    folds: int = 3
    repeats: int = 1
    effect: float = 1.2
    """Of the first group on the log-odds of default."""
    threshold: float = 0.5

    def cross_validated(self, rng):
        group, x = (rng.random(self.rows) >= 0.25).astype(int), rng.normal(size=(self.rows, 2))
        y = (rng.random(self.rows) < expit(x[:, 0] - 1 + self.effect * (group == 0))).astype(int)
        new = tree if self.candidate == "tree" else linear
        learners = {"old": (linear, x), "new": (new, np.column_stack([x, group]))}
        rules, folds = dict.fromkeys(learners, DecisionRule(self.threshold, "set")), []
        stakes = Stakes(None, np.column_stack([y * (1 / self.threshold - 1), 1 - y]))
        for repeat in range(self.repeats):
            parts = rng.permutation(self.rows) % self.folds
            for part in range(self.folds):
                held = parts == part
                answers = {
                    name: learner(seen[~held], y[~held], seen[held])
                    for name, (learner, seen) in learners.items()
                }
                rows, trained = np.flatnonzero(held), int((~held).sum())
                folds.append(Fold(f"r{repeat}f{part}", 0, rows, trained, answers, rules, stakes))
        return Pairing(y, folds, "old", "new", learners=True), group

    def draw(self, rng):
        return treatment_of(*self.cross_validated(rng))

    def truths(self, trials):
        """A cross-validated figure estimates the learners' expected one."""
        return {
            name: np.mean([[each.value for each in own[name]] for own in trials], axis=0).max()
            for name in trials[0]
        }


REFITTED = [
    Refitted(rows, candidate, *design)
    for candidate in ("linear", "tree")
    for rows, *design in [(1200, 3, 1, 1.2, 0.5), (900, 3, 2, 0.6, 0.3), (2400, 5, 1, 0.3, 0.2)]
] + [Refitted(1200, "linear", 10, 1, 0.3, 0.3)]


def treatment_of(pairing, group):
    return Treatment(pairing, ProtectedGroups(("group",), group, list(map(str, range(group.max() + 1)))), 0)


def harms_of(treatment):
    family = len(HARMS) * len(treatment.groups.labels)
    return {name: harm_bounds(treatment.harms(name), family) for name in HARMS}


def verdict_of(name, estimates, limit):
    seen = {decide(each.low, each.high, limit, at_least=name == "selection_ratio") for each in estimates}
    passed = seen == {"PASS"} and not any(each.reason for each in estimates)
    return "FAIL" if "FAIL" in seen else "PASS" if passed else "INCONCLUSIVE"


def measure_fairness(scenario, count, seed=0):
    """Each limit is the truth. A scenario that misses is run again on four times as many new trials."""
    rng, trials = stream(seed, "trials", scenario), []
    for treatment in (scenario.draw(rng) for _ in range(count)):
        disparities = {each.__name__: [each(treatment)] for each in (selection_ratio, equalized_odds_gap)}
        trials.append(harms_of(treatment) | disparities)
    records = []
    for name, truth in scenario.truths(trials).items():
        verdicts = np.array([verdict_of(name, own[name], truth) for own in trials])
        wrong = {"false_pass": np.mean(verdicts == "PASS"), "false_fail": np.mean(verdicts == "FAIL")}
        records.append(vars(scenario) | {"check": name, "trials": count} | wrong)
    missed = any(max(each["false_pass"], each["false_fail"]) > MOST_WRONG for each in records)
    return measure_fairness(scenario, 4 * count, 1) if missed and not seed else records


def default_verdicts(scenario, count):
    """How often `group_harm` fails and passes at its default limit."""
    rng, failed, passed = stream(0, "verdicts", scenario), 0, 0
    for treatment in (scenario.draw(rng) for _ in range(count)):
        verdicts = {
            name: set(map(gap_verdict, found, treatment.harm_margins(name)))
            for name, found in harms_of(treatment).items()
        }
        fails = any("FAIL" in own for own in verdicts.values())
        failed, passed = failed + fails, passed + (not fails and verdicts["favourable"] == {"PASS"})
    return [vars(scenario) | {"trials": count, "fail": failed / count, "pass": passed / count}]


def fixed(rows, groups):
    for penalty, weights, clustered in product((0, 0.6), (0, 1.5), (False, True)):
        yield from measure_fairness(Applicants(rows, groups, penalty, weights, clustered), 500)


def refitted():
    for scenario in REFITTED:
        yield from measure_fairness(scenario, 400)


def power():
    for penalty, threshold in product((0, 0.6), (0.08, 0.2, 0.5, 0.65)):
        yield from default_verdicts(Applicants(8000, 2, penalty, threshold=threshold), 200)


def main():
    parts = {
        "small": lambda: fixed(400, 2),
        "large": lambda: fixed(3000, 4),
        "refitted": refitted,
        "power": power,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=list(parts))
    only = parser.parse_args().only
    for name in [only] if only else parts:
        with threadpool_limits(1):
            print(f"\n{name}")
            for turn, record in enumerate(parts[name]()):
                print(
                    pd.DataFrame([record]).round(3).to_csv(index=False, header=not turn), end="", flush=True
                )


if __name__ == "__main__":
    main()
