import numpy as np
import pandas as pd
import pytest

from validation_assets import compare

RANDOM = np.random.default_rng(0)
RISK = RANDOM.uniform(0.05, 0.95, 3000)
Y = (RANDOM.random(3000) < RISK).astype(int)
VALUE = RANDOM.normal(100, 20, 3000)
ESTIMATE = VALUE + RANDOM.normal(0, 5, 3000)


def table(prediction, y=Y):
    return pd.DataFrame({"id": range(len(y)), "y": y, "prediction": prediction})


def about_the_incumbent(result):
    return next(f for f in result.findings if (f.check, f.backend) == ("plausible_answers", "incumbent"))


@pytest.mark.parametrize(
    ("y", "nonsense", "sound", "question"),
    [
        (Y, 1 - RISK, RISK, 'Is its probability that of "0"'),
        (Y, RISK[::-1], RISK, "misaligned"),
        (Y, Y, RISK, "equal the target"),
        (Y, 0.01 + 0.98 * Y, RISK, "equal the target"),
        (VALUE, VALUE, ESTIMATE, "equal the target"),
        (VALUE, -ESTIMATE, ESTIMATE, "sign"),
        (VALUE, np.log(ESTIMATE), ESTIMATE, "log scale"),
        (VALUE, ESTIMATE[::-1], ESTIMATE, "misaligned"),
    ],
)
def test_nonsense_holds_a_swap_back(y, nonsense, sound, question):
    result = compare(table(nonsense, y), table(sound, y))
    assert about_the_incumbent(result).is_open and question in about_the_incumbent(result).message
    assert compare(table(sound, y), table(nonsense, y), positive=1 if y is Y else None).verdict != "PASS"


def test_classes_in_another_order():
    y = np.arange(900) % 3
    shares = pd.DataFrame(RANDOM.dirichlet([1, 1, 1], 900) * 0.7 + 0.3 * np.eye(3)[y])
    sound, swapped = (
        shares.set_axis(names, axis=1).assign(id=range(900), y=y)
        for names in (["p_0", "p_1", "p_2"], ["p_0", "p_2", "p_1"])
    )
    assert "classes in another order" in about_the_incumbent(compare(swapped, sound)).message


@pytest.mark.parametrize("answers", [RISK, RISK**0.1, np.full(3000, 0.5), (RISK > 0.5) * 1])
def test_a_poor_or_miscalibrated_model_is_no_nonsense(answers):
    assert about_the_incumbent(compare(table(answers), table(RISK))).verdict == "PASS"


def test_without_both_classes_it_does_not_apply():
    finding = about_the_incumbent(compare(table(RISK, Y * 0), table(RISK, Y * 0), positive=1))
    assert (finding.verdict, finding.required) == ("NOT_CHECKED", False)


def test_no_skill_passes_only_on_a_limit_that_the_user_sets():
    old, new = table(np.full(3000, 0.5)), table(0.5 + (np.arange(3000) % 2) / 1e3)
    held = compare(old, new)
    assert held.verdict == "INCONCLUSIVE" and "better than a constant" in repr(held)
    assert compare(old, new, thresholds={"max_quality_drop": 0.01}).verdict == "PASS"
