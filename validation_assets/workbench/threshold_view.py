"""What a threshold does, before the run: on the uploaded predictions, or on those of one quick fit."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from validation_assets.backends.base import BACKENDS, Training
from validation_assets.dossier.blocks import Grid, ListEntry
from validation_assets.dossier.wording import ABSENT, number
from validation_assets.pipeline.prepare import assign_splits
from validation_assets.records.dataset import Array, partitions_of, weighted_rows
from validation_assets.records.decision import DecisionRule, are_probabilities
from validation_assets.records.errors import UnsupportedError
from validation_assets.workbench.plan import CasePlan

_TRIAL_BACKEND = "linear"
_TRIAL_ROWS = 3000
_FIGURES = ("Flagged", "Positives caught", "Flags that are right", "False alarms", "Misses")
_SOURCES = {"set": "", "costs": "from the costs", "default": "the default"}

Answers = dict[str, tuple[Array, Array]]
"""By model: the rows that it answered, and its score for each."""


@dataclass(frozen=True)
class ThresholdView:
    grid: Grid
    threshold: float | None
    """The one in effect, for the slider. None where there are no probabilities to slide over."""


def threshold_view(plan: CasePlan) -> ThresholdView | None:
    """None unless there are two classes, and scores to cut."""
    facts, decision = plan.dataset.facts, plan.case.decision
    if len(facts.classes) != 2 or not (answers := _uploaded(plan) or _trial(plan)):
        return None
    y = facts.encode(plan.dataset.rows["y"])
    weights = plan.dataset.rows["weight"].to_numpy(np.float64) if facts.weight else np.ones(len(y))
    costs = decision.costs.by_row(facts, plan.dataset.examples, y) if decision and decision.costs else None
    names = [*_FIGURES, *["Cost a row"] * (costs is not None)]
    by_model, rule = [], DecisionRule()
    for name, (rows, scores) in answers.items():
        rule = _rule(plan, name, weights)
        if obstacle := rule.obstacle(scores):
            by_model.append([ListEntry(ABSENT, obstacle, "number"), *[_figure(ABSENT)] * len(names)])
            continue
        decided = rule.decide(scores)
        figures = _figures(decided == 1, y[rows] == 1, weights[rows])
        if costs is not None:
            figures.append(number(float(np.average(costs[rows, decided], weights=weights[rows]))))
        by_model.append([_stated(rule), *map(_figure, figures)])
    whose = "one quick linear fit, as a guide"
    if "predictions" in plan.dataset.tables:
        whose = "the reference" if plan.case.monitor else "your predictions"
    caption = (
        f"On {len(rows):,} rows of {whose}. Positive is “{facts.classes[1]}”."
        + " Shares and costs are weighted." * bool(facts.weight)
    )
    headings = [ListEntry(name) for name in ("Threshold", *names)]
    lines = [list(line) for line in zip(headings, *by_model, strict=True)]
    grid = Grid(caption=caption, columns=["Model", *answers], rows=lines)
    return ThresholdView(grid, _cut(rule) if are_probabilities(scores) and rule.source != "labels" else None)


def _figure(text: str) -> ListEntry:
    return ListEntry(text, style="number")


def _figures(flagged: Array, positive: Array, weights: Array) -> list[str]:
    def share(part: Array, whole: Array) -> str:
        return f"{weights[part & whole].sum() / total:.1%}" if (total := weights[whole].sum()) else ABSENT

    shares = [share(flagged, np.ones_like(flagged)), share(flagged, positive), share(positive, flagged)]
    return [*shares, f"{(flagged & ~positive).sum():,}", f"{(~flagged & positive).sum():,}"]


def _rule(plan: CasePlan, model: str, weights: Array) -> DecisionRule:
    facts, decision = plan.dataset.facts, plan.case.decision
    if model in facts.known.get("labels_only", ()):
        return DecisionRule(source="labels")
    if model == _TRIAL_BACKEND:  # it stands in for the model that the field "Threshold" is about
        model = plan.case.swap.candidate if plan.case.swap else model
    if decision and (threshold := decision.threshold_of(model)) is not None:
        return DecisionRule(threshold, "set")
    if decision and decision.costs:
        return decision.costs.implied_rule(facts, plan.dataset.examples, weights)
    return DecisionRule()


def _cut(rule: DecisionRule) -> float:
    return 0.5 if rule.threshold is None else rule.threshold


def _stated(rule: DecisionRule) -> ListEntry:
    if rule.source == "labels":
        return ListEntry(ABSENT, "it gives labels", "number")
    return ListEntry(number(_cut(rule)), _SOURCES[rule.source], "number")


def _uploaded(plan: CasePlan) -> Answers:
    if (table := plan.dataset.tables.get("predictions")) is None:
        return {}
    by_model = table.groupby("backend", observed=True)
    return {str(name): (own["row"].to_numpy(), own["prediction"].to_numpy()) for name, own in by_model}


def _trial(plan: CasePlan) -> Answers:
    dataset, random = plan.dataset, np.random.default_rng(0)
    sides = next(iter(partitions_of(assign_splits(plan.case, dataset)).values()))
    train, test = (random.permutation(rows)[:_TRIAL_ROWS] for rows in sides)
    with tempfile.TemporaryDirectory() as journal:
        try:
            train, weights = weighted_rows(dataset.rows, train)
            y = dataset.facts.encode(dataset.rows["y"].take(train))
            training = Training(
                schema=dataset.facts,
                features=dataset.features(train),
                y=y,
                weights=weights,
                seed=0,
                threads=1,
                device="cpu",
                journal=Path(journal),
            )
            predictor = BACKENDS.parse(_TRIAL_BACKEND).fit(training)
        except (ValueError, UnsupportedError):  # the run reports rows that nothing can be fitted on
            return {}
    return {_TRIAL_BACKEND: (test, np.asarray(predictor.predict(dataset.features(test))))}
