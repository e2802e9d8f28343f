import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn import metrics as sk

from tests.stats.builders import binary, evidence_of, noisy, partitions
from validation_assets.pipeline.bootstrap import estimate_metrics
from validation_assets.records.decision import DecisionRule, Stakes
from validation_assets.records.errors import InputError
from validation_assets.records.evidence import Fold
from validation_assets.stats.metrics import METRICS, default_metric, metrics_for, score
from validation_assets.stats.single import metric_interval


def sample(task, seed, rows, digits=6):
    rng = np.random.default_rng(seed)
    if task == "regression":
        y = rng.normal(1000, 3, rows)
        return y, y + rng.normal(size=rows)
    classes = 2 if task == "binary" else 4
    y = rng.permutation(np.arange(rows) % classes)
    raw = rng.random((rows, classes)).round(digits) + 0.05
    shares = raw / raw.sum(axis=1, keepdims=True)
    return y, shares[:, 1] if task == "binary" else shares


def lift(y, p, w, share):
    """Read off the ROC curve, as the gains chart is."""
    mistaken, found, _ = sk.roc_curve(y, p, sample_weight=w)
    rate = np.average(y, weights=w)
    return np.interp(share, rate * found + (1 - rate) * mistaken, found) / share


def reference(name, y, p, w, threshold=None):
    many = p.ndim == 2
    label = p.argmax(axis=1) if many else p > 0.5 if threshold is None else p >= threshold
    shares = {"sample_weight": w, "average": "macro" if many else "binary", "zero_division": 0}
    name, _, parameter = name.partition("@")
    parameter = float(parameter or 0)
    return {
        "accuracy": lambda: sk.accuracy_score(y, label, sample_weight=w),
        "f1": lambda: sk.f1_score(y, label, sample_weight=w, average="macro" if many else "binary"),
        "precision": lambda: sk.precision_score(y, label, **shares),
        "recall": lambda: sk.recall_score(y, label, **shares),
        "specificity": lambda: np.mean(
            [sk.recall_score(y != k, label != k, sample_weight=w) for k in (range(4) if many else [1])]
        ),
        "balanced_accuracy": lambda: sk.balanced_accuracy_score(y, label, sample_weight=w),
        "mcc": lambda: sk.matthews_corrcoef(y, label, sample_weight=w),
        "auc": lambda: sk.roc_auc_score(y, p, sample_weight=w, multi_class="ovr"),
        "average_precision": lambda: sk.average_precision_score(y, p, sample_weight=w),
        "log_loss": lambda: sk.log_loss(y, p, sample_weight=w),
        "brier": lambda: sk.brier_score_loss(y, p, sample_weight=w),
        "rmse": lambda: sk.root_mean_squared_error(y, p, sample_weight=w),
        "capped_rmse": lambda: sk.root_mean_squared_error(
            y, p.clip(y - parameter, y + parameter), sample_weight=w
        ),
        "mae": lambda: sk.mean_absolute_error(y, p, sample_weight=w),
        "ks": lambda: np.subtract(*sk.roc_curve(y, p, sample_weight=w)[1::-1]).max(),
        "lift": lambda: lift(y, p, w, parameter),
        "recall_at_precision": lambda: max(
            recall
            for precision, recall in zip(*sk.precision_recall_curve(y, p, sample_weight=w)[:2], strict=True)
            if precision >= parameter
        ),
        "mape": lambda: sk.mean_absolute_percentage_error(y, p, sample_weight=w),
        "wape": lambda: sk.mean_absolute_error(y, p, sample_weight=w) / np.average(y, weights=w),
        "rmsle": lambda: sk.root_mean_squared_log_error(y, p, sample_weight=w),
        "poisson_deviance": lambda: sk.mean_poisson_deviance(y, p, sample_weight=w),
        "tweedie_deviance": lambda: sk.mean_tweedie_deviance(y, p, sample_weight=w, power=parameter),
        "pinball": lambda: sk.mean_pinball_loss(y, p, sample_weight=w, alpha=parameter),
        "r2": lambda: sk.r2_score(y, p, sample_weight=w),
    }[name]()


OWN = ("ece", "smooth_calibration", "expected_cost", "interval_coverage")
WITH_PARAMETERS = [
    ("binary", "lift@0.25"),
    ("binary", "recall_at_precision@0.6"),
    ("regression", "pinball@0.9"),
    ("regression", "capped_rmse@0.8"),
]
WITH_PARAMETERS += [("regression", f"tweedie_deviance@{power}") for power in (-1, 0, 1.5, 2, 3)]
PAIRS = [(t, m) for t in ("binary", "multiclass", "regression") for m in metrics_for(t) if m not in OWN]


@pytest.mark.parametrize(("task", "name"), PAIRS)
@settings(max_examples=20)
@given(seed=st.integers(0, 10**6), rows=st.integers(8, 60), digits=st.sampled_from([0, 1, 6]))
def test_weighted_metrics_equal_scikit_learns(task, name, seed, rows, digits):
    y, p = sample(task, seed, rows, digits)
    weights = np.random.default_rng(seed).integers(0, 4, rows) * 0.7
    weights[np.unique(y, return_index=True)[1][:4]] = 1.3
    assume(name != "precision" or task != "binary" or weights[p > 0.5].any())
    assert score(name, y, p, weights).value == pytest.approx(reference(name, y, p, weights), abs=1e-9)


@pytest.mark.parametrize(("task", "name"), PAIRS + WITH_PARAMETERS)
@settings(max_examples=10)
@given(seed=st.integers(0, 10**6), rows=st.integers(8, 60), cut=st.integers(0, 7))
def test_a_result_equals_scikit_learns_under_row_weights_and_a_threshold(task, name, seed, rows, cut):
    y, p = sample(task, seed, rows, digits=1)
    weights, threshold = (
        np.random.default_rng(seed).lognormal(0, 2, rows),
        p[cut] if task == "binary" else None,
    )
    fold = Fold("all", 0, np.arange(rows), 0, {"a": p}, {"a": DecisionRule(threshold)}, Stakes(weights))
    found = metric_interval(METRICS[name], y, [fold], "a", None, learns=False)
    assert found.value == pytest.approx(reference(name, y, p, weights, threshold), abs=1e-8, rel=1e-7)


@pytest.mark.parametrize(("task", "name"), PAIRS)
@pytest.mark.parametrize("weighted", [False, True])
def test_influence_is_the_derivative_by_each_weight(task, name, weighted):
    weighted = weighted or name == "ks"  # which has a kink where two gaps tie, as equal weights let them
    scorer = METRICS[name].scorer(*sample(task, 0, 40, digits=1))
    scorer = scorer.reweighted(np.random.default_rng(0).lognormal(size=40)) if weighted else scorer
    value, influence = scorer.linearised()
    assert value == pytest.approx(scorer.weighted(np.ones((1, 40)))[0])
    assert (scorer.weighted(1 + 1e-6 * np.eye(40)) - value) / 1e-6 == pytest.approx(influence, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "y", "p", "reason"),
    [
        ("auc", [1, 1], [0.2, 0.4], "one class"),
        ("auc", [0, 1], [[0.2, 0.4, 0.4]] * 2, "a class has no rows"),
        ("log_loss", [0, 1], [-2.0, 3.0], "not probabilities"),
        ("rmse", [0, 1], [np.nan, 1], "missing"),
        ("r2", [2, 2], [1, 2], "constant"),
        ("mae", [], [], "no rows"),
    ],
)
def test_an_undefined_metric_has_a_reason(name, y, p, reason):
    result = score(name, y, p)
    assert result.value is None
    assert reason in result.reason


def test_an_unknown_metric_names_the_nearest():
    with pytest.raises(InputError, match='Did you mean "auc"'):
        score("auroc", [0, 1], [0, 1])


def test_defaults():
    tasks = ("binary", "multiclass", "regression", "generation")
    assert [default_metric(task) for task in tasks] == ["log_loss", "log_loss", "rmse", "mean_score"]
    assert score("mean_score", None, [1, 0.5]).value == 0.75


def test_auc_is_computed_within_each_fold():
    y, _ = binary(300)
    splits = partitions(300, 5)
    constant = np.empty(300)
    for train, test in splits.values():
        constant[test] = y[train].mean()
    assert sk.roc_auc_score(y, constant) < 0.48
    estimates = estimate_metrics(evidence_of(y, {"constant": constant}, splits=splits))
    assert next(e.value for e in estimates if e.metric == "auc") == pytest.approx(0.5)


def test_every_metric_has_an_interval_and_copies_of_a_row_do_not_narrow_it():
    y, logit = binary(400)
    p = noisy(logit, 0.5)
    once = estimate_metrics(evidence_of(y, {"a": p}))
    copied = estimate_metrics(evidence_of(y.repeat(5), {"a": p.repeat(5)}, groups=np.arange(400).repeat(5)))
    assert [e.metric for e in once] == [
        name for name in metrics_for("binary") if name not in ("expected_cost", "smooth_calibration")
    ]
    for first, second in zip(once, copied, strict=True):
        assert first.low <= first.value < first.high
        if first.metric not in ("ece", "ks"):
            assert (second.low, second.high, second.units) == pytest.approx(
                (first.low, first.high, 400), abs=1e-4
            )


def test_without_a_common_cell_there_is_no_value():
    y, logit = binary(60)
    splits = partitions(60, 2)
    first, second = noisy(logit, 1), noisy(logit, 1)
    first[splits["r0f0"][1]] = second[splits["r0f1"][1]] = np.nan
    estimates = estimate_metrics(evidence_of(y, {"a": first, "b": second}, splits=splits))
    assert {(e.value, e.reason) for e in estimates} == {(None, "no cell was finished by all backends")}
