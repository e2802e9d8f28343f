"""Bounds on a formula over boxes of inputs. They may be loose, but never exclude a value that can occur.

Rounding keeps order, so the basic operations need no margin. NaN bounds mean that anything can occur.
"""

from collections.abc import Mapping
from functools import reduce
from itertools import product
from typing import NamedTuple

import numpy as np

from validation_assets.capabilities.rules.domain.arithmetic import apply, evaluate
from validation_assets.capabilities.rules.domain.formula import Term
from validation_assets.records.dataset import Array

_EXTREME_AT_CORNERS = ("+", "-", "*", "neg", "sqrt", "floor", "ceil", "int")
_LIBRARY_FUNCTIONS = ("exp", "log", "log2", "log10", "log1p")
_LIBRARY_ERROR = 1e-14
_MAY_FILL_A_BLANK = ("<", "<=", ">", ">=", "==", "!=", "not", "and", "or", "if", "pow")


class Span(NamedTuple):
    low: Array
    high: Array

    @property
    def is_point(self) -> Array:
        return np.asarray(self.low == self.high)

    @property
    def is_false(self) -> Array:
        return np.asarray((self.low == 0) & (self.high == 0))

    @property
    def is_true(self) -> Array:
        return np.asarray((self.low > 0) | (self.high < 0))

    def unless(self, unknown: Array) -> "Span":
        return Span(np.where(unknown, np.nan, self.low), np.where(unknown, np.nan, self.high))


def enclose(term: Term, spans: Mapping[str, Span]) -> Span:
    if term.op == "name":
        return spans[str(term.value)]
    if term.op == "constant":
        return Span(value := evaluate(term, {}), value)
    args = [enclose(arg, spans) for arg in term.args]
    with np.errstate(all="ignore"):
        span = _bounds(term.op, args)
    exact, is_point = (
        apply(term.op, *(arg.low for arg in args)),
        reduce(np.logical_and, (a.is_point for a in args)),
    )
    span = Span(np.where(is_point, exact, span.low), np.where(is_point, exact, span.high))
    return span.unless(~(np.isfinite(span.low) & np.isfinite(span.high)))


def stays_blank(term: Term, blank: Mapping[str, Array]) -> Array:
    """Where the formula is certain to be blank, given where each name is."""
    if term.op == "name":
        return blank[str(term.value)]
    if term.op == "pow" and term.args[1].op == "constant" and term.args[1].value:
        return stays_blank(term.args[0], blank)
    args = () if term.op in _MAY_FILL_A_BLANK else term.args
    return reduce(np.logical_or, (stays_blank(arg, blank) for arg in args), np.asarray(False))


def _bounds(op: str, args: list[Span]) -> Span:
    first, last = args[0], args[-1]
    if op in _EXTREME_AT_CORNERS:
        return _corners(op, args)
    if op in _LIBRARY_FUNCTIONS:
        return _widened(_corners(op, args))
    match op:
        case "min" | "max":
            return Span(apply(op, *(arg.low for arg in args)), apply(op, *(arg.high for arg in args)))
        case "/" | "//":
            return _corners(op, args).unless(~last.is_true)
        case "%":
            return Span(0 * first.low, last.high).unless(~(last.low > 0))
        case "round":
            return _corners(op, args).unless(~last.is_point & (len(args) > 1))
        case "abs":
            ends = _corners(op, args)
            return Span(np.where(first.is_true, ends.low, 0), ends.high)
        case "pow":
            return _power(first, last)
        case "sin" | "cos":
            return Span(0 * first.low - 1, 0 * first.high + 1)
        case "<" | "<=" | ">" | ">=":
            ends, unknown = _corners(op, args), np.isnan(first.low + last.low)
            return Span(np.where(unknown, 0.0, ends.low), np.where(unknown, 1.0, ends.high))
        case "==" | "!=":
            apart = (first.high < last.low) | (last.high < first.low)
            return _truth(apart & (op == "!="), apart & (op == "=="))
        case "not":
            return _truth(first.is_false, first.is_true)
        case "if":
            return _either(*args)
        case "and":
            return reduce(lambda a, b: _either(a, b, Span(np.zeros(()), np.zeros(()))), args)
        case "or":
            return reduce(lambda a, b: _either(a, _nonzero(a), b), args)
    return first.unless(np.asarray(True))


def _corners(op: str, args: list[Span]) -> Span:
    values = [apply(op, *corner) for corner in product(*args)]
    return Span(reduce(np.minimum, values), reduce(np.maximum, values))


def _widened(span: Span) -> Span:
    return Span(span.low - _LIBRARY_ERROR * np.abs(span.low), span.high + _LIBRARY_ERROR * np.abs(span.high))


def _power(base: Span, exponent: Span) -> Span:
    whole = exponent.is_point & (exponent.low % 1 == 0)
    through_zero = ~base.is_true & (exponent.low > 0) & (whole | (base.low == 0))
    ends = _widened(_corners("pow", [base, exponent]))
    span = Span(np.where(through_zero, np.minimum(ends.low, 0), ends.low), ends.high)
    return span.unless(~((base.low > 0) | (whole & base.is_true) | through_zero))


def _truth(certain: Array, impossible: Array) -> Span:
    return Span(np.where(certain, 1.0, 0.0), np.where(impossible, 0.0, 1.0))


def _nonzero(span: Span) -> Span:
    return Span(np.where(span.low == 0, np.nextafter(0, 1), span.low), span.high)


def _either(test: Span, body: Span, otherwise: Span) -> Span:
    def end(one: Array, other: Array, outer: Array) -> Array:
        return np.where(test.is_true, one, np.where(test.is_false, other, outer))

    return Span(
        end(body.low, otherwise.low, np.minimum(body.low, otherwise.low)),
        end(body.high, otherwise.high, np.maximum(body.high, otherwise.high)),
    )
