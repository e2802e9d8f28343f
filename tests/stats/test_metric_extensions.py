"""A metric from another package, and what the intervals make of what it declares."""

import numpy as np
import pandas as pd
import pytest
from pydantic import Field, ValidationError, create_model
from sklearn.metrics import mean_pinball_loss

from tests.stats.builders import binary, evidence_of, noisy
from validation_assets import compare, paired_interval
from validation_assets.checks.condition import Condition
from validation_assets.pipeline.bootstrap import estimate_metrics
from validation_assets.records.errors import InputError
from validation_assets.records.evidence import Fold
from validation_assets.stats.gap import gap_interval
from validation_assets.stats.metrics import METRIC_CLASSES, METRICS, Metric, default_metric, metrics_for
from validation_assets.stats.metrics.auc import AucMetric
from validation_assets.stats.pairing import Pairing
from validation_assets.stats.scorers import Mean
from validation_assets.stats.single import metric_interval

REQUIRED = {name for name, field in Metric.model_fields.items() if field.is_required()}
BUILT_IN = ["log_loss", "auc", "average_precision", "accuracy", "f1", "brier", "ece"]
BUILT_IN += ["rmse", "mae", "r2", "mean_score"]


class Concordance(AucMetric):
    name: str = "concordance"


class Pinball(Metric):
    name: str = "quantile_loss"
    parameter: float = Field(gt=0, lt=1)
    label: str = "quantile loss"
    tasks: tuple[str, ...] = ("regression",)
    higher_is_better: bool = False
    bounds: tuple[float, float] = (0, np.inf)
    margin: float = 0.02
    needs_probabilities: bool = False
    relative: bool = True

    def build(self, y, prediction):
        error = y - prediction
        return Mean(np.maximum(self.parameter * error, (self.parameter - 1) * error))


@pytest.fixture
def published(tmp_path, monkeypatch):
    (info := tmp_path / "outside-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: outside\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        f"[validation_assets.metrics]\na = {__name__}:Concordance\nb = {__name__}:Pinball\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    vars(METRIC_CLASSES).pop("classes", None)
    yield
    vars(METRIC_CLASSES).pop("classes", None)


def undeclared(name):
    """The same statistic, with the required fields only."""

    class Plain(Metric):
        def build(self, y, prediction):
            return METRICS[name].build(y, prediction)

    return Plain(**METRICS[name].model_dump(include=REQUIRED))


def quality_drop(y, old, new, metric):
    tables = [pd.DataFrame({"id": range(len(y)), "y": y, "prediction": answers}) for answers in (old, new)]
    (case,) = compare(*tables, thresholds={"primary": metric}).to_dict()["cases"]
    return next(finding for finding in case["findings"] if finding["check"] == "quality_drop")


def samples(task):
    for seed, rows in enumerate([30, 60, 200, 200, 1000, 1000]):
        y, logit = binary(rows, seed, shift=-2 * (seed % 2))
        old, new = noisy(logit, 0.5, seed + 10), noisy(logit, 1, seed + 20)
        perfect = y * 0.98 + 0.01
        if task == "regression":
            y = perfect = noisy(logit, 0)
        nearly = np.where(np.arange(rows) < 2, 1 - perfect, perfect)
        for pair in [(old, new), (old, old), (old, old.round(1)), (perfect, perfect), (perfect, nearly)]:
            yield y, [Fold("all", 0, np.arange(rows), 0, dict(zip(("old", "new"), pair, strict=True)))]


def test_the_order_of_results_is_fixed_and_other_packages_follow(published):
    names = list(METRICS)
    assert [name for name in names if name in BUILT_IN] == BUILT_IN
    assert names[-1] == metrics_for("binary")[-1] == "concordance"
    assert default_metric("binary") == "log_loss"


@pytest.mark.parametrize("noise", [0.001, 1])
def test_auc_under_another_name_has_the_same_interval(published, noise):
    y, logit = binary(400)
    old, new = (noisy(logit + 8 * y - 4, size, seed) for seed, size in enumerate([0, 4 * noise]))
    usual, renamed = (paired_interval(y, old, new, metric=name) for name in ("auc", "concordance"))
    assert usual == renamed
    usual, renamed = (quality_drop(y, old, new, name) for name in ("auc", "concordance"))
    assert renamed == usual | {"subject": ["concordance"]}


@pytest.mark.parametrize("name", [name for name in METRICS if name != "interval_coverage"])
def test_declaring_less_never_narrows_an_interval(name):
    metrics = METRICS[name], undeclared(name)
    for y, folds in samples(metrics[0].tasks[0]):
        for groups in (None, np.arange(len(y)) // 2):
            gaps = [gap_interval(metric, Pairing(y, folds, "old", "new", groups)) for metric in metrics]
            values = [metric_interval(metric, y, folds, "new", groups, learns=False) for metric in metrics]
            for declared, cautious in (gaps, values):
                assert cautious.value == declared.value
                if declared.value is not None:
                    assert cautious.low <= declared.low <= declared.high <= cautious.high
                    assert cautious.low < cautious.high
                    assert cautious.reason or not declared.reason


def test_a_metric_with_a_parameter(published):
    rng = np.random.default_rng(0)
    median = rng.normal(size=2000)
    y, upper = rng.normal(median), rng.normal(median + 1.28, 0.01)
    drop = paired_interval(y, upper, median, metric="quantile_loss@0.9")
    losses = [mean_pinball_loss(y, answers, alpha=0.9) for answers in (upper, median)]
    assert drop.low < drop.value == pytest.approx(losses[1] - losses[0])
    high, middle = (quality_drop(y, upper, median, f"quantile_loss@{level}") for level in ("0.90", "0.5"))
    assert (high["verdict"], middle["verdict"]) == ("FAIL", "PASS")
    assert high["subject"] == ["quantile_loss@0.90"]
    assert "quantile loss at 0.90" in high["message"]
    assert Condition(metric="quantile_loss@0.9", above=0)
    estimates = estimate_metrics(evidence_of(y, {"old": upper}, task="regression"), ["quantile_loss@0.9"])
    assert (estimates[-1].metric, estimates[-1].value) == ("quantile_loss@0.9", pytest.approx(losses[0]))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("quantile_loss", "needs a parameter"),
        ("quantile_loss@2", "less than 1"),
        ("quantile_loss@", "valid number"),
        ("auc@0.5", "takes no parameter"),
        ("quantile_los@0.5", 'Did you mean "quantile_loss"'),
    ],
)
def test_a_wrong_name_is_explained(published, name, message):
    assert name not in METRICS
    with pytest.raises(InputError, match=message):
        paired_interval([1, 2], [1, 2], [1, 2], metric=name)


@pytest.mark.parametrize(
    "fields",
    [
        {"higher_is_better": True},
        {"allowance": "rare_class_misses"},
        {"paired_method": "tango"},
        {"margin": 0},
    ],
)
def test_declarations_that_would_mislead_an_interval_are_refused(fields):
    declared = {key: (type(value), value) for key, value in fields.items()}
    with pytest.raises(ValidationError):
        create_model("Wrong", __base__=Pinball, **declared)(parameter=0.5)
