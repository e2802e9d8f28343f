"""Scores corrected by human grades. Every grade here is test data, computed from the outputs."""

import numpy as np
import pytest

from benchmarks.corrected_scores import Setting, estimates, simulate, study
from tests.capabilities.documents.in_process import found, result_of
from tests.capabilities.documents.packs import write_pack
from validation_assets.api.documents.calibration import Round
from validation_assets.capabilities.documents.checks import correction, scores
from validation_assets.capabilities.documents.checks.human_sample import draw_of, graded_size
from validation_assets.cli.main import main
from validation_assets.records.dataset import Facts
from validation_assets.records.evidence import Evidence
from validation_assets.store.run import Run
from validation_assets.store.store import Store

CASES = 60
_RUN = [0]


def careful(prompt, case_id):
    return prompt if int(case_id[1:]) % 10 else ""


def bluffs(prompt, case_id):
    """The stand-in judge finds the gold wording, although the output denies it."""
    return careful(prompt, case_id) + (
        " None of this is true." if int(case_id[1:]) % 3 == 0 else " So it is."
    )


def bluffs_anew(prompt, case_id):
    return f"{bluffs(prompt, case_id)} {_RUN[0]}"


def turns(prompt, case_id):
    """It changes behind its name."""
    return f"{prompt} {_RUN[0]}" + " None of this is true." * (_RUN[0] < 0)


def bluffs_if_reversed(prompt, case_id):
    return prompt + " None of this is true." * (prompt.index("Fact plan") < prompt.index("Fact history"))


def run(folder, *names, store=None, axes=None, limits=None, **pack):
    suts = [{"id": name, "binding": {"callable": f"{__name__}:{name}"}} for name in names]
    limits = {"mean_score_min": 0.75, "critical_omission_rate_max": 0.25} | (limits or {})
    store = store or Store(folder / "store")
    result = result_of(
        write_pack(folder, cases=CASES, axes=axes or {}, suts=suts, thresholds=limits, **pack), store
    )
    return result, Round.open(result.run_dir, store)


def graded(round_, outputs):
    grades = {
        (each.key, item.id): float("Fact" in each.output and "None of this" not in each.output)
        for each in outputs
        for item in round_.items_of(each)
    }
    for name in ("test-a", "test-b"):
        round_.record(name, grades)
    return round_.conclude()


def test_a_lenient_judge_no_longer_passes_a_model_that_people_fail(tmp_path):
    before, round_ = run(tmp_path, "bluffs")
    after = graded(round_, round_.sample(CASES))
    for check, judge, people in (("mean_score", 0.9, 0.6), ("critical_omission_rate", 0.1, 0.4)):
        assert (found(before, check).verdict, found(after, check).verdict) == ("PASS", "FAIL")
        finding = found(after, check)
        assert (finding.value, finding.details["judge"]["value"]) == pytest.approx((people, judge))
        assert finding.method == "prediction_powered" and f"judge alone gives {judge:.2f}" in finding.message
        assert next(each.value for each in after.metrics if each.metric == check) == finding.value


def test_a_judge_that_favours_the_candidate_does_not_decide_the_swap(tmp_path):
    swap = {"incumbent": "careful", "candidate": "bluffs", "max_quality_drop": 0.1, "max_item_drop": 0.1}
    before, round_ = run(tmp_path, "careful", "bluffs", battery={"swap": swap})
    after = graded(round_, round_.sample(2 * CASES))
    for check, subject in (("quality_drop", None), ("item_drop", "plan")):
        old, new = (found(each, check, subject=subject) for each in (before, after))
        assert (old.verdict, new.verdict, new.limit) == ("PASS", "FAIL", 0.1)
        assert (new.value, new.details["judge"]["value"]) == pytest.approx((0.3, 0))


def test_a_required_score_is_corrected_too(tmp_path):
    _, round_ = run(tmp_path, "careful", "bluffs")
    run_dir = graded(round_, round_.sample(2 * CASES)).run_dir
    with pytest.raises(SystemExit):
        roles = ["--incumbent", "careful", "--candidate", "bluffs", "--require", "mean_score>=0.75"]
        main(["swap", "--run", str(run_dir), *roles, "--out", str(tmp_path / "swapped")])
    (path,) = Store(tmp_path / "swapped").runs()
    limit, drop = (found(Run.open_verified(path).result, check) for check in ("metric_limit", "quality_drop"))
    assert (limit.value, drop.value) == pytest.approx((0.6, 0.3)) and limit.verdict == drop.verdict == "FAIL"


def test_an_open_verdict_says_how_many_grades_settle_it(tmp_path):
    _, round_ = run(tmp_path, "careful")
    finding = found(graded(round_, round_.sample(10)), "mean_score")
    size = finding.details["sheet_size"]
    assert finding.verdict == "INCONCLUSIVE" and finding.details["more_grades"] == 3 * (size - 10)
    assert f"--size {size}" in finding.message
    assert found(graded(round_, round_.sample(size)), "mean_score").verdict == "PASS"


def test_grades_picked_by_hand_clear_nothing(tmp_path):
    _, round_ = run(tmp_path, "bluffs")
    flattering = [each for each in round_.sample(CASES) if "None of this" not in each.output]
    assert found(graded(round_, flattering), "mean_score").verdict == "INCONCLUSIVE"


@pytest.mark.parametrize(("model", "said"), [("bluffs_anew", "an earlier run"), ("careful", "judge's own")])
def test_a_correction_carries_over_only_to_the_same_model(tmp_path, model, said):
    _, first = run(tmp_path / "first", "bluffs_anew")
    graded(first, first.sample(CASES))
    _RUN[0] += 1
    _, later = run(tmp_path / "later", model, store=first.store)
    finding = found(later.conclude(), "mean_score")
    assert finding.verdict != "PASS" and said in finding.message
    assert finding.value == pytest.approx(0.6 if model == "bluffs_anew" else 0.9, abs=0.01)


def test_a_small_new_sample_outweighs_a_large_old_one(tmp_path):
    _RUN[0] = 0
    _, first = run(tmp_path / "first", "turns")
    assert found(graded(first, first.sample(CASES)), "mean_score").verdict == "PASS"
    _RUN[0] = -1
    _, second = run(tmp_path / "second", "turns", store=first.store)
    assert found(graded(second, second.sample(20)), "mean_score").verdict == "FAIL"
    _RUN[0] = -2
    _, third = run(tmp_path / "third", "turns", store=first.store)
    assert found(third.conclude(), "mean_score").verdict == "FAIL"


@pytest.mark.parametrize(("candidate", "verdict"), [("bluffs_if_reversed", "FAIL"), ("turns", "PASS")])
def test_people_decide_slices_and_invariance(tmp_path, candidate, verdict):
    _RUN[0] = 0
    swap = {"incumbent": "careful", "candidate": candidate, "slices": ["order"], "max_slice_drop": 0.3}
    axes, limits = {"order": [{"order": "original"}, {"order": "reversed"}]}, {"order_tolerance": 0.2}
    before, round_ = run(tmp_path, "careful", candidate, axes=axes, limits=limits, battery={"swap": swap})
    after = graded(round_, round_.sample(4 * CASES))

    def verdicts(result):
        declared = (each for each in result.findings if each.check == "worst_slice" and each.required)
        return {next(declared).verdict, found(result, "order_invariance", candidate).verdict}

    assert (verdicts(before), verdicts(after)) == ({"PASS"}, {verdict})


def test_a_gain_that_only_the_judge_sees_does_not_pass(tmp_path):
    _RUN[0] = -1
    swap = {"incumbent": "careful", "candidate": "turns", "baseline": "careful"}
    before, round_ = run(tmp_path, "careful", "turns", battery={"swap": swap})
    gain = found(graded(round_, round_.sample(2 * CASES)), "baseline_gain")
    assert found(before, "baseline_gain").value == pytest.approx(0.1)
    assert (gain.verdict, gain.value) == ("FAIL", pytest.approx(-0.9))


@pytest.mark.parametrize(("turned", "passes"), [(-1, False), (0, True)])
def test_a_document_that_only_the_judge_finds_used_does_not_pass(tmp_path, turned, passes):
    _RUN[0] = turned
    before, round_ = run(tmp_path, "turns", axes={"ablation": [{"drop": []}, {"drop": ["drugs"]}]})
    outputs = round_.sample(CASES)
    grades = {
        (each.key, item.id): float(f"Fact {item.id}" in each.output and "None of this" not in each.output)
        for each in outputs
        for item in round_.items_of(each)
    }
    round_.record("test-a", grades)
    assert found(before, "information_value").verdict == "PASS"
    assert (found(round_.conclude(), "information_value").verdict == "PASS") is passes


def as_evidence(grades, size):
    examples = grades.drop_duplicates("row")[["case"]].reset_index(drop=True)
    judged = grades.drop(columns="case").assign(
        seed=0, max_score=1.0, status="graded", judge="j", served_by=""
    )
    examples = examples.assign(variant="", sample=0, withheld="[]")
    tables = {"grades": judged.drop(columns="human"), "examples": examples, "outputs": judged}
    evidence = Evidence(Facts(target="score", task="generation"), tables)
    sheet = judged[judged["output"].isin(draw_of(evidence).sample(size))]
    sheet = sheet.assign(judge_score=sheet["score"], score=sheet["human"], grader="a", dry_run=False)
    tables["human_grades"] = sheet.join(examples["case"], on="row")
    return evidence


@pytest.mark.parametrize(
    ("name", "figure"),
    [
        ("mean", correction.MEAN_SCORE),
        ("omissions", correction.OMISSION_RATE),
        ("drop", correction.SHARE_OF_MARKS),
    ],
)
def test_the_benchmark_measures_what_the_checks_compute(name, figure):
    grades = simulate(np.random.default_rng(0), setting := Setting(name, 40, 30, 0.1))
    (direct, judge, _), evidence = estimates(grades, setting), as_evidence(grades, setting.graded)
    items = {backend: scores.item_scores(evidence, backend) for backend in grades["backend"].unique()}
    checked = correction.Correction.of(evidence, figure, judge, items).estimate
    assert (direct.low, direct.high) == pytest.approx((checked.low, checked.high))


def test_chances_follow_the_draw():
    evidence = as_evidence(simulate(np.random.default_rng(0), Setting("mean", 30, 30, 0)), 30)
    chances = draw_of(evidence).every_chance(30)
    by_case = chances.groupby(evidence.tables["grades"].groupby("output")["row"].first() // 2)
    assert graded_size(evidence) == 30 and by_case.sum().to_numpy() == pytest.approx(1)
    assert set(by_case.size()) == {1, 2}


def test_a_lenient_judge_passes_at_the_limit_and_the_correction_does_not():
    rates = study(Setting("mean", 100, 50, 0.1), trials=40)
    assert rates["judge passes"] > 0.9 and rates["false PASS"] <= 0.05
