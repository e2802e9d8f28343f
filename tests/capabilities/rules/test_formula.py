import math
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from validation_assets.capabilities.rules.domain.arithmetic import evaluate
from validation_assets.capabilities.rules.domain.formula import code_of, parse_formula
from validation_assets.capabilities.rules.search.intervals import Span, enclose

LEAVES = st.sampled_from(["x", "y", "x", "y", "0.0", "1.0", "2.0", "3.0", "0.5", "(-1.5)"])
EXACT = [
    *(
        f"({{}} {op} {{}})"
        for op in ("+", "-", "*", "/", "//", "%", "<", "<=", ">", ">=", "==", "!=", "and", "or")
    ),
    *("(-{})", "(not {})", "abs({})", "sqrt({})", "floor({})", "ceil({})", "int({})", "round({})"),
    *("min({}, {})", "max({}, {}, {})", "({} if {} else {})", "({} < {} <= {})", "({} not in [{}, {}])"),
]
ROUNDED = [
    "({} ** {})",
    "({} ** 2)",
    "({} ** 3)",
    "exp({})",
    "log({})",
    "log1p({})",
    "sin({})",
    "tan({})",
    "round({}, 1)",
]
NUMBERS = st.integers(-12, 12).map(lambda quarters: quarters / 4)


def formulas(forms):
    def extend(inner):
        return st.builds(str.format, st.sampled_from(forms), inner, inner, inner)

    return st.recursive(LEAVES, extend, max_leaves=12)


@settings(max_examples=300)
@given(formulas(EXACT), NUMBERS, NUMBERS)
def test_a_formula_means_what_it_means_in_python(text, x, y):
    found = evaluate(parse_formula(text), {"x": np.array([x]), "y": np.array([y])})
    try:
        expected = eval(text, vars(math) | {"x": x, "y": y})
    except (ZeroDivisionError, ValueError):
        return
    assert found == pytest.approx(float(expected))


@settings(max_examples=300)
@given(formulas(EXACT + ROUNDED))
def test_bounds_hold_every_value_in_the_box(text):
    random, term = np.random.default_rng(0), parse_formula(text)
    ends = np.sort(random.integers(-8, 9, (2, 2, 60, 1)) / 2, axis=1)
    spans = {name: Span(*own) for name, own in zip("xy", ends, strict=True)}
    inside = {
        name: low + (high - low) * random.integers(0, 9, (60, 80)) / 8 for name, (low, high) in spans.items()
    }
    values, (low, high) = evaluate(term, inside), enclose(term, spans)
    assert (np.isnan(low) | ((low <= values) & (values <= high))).all()


@settings(max_examples=300)
@given(st.text("xy01 .,()[]{}'\"`*+-<=:_\\\n\0eifnor") | st.text())
def test_any_text_is_a_formula_or_a_plain_refusal(text):
    with suppress(ValueError):
        term = parse_formula(text)
        assert evaluate(term, dict.fromkeys(term.names, np.ones(2))).dtype == np.float64


@pytest.mark.parametrize(
    "text",
    [
        *("open('written', 'w')", "x.real", "x[0]", "np.log(x)", "(lambda: 1)()", "[x for x in y]", "f'{x}'"),
        *(
            "(x := 1)",
            "x = 1",
            "x & y",
            "x is None",
            "min(*x)",
            "round(x, ndigits=1)",
            "abs()",
            "x in y",
            "1j",
            "",
        ),
        *("-" * 1500 + "x", "(" * 900 + "x" + ")" * 900, "x+" * 1500 + "x", "x<(" * 40 + "x" + ")<x" * 40),
    ],
    ids=lambda text: text[:20],
)
def test_anything_outside_the_whitelist_is_refused(text):
    with pytest.raises(ValueError):
        parse_formula(text)


def test_a_huge_power_is_infinite_at_once():
    assert np.isinf(evaluate(parse_formula("9 ** 9 ** 9 ** 9"), {}))


def test_names_are_the_users_own():
    assert parse_formula("`km, total` > größe * µg and `class` == '`x`'").names == {
        "km, total",
        "größe",
        "µg",
        "class",
    }


def test_a_level_is_one_value_however_it_is_typed():
    assert code_of(7) == code_of("7") == code_of(7.0) != code_of("007")
    assert code_of(True) == code_of("True") == 1
    assert code_of("north") != code_of("North")
