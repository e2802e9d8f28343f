import numpy as np
import pytest

from tests.capabilities.documents.in_process import found, result_of
from tests.capabilities.documents.packs import ABLATION, FAKE, NOTES, planted, write_case, write_pack
from tests.stats.builders import evidence_of
from validation_assets.checks.base import CHECKS

ORDERS = [{"order": "original"}, {"order": "reversed"}]
FORMATS = [{"style": "structured"}, {"style": "tabular"}]
SLIP, UNINDENTED = "critical_omision_rate_max", "critical_omission_rate_max"
LIMITS = {
    "mean_score_min": 0.7,
    "critical_omission_rate_max": 0.3,
    "order_tolerance": 0.3,
    "format_tolerance": 0.3,
}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    suts = [planted(name) for name in ("sound", "ignores_drugs", "reads_the_first_two", "cannot_read_tables")]
    axes = {"ablation": ABLATION, "order": ORDERS, "format": FORMATS}
    swap = {"swap": {"incumbent": "sound", "candidate": "ignores_drugs"}}
    return result_of(
        write_pack(tmp_path_factory.mktemp("pack"), suts=suts, axes=axes, thresholds=LIMITS, battery=swap)
    )


@pytest.mark.parametrize(
    ("check", "subject", "faulty"),
    [
        ("information_value", "drugs", "ignores_drugs"),
        ("order_invariance", None, "reads_the_first_two"),
        ("format_invariance", None, "cannot_read_tables"),
        ("critical_omission_rate", None, "ignores_drugs"),
        ("mean_score", None, "cannot_read_tables"),
    ],
)
def test_a_planted_fault_is_found_and_the_sound_model_passes(result, check, subject, faulty):
    verdicts = [found(result, check, name, subject).verdict for name in (faulty, "sound")]
    assert verdicts == ["FAIL", "PASS"]


def test_the_figures_are_the_formats(result):
    metrics = {each.metric: each for each in result.metrics if each.backend == "ignores_drugs"}
    assert [each.metric for each in result.metrics].count("mean_score") == 4
    assert (metrics["mean_score"].value, metrics["mean_score"].units) == (pytest.approx(2 / 3), 12)
    assert metrics["critical_omission_rate"].value == 1
    assert "(0.00 to 0.26), and may be 0.3" in found(result, "critical_omission_rate", "sound").message
    values = [found(result, "information_value", "ignores_drugs", name) for name in NOTES]
    assert [each.value for each in values] == pytest.approx([1 / 3, 0, 1 / 3])
    assert [each.required for each in values] == [False, True, False]


def test_a_swap_names_the_item_that_got_worse(result):
    drops = [found(result, "item_drop", subject=name) for name in NOTES]
    assert [(each.value, each.is_open) for each in drops] == [(0, False), (1, True), (0, False)]
    assert found(result, "quality_drop").value == pytest.approx(1 / 3)


def test_an_uncalibrated_judge_keeps_a_flawless_case_from_passing(tmp_path):
    result = result_of(write_pack(tmp_path))
    (only,) = (each for each in result.findings if each.is_open)
    assert (only.check, only.verdict, only.details["status"]) == (
        "judge_agreement",
        "NOT_CHECKED",
        "not_collected",
    )
    assert result.verdict == "INCONCLUSIVE" and found(result, "order_invariance").verdict == "NOT_APPLICABLE"


@pytest.mark.parametrize(
    ("pack", "check", "subject"),
    [
        ({"thresholds": {}}, "mean_score", None),
        ({"thresholds": {"mean_score_min": 0.1, SLIP: 0}}, "mean_score", SLIP),
        ({"acceptance": {"thresholds": {"mean_score_min": 0.1}, UNINDENTED: 0}}, "mean_score", UNINDENTED),
        ({"thresholds": LIMITS}, "order_invariance", None),
        ({"axes": {}}, "information_value", None),
        ({"axes": {"ablation": ABLATION[1:]}}, "mean_score", None),
    ],
)
def test_what_was_asked_and_not_measured_stays_open(tmp_path, pack, check, subject):
    finding = found(result_of(write_pack(tmp_path, cases=2, **pack)), check, subject=subject)
    assert finding.verdict == "NOT_CHECKED" and finding.is_open


def test_repeats_take_chance_out_of_an_order_effect(tmp_path):
    write_pack(
        tmp_path, suts=[planted("forgets_at_random")], axes={"order": ORDERS}, battery={"n_samples": 12}
    )
    assert found(result_of(tmp_path), "order_invariance").value < 0.15  # single samples would differ by 0.5


def test_a_poor_format_is_not_credited_to_the_document(tmp_path):
    only = ["ablation:none|format:structured", "ablation:drugs|format:tabular"]
    axes = {"ablation": ABLATION, "format": FORMATS}
    write_pack(tmp_path, suts=[planted("cannot_read_tables")], axes=axes, battery={"perturbations": only})
    finding = found(result_of(tmp_path), "information_value")
    assert (finding.value, finding.verdict) == (1, "INCONCLUSIVE")


def test_a_recording_says_nothing_about_distortions(tmp_path):
    sut = {"id": "r", "kind": "external_api", "binding": {"params": {"protocol": "recorded"}}}
    write_pack(tmp_path, cases=3, suts=[sut], axes={"ablation": ABLATION, "order": ORDERS})
    for number in range(2):
        write_case(tmp_path, number, references={"output": {"output": f"fact plan-0{number}"}})
    result = result_of(tmp_path)
    assert found(result, "information_value", subject="drugs").verdict == "NOT_CHECKED"
    assert found(result, "order_invariance").verdict == "NOT_CHECKED"
    assert found(result, "output_coverage").details["error"] == 8


def test_failures_may_be_tolerated_and_are_still_counted(tmp_path):
    write_pack(tmp_path, suts=[planted("breaks_on_one_case")], thresholds={"unscored_rate_max": 0.1})
    result = result_of(tmp_path)
    coverage = found(result, "output_coverage")
    assert (coverage.verdict, coverage.details["error"]) == ("PASS", 4) and "NoneType" in coverage.message


def test_the_score_is_the_plain_mean_of_the_items_that_apply(tmp_path):
    items = [
        {"id": "plan", "statement": "s", "type": "graded", "max_score": 3},
        {"id": "unlisted", "statement": "s"},
        {"id": "looked", "statement": "s", "target": "trace"},
    ]
    agent = FAKE | {"id": "agent", "kind": "agent"}
    result = result_of(write_pack(tmp_path, cases=2, suts=[FAKE, agent], rubric={"items": items}))
    assert [found(result, "mean_score", name).value for name in ("stand-in", "agent")] == [1.5, 1]


@pytest.mark.parametrize(
    "name", [name for name, each in CHECKS.classes.items() if each.family in ("rubric", "judge")]
)
def test_none_applies_to_a_table(name):
    evidence = evidence_of(np.array([0, 1, 0, 1]), {"a": np.full(4, 0.5)})
    assert [each.verdict for each in CHECKS.parse(name).evaluate(evidence)] == ["NOT_APPLICABLE"]


def test_a_threshold_of_another_tool_is_shown_and_blocks_nothing(tmp_path):
    write_pack(tmp_path, cases=2, thresholds={"mean_score_min": 0.1, "latency_max": 3})
    finding = found(result_of(tmp_path), "mean_score", subject="latency_max")
    assert finding.verdict == "NOT_CHECKED" and not finding.is_open


def test_tolerated_failures_may_not_gather_in_the_baseline(tmp_path):
    write_pack(tmp_path, suts=[planted("breaks_on_long_cases")], thresholds={"unscored_rate_max": 0.15})
    coverage = found(result_of(tmp_path), "output_coverage")
    assert (coverage.verdict, coverage.value, coverage.details["error"]) == ("INCONCLUSIVE", 0.5, 6)


@pytest.mark.parametrize(("sut", "as_expected"), [(FAKE, True), (planted("sound"), None)])
def test_only_a_stand_in_may_declare_its_judge_uncalibrated(tmp_path, sut, as_expected):
    expect = [{"check": "judge_agreement", "verdict": "unchecked"}]
    result = result_of(write_pack(tmp_path, suts=[sut], battery={"expect": expect}))
    assert (result.verdict, result.as_expected) == ("INCONCLUSIVE", as_expected)
