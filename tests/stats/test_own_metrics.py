"""The user's own functions and scorers, prediction intervals, and names that are no metric."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from tests.stats.builders import binary, evidence_of, noisy, partitions
from validation_assets import compare, paired_interval
from validation_assets.checks.paired import pairing_of
from validation_assets.records.errors import InputError
from validation_assets.stats.gap import gap_interval
from validation_assets.stats.metrics import METRICS, metric_named

Y, LOGIT = binary(400)
OLD, NEW = noisy(LOGIT, 0.3), noisy(LOGIT, 2, 2)
WEIGHTS = np.random.default_rng(0).lognormal(0, 0.5, 400)
F2 = sk.make_scorer(sk.fbeta_score, beta=2)
LOSS = sk.get_scorer("neg_log_loss")


def squared(y, prediction):
    return np.mean((y - prediction) ** 2)


def profit(y, decided):
    return np.mean(3 * ((decided == 1) & (y == 1)) - (decided == 1))


def constant(y, prediction):
    return 1.0


def bias(y, prediction):
    return np.mean(prediction) - np.mean(y)


def shortfall(y, prediction):
    return np.mean(np.maximum(y - prediction, 0))


def deaf_to_weights(y, prediction, **keywords):
    return squared(y, prediction)


def tables(y, old, new):
    return [pd.DataFrame({"id": range(len(y)), "y": y, "prediction": answers}) for answers in (old, new)]


@pytest.mark.parametrize(
    ("name", "score"),
    [
        (f"{__name__}:F2", lambda p: sk.fbeta_score(Y, p >= 0.3, beta=2, sample_weight=WEIGHTS)),
        (f"{__name__}:LOSS", lambda p: -sk.log_loss(Y, p, sample_weight=WEIGHTS)),
        (
            "sklearn.metrics:cohen_kappa_score",
            lambda p: sk.cohen_kappa_score(Y, p >= 0.3, sample_weight=WEIGHTS),
        ),
    ],
)
def test_a_scorer_or_function_gets_what_it_takes_and_a_worse_model_has_a_positive_drop(name, score):
    threshold = 0.3 if metric_named(name).takes_labels else None
    drop = paired_interval(Y, OLD, NEW, metric=name, weights=WEIGHTS, threshold=threshold)
    assert drop.low < drop.value == pytest.approx(score(OLD) - score(NEW))
    assert (drop.value > 0, drop.method) == (True, "bootstrap")


@pytest.mark.parametrize("design", ["groups", "folds", "periods"])
def test_the_bootstrap_agrees_with_the_same_metric_built_in(design):
    groups, splits = np.arange(400).repeat(3), partitions(400, 3)
    answers = {"old": OLD, "new": NEW}
    evidence = {
        "groups": lambda: evidence_of(Y[groups], {n: p[groups] for n, p in answers.items()}, groups=groups),
        "folds": lambda: evidence_of(Y, answers, splits=splits),
        "periods": lambda: evidence_of(Y, answers, split_by="time"),
    }[design]()
    own, built_in = (
        gap_interval(metric_named(name).for_task("binary"), pairing_of(evidence, "old", "new"))
        for name in (f"{__name__}:squared", "brier")
    )
    assert (own.value, own.units) == (pytest.approx(built_in.value), built_in.units)
    assert own.high - own.low == pytest.approx(built_in.high - built_in.low, rel=0.25)


def test_own_metrics_decide_a_swap_and_are_listed_as_written():
    name = f"{__name__}:profit"
    result = compare(
        *tables(Y, OLD, 1 - OLD), thresholds={"primary": name}, positive=1, decision={"threshold": 0.3}
    )
    assert result.verdict == "FAIL"
    assert next(m.value for m in result.cases[0].metrics if m.metric == name) == profit(Y, OLD >= 0.3)


def test_a_tiny_scale_does_not_pass_on_the_default_margin():
    small = tables(LOGIT / 1000, LOGIT / 1100, LOGIT[::-1] / 1000)
    findings = compare(*small, thresholds={"primary": f"{__name__}:squared"}).findings
    assert next(f.verdict for f in findings if f.check == "quality_drop") == "FAIL"


def test_a_function_that_cannot_serve_says_why():
    assert (
        "sample_weight" in paired_interval(Y, OLD, NEW, metric=f"{__name__}:squared", weights=WEIGHTS).reason
    )
    for name, message in (
        (f"{__name__}:constant", "tells good answers from bad"),
        ("absent:f", "Cannot import"),
    ):
        with pytest.raises(InputError, match=message):
            metric_named(name)


def test_a_signed_figure_has_no_better_way_and_is_refused():
    with pytest.raises(InputError, match="absolute value"):
        metric_named(f"{__name__}:bias")


@pytest.mark.parametrize(
    ("name", "task", "higher_is_better"),
    [
        (f"{__name__}:shortfall", "regression", False),
        ("sklearn.metrics:explained_variance_score", "regression", True),
        ("sklearn.metrics:median_absolute_error", "regression", False),
        ("sklearn.metrics:recall_score", "binary", True),
        ("sklearn.metrics:log_loss", "multiclass", False),
    ],
)
def test_a_metric_that_forgives_one_kind_of_error_keeps_its_way(name, task, higher_is_better):
    metric = metric_named(name)
    assert task in metric.tasks and metric.for_task(task).higher_is_better == higher_is_better


def test_a_function_that_swallows_the_weights_has_no_weighted_value():
    drop = paired_interval(Y, OLD, NEW, metric=f"{__name__}:deaf_to_weights", weights=WEIGHTS)
    assert drop.value is None and "ignores sample_weight" in drop.reason


def test_looking_up_a_stored_name_runs_no_code():
    assert "sklearn.metrics:hamming_loss" not in METRICS


@pytest.mark.parametrize("name", ["mase", "smape", "mse", "msle", "f2", "pr_auc", "rmspe", "gamma_deviance"])
def test_another_metric_is_never_offered_as_the_same(name):
    with pytest.raises(InputError, match="Choose from") as refusal:
        metric_named(name)
    assert "Did you mean" not in str(refusal.value)


def test_a_named_metric_without_a_value_says_why_and_an_unnamed_one_is_left_out():
    y = np.random.default_rng(0).poisson(np.exp(LOGIT / 2))
    result = compare(*tables(y, np.exp(LOGIT / 2), np.exp(LOGIT / 2) - 1), require={"mape": {"at_most": 9}})
    reasons = {m.metric: m.reason for m in result.cases[0].metrics if m.backend == "candidate"}
    assert "zero" in reasons["mape"]
    assert "zero or negative" in reasons["poisson_deviance"]
    assert "interval_coverage" not in reasons
    assert next(f for f in result.findings if f.check == "metric_limit").is_open


def test_prediction_intervals_are_scored_for_coverage_and_width():
    y = np.random.default_rng(1).normal(size=3000)
    old, new = (
        t.assign(lower=-end, upper=end) for t, end in zip(tables(y, 0.0, 0.0), (1.645, 0.8), strict=True)
    )
    floor = {"interval_coverage": {"at_least": 0.85}}
    result = compare(old, new[::-1], thresholds={"primary": "interval_score@0.9"}, require=floor)
    verdicts = {finding.check: finding.verdict for finding in result.findings}
    assert verdicts["quality_drop"] == verdicts["metric_limit"] == "FAIL"
    values = {m.metric: m.value for m in result.cases[0].metrics if m.backend == "candidate"}
    assert values["interval_coverage"] == np.mean(np.abs(y) <= 0.8)
    ends = [sk.mean_pinball_loss(y, np.full(3000, end), alpha=q) for end, q in ((-0.8, 0.05), (0.8, 0.95))]
    assert values["interval_score@0.9"] == pytest.approx(20 * sum(ends))
