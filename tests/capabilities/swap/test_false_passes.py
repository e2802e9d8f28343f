"""Ways in which a worse candidate could get through."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

from tests.capabilities.swap.test_checks import GOOD, TWIN, against, costed, first
from tests.capabilities.swap.test_prediction_files import NEW, OLD, quality
from tests.stats.builders import binary, evidence_of, noisy, partitions
from tests.stats.test_traps import paired
from validation_assets import InputError, compare, paired_interval
from validation_assets.pipeline.bootstrap import estimate_metrics
from validation_assets.stats.gap import gap_interval
from validation_assets.stats.metrics import METRICS


def test_a_probability_of_zero_is_not_free_because_it_has_not_yet_been_wrong():
    rng, passed = np.random.default_rng(0), 0
    risk = np.tile([0.002, 0.5], 400)
    answers = {"old": risk, "new": risk.round(2)}  # Its true drop is 0.029.
    for _ in range(20):
        evidence = evidence_of((rng.random(800) < risk).astype(int), answers)
        passed += first("quality_drop", evidence).verdict == "PASS"
    assert not passed


def test_a_bold_candidate_that_is_right_still_passes():
    y, logit = binary(1000)
    assert first("quality_drop", evidence_of(y, {"old": expit(logit), "new": y * 1.0})).verdict == "PASS"


@pytest.mark.parametrize("metric", ["auc", "average_precision"])
def test_fifteen_well_ranked_positives_do_not_rule_out_a_miss(metric):
    y, old = (np.arange(500) >= 485).astype(int), np.arange(500.0)
    new = old.copy()
    new[[484, 485]] = 485, 484
    assert paired_interval(y, old, new, metric=metric).high > 0.1
    evidence = evidence_of(y, {"old": old, "new": new})
    assert first("quality_drop", evidence, primary=metric, max_quality_drop=0.05).verdict == "INCONCLUSIVE"


@pytest.mark.parametrize("metric", ["rmse", "mae", "r2"])
@pytest.mark.parametrize("wild", [[-999_999], [-999_999, 99_999]])
def test_a_wild_target_does_not_hide_a_worse_candidate(metric, wild):
    signal, noise, harm = np.random.default_rng(0).normal(size=(3, 1000))
    y = signal + noise
    y[7 : 7 + len(wild)] = wild
    worse, twin = (
        first("quality_drop", evidence_of(y, {"old": signal, "new": new}, task="regression"), primary=metric)
        for new in (signal + harm, signal + harm / 100)
    )
    assert (worse.verdict, twin.verdict) == ("INCONCLUSIVE", "PASS")
    assert worse.details["outliers"] == ["row7", "row8"][: len(wild)]


def test_a_relative_drop_is_the_ratio_of_the_two_reported_errors():
    large = np.arange(400) % 2 == 1
    old = np.random.default_rng(0).normal(size=400) * np.where(large, 100, 1)
    answers = {"old": old, "new": old * np.where(large, 1.1, 0.5)}
    splits = {f"site{n}": (np.arange(0), np.arange(n, 400, 40)) for n in range(40)}
    evidence = evidence_of(np.zeros(400), answers, task="regression", splits=splits)
    before, after = (each.value for each in estimate_metrics(evidence) if each.metric == "rmse")
    finding = first("quality_drop", evidence)
    assert (finding.verdict, finding.value) == ("FAIL", pytest.approx(after / before - 1))


def test_one_fold_without_an_error_leaves_the_drop_defined():
    old = (np.arange(60) % 3 > 0) * 1.0
    answers = {"old": old, "new": old + 1}
    evidence = evidence_of(np.zeros(60), answers, task="regression", splits=partitions(60, 60))
    assert first("quality_drop", evidence, primary="mae").value == pytest.approx(1.5)


def test_with_a_rare_class_a_slice_cannot_be_given_up():
    rng = np.random.default_rng(0)
    logit, site = 3 * rng.normal(size=100_000) - 8.5, np.arange(100_000) % 4
    y = (rng.random(len(logit)) < expit(logit)).astype(int)
    answers = {"old": expit(logit), "new": np.where(site == 0, y.mean(), expit(logit))}
    finding = first("worst_slice", evidence_of(y, answers, examples={"site": site}), slices=["site"])
    assert finding.verdict != "PASS"
    assert finding.limit < 0.03


def test_a_declared_column_without_values_is_not_a_slice_that_passed():
    evidence = against(TWIN, examples={"site": np.full(len(TWIN), np.nan)})
    finding = first("worst_slice", evidence, slices=["site"])
    assert (finding.verdict, finding.is_open) == ("NOT_CHECKED", True)


def test_rows_that_no_declared_slice_holds_are_named():
    evidence = against(TWIN, examples={"site": np.where(np.arange(len(TWIN)) < 12, "isle", "main")})
    assert "were not judged: 12 by site" in first("worst_slice", evidence, slices=["site"]).message


def test_identical_answers_are_pointed_out():
    assert (
        "identical here, but may differ on up to 1.83% of new rows"
        in first("quality_drop", against(GOOD, 200)).message
    )


def test_the_rows_asked_for_would_hold_enough_of_the_rarer_class():
    y = (np.arange(1000) < 4).astype(int)
    answers = {"old": np.full(1000, 0.004), "new": np.full(1000, 0.0042)}
    assert first("quality_drop", evidence_of(y, answers)).details["more_rows"] >= 2700


def test_the_metrics_of_a_split_by_time_count_periods():
    evidence = against(TWIN, 900, split_by="time")
    evidence.rows["time"] = np.datetime64("2024-01-01") + np.arange(900)
    assert {each.units for each in estimate_metrics(evidence)} == {30}


def test_a_backend_that_skips_rows_is_not_shortlisted():
    skipping = np.where(np.arange(len(TWIN)) % 2, TWIN, np.nan)
    evidence = costed(
        {"old": 1, "new": 0.5, "skips": 0.5}, answers={"old": GOOD, "new": TWIN, "skips": skipping}
    )
    assert first("shortlist", evidence).subject == ("new",)


@pytest.mark.parametrize("labels", [("yes", "no"), (1, 0)])
@pytest.mark.parametrize("seed", range(3))
def test_noise_cannot_replace_a_model_of_the_other_class(labels, seed):
    old = OLD.assign(y=np.array(labels)[OLD["y"]])
    new = old.assign(prediction=noisy(np.zeros(len(old)), 0.1, seed))
    with pytest.raises(InputError, match="Say whose probability"):
        compare(old, new)


def test_the_positive_class_is_doubted_also_beside_named_columns():
    old = OLD.assign(y=np.array(["yes", "no"])[OLD["y"]])
    with pytest.raises(InputError, match="Say whose probability"):
        compare(old, old.drop(columns="prediction").assign(p_yes=0.5, p_no=0.5))


def three_classes(noise):
    logit, rng = np.random.default_rng(0).normal(size=(300, 3)), np.random.default_rng(1)
    y = (logit + rng.gumbel(size=logit.shape)).argmax(axis=1)
    shares = softmax(logit + noise * rng.normal(size=logit.shape), axis=1)
    return pd.DataFrame(shares, columns=["p_0", "p_1", "p_2"]).assign(
        id=range(300), y=y, prediction=shares.argmax(axis=1)
    )


def test_probabilities_are_preferred_to_the_predicted_label():
    old, new = three_classes(0), three_classes(1)
    assert quality(old, new) == quality(old.drop(columns="prediction"), new.drop(columns="prediction"))


def test_classes_are_not_silently_read_as_quantities():
    old, new = (three_classes(noise)[["id", "y", "prediction"]] for noise in (0, 1))
    assert quality(old, new).subject == ("balanced_accuracy",)
    assert quality(old, new, task="regression").subject == ("rmse",)
    with pytest.raises(InputError, match=r"only -1, 0, 1.*looks like probabilities"):
        compare(*(table.assign(y=table["y"].mask(table["id"] == 3, -1)) for table in (OLD, NEW)))


def test_training_rows_are_refused():
    with pytest.raises(InputError, match='"Train" looks like training rows'):
        compare(OLD.assign(split="Train"), NEW.assign(split="Train"))


def test_naming_the_default_metric_keeps_a_saved_runs_limit(tmp_path):
    run = compare(OLD, NEW, thresholds={"max_quality_drop": -0.05}, out=tmp_path).cases[0].run_dir
    finding = quality("incumbent", "candidate", run=run, thresholds={"primary": "log_loss"})
    assert (finding.verdict, finding.limit) == ("FAIL", -0.05)


@pytest.mark.parametrize("metric", ["brier", "accuracy", "ece"])
def test_a_constant_does_not_pass_on_a_metric_that_cannot_tell(metric):
    y, logit = binary(30_000, shift=-7)
    evidence = evidence_of(y, {"old": expit(logit), "new": np.full(len(y), y.mean())})
    finding = first("quality_drop", evidence, primary=metric)
    assert finding.verdict == "INCONCLUSIVE"
    assert "one answer to all rows" in finding.message
    assert first("quality_drop", evidence, primary=metric, max_quality_drop=0.01).verdict == "PASS"


def test_calibration_in_one_bin_allows_for_the_other_sign():
    rng, passed = np.random.default_rng(0), 0
    old, new = np.full(2000, 0.062), np.full(2000, 0.036)
    for _ in range(200):
        y = (rng.random(2000) < 0.04).astype(int)
        passed += gap_interval(METRICS["ece"], paired(y, old, new)).high <= 0.004 - 0.022
    assert passed <= 8


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_errors_that_overflow_are_given_as_the_reason():
    answers = {"old": np.ones(50), "new": np.full(50, 1e200)}
    finding = first("quality_drop", evidence_of(np.zeros(50), answers, task="regression"))
    assert (finding.verdict, "too large" in finding.message) == ("INCONCLUSIVE", True)


def test_a_column_of_folds_under_another_name_is_pointed_out(tmp_path):
    result = compare(OLD.assign(fold=OLD["id"] % 5), NEW, out=tmp_path)
    assert "is only sliced by" in result.cases[0].dossier.read_text()
