"""What experts know: variables, the constraints between them, and the rules that a model must obey."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from validation_assets.capabilities.rules.domain.formula import Value, code_of, is_text, parse_formula
from validation_assets.capabilities.rules.domain.moves import (
    CONCLUSIONS,
    DIRECTIONS,
    Move,
    MoveText,
    parse_move,
)
from validation_assets.records.errors import listed, unknown_name
from validation_assets.records.hashing import fingerprint
from validation_assets.records.model import Label, Model


def _parses(text: str) -> str:
    parse_formula(text)
    return text


Formula = Annotated[str, AfterValidator(_parses)]
Bound = Annotated[float, Field(gt=-1e200, lt=1e200)]
Fraction = Annotated[float, Field(ge=0, le=1)]


class Described(Model):
    description: str = ""

    @model_validator(mode="before")
    @classmethod
    def _empty_means_absent(cls, settings: Any) -> Any:
        if not isinstance(settings, dict):
            return settings
        return {key: value for key, value in settings.items() if value is not None}


class Variable(Described):
    type: Annotated[Literal["INT", "FLOAT", "CAT"], BeforeValidator(lambda word: str(word).upper())]
    range: tuple[Bound, Bound] | None = None
    values: tuple[Value, ...] = ()
    formula: Formula | None = None
    """Recomputes it from other columns, at the start and at every point tried."""
    variation_limits: tuple[Fraction, Fraction] = (1e-9, 1)
    """The smallest and the largest move, as fractions of the range's width."""
    insignificant_variation: Fraction = 0
    """A move that counts as none, as a fraction of the width. On the target it is the tolerance."""

    @model_validator(mode="after")
    def _is_bounded(self) -> Self:
        if self.range and self.values:
            raise ValueError('takes a "range" or "values", not both.')
        if self.type == "CAT" and not self.values:
            raise ValueError('is a CAT, so it needs "values".')
        if not (self.range or self.values or self.formula):
            raise ValueError('needs a "range", such as [0, 100], or "values".')
        if self.type != "CAT" and (words := [value for value in self.values if is_text(value)]):
            raise ValueError(f'has the value "{words[0]}", so its type must be CAT.')
        for key, pair in (("range", self.range), ("variation_limits", self.variation_limits)):
            if pair and pair[0] > pair[1]:
                raise ValueError(f'"{key}" runs from {pair[0]:g} down to {pair[1]:g}. Put the smaller first.')
        return self

    @property
    def codes(self) -> list[float]:
        return sorted(set(map(code_of, self.values)))

    @property
    def bounds(self) -> tuple[float, float]:
        return self.range or ((self.codes[0], self.codes[-1]) if self.values else (-1e200, 1e200))

    @property
    def width(self) -> float:
        """0 for a category, and for a derived variable without a range."""
        return self.bounds[1] - self.bounds[0] if self.type != "CAT" and (self.range or self.values) else 0

    def code_named(self, literal: str) -> float:
        """The value that an operator's argument means. Raises `ValueError` if the variable cannot take it."""
        try:
            code = code_of(literal) if code_of(literal) in self.codes else float(literal)
        except ValueError:
            code = code_of(literal)
        if self.values and code not in self.codes:
            raise ValueError(unknown_name(literal, "one of its values", map(str, self.values)))
        if not self.bounds[0] <= code <= self.bounds[1] or (self.type == "INT" and code % 1):
            raise ValueError(
                f'"{literal}" is not {"a whole" if self.type == "INT" else "a"} number in its range.'
            )
        return code


class Constraint(Described):
    formula: Formula
    """True of every input that can occur."""


class Rule(Described):
    premises: dict[str, MoveText] = Field(min_length=1)
    """How each variable moves. Premises do not select rows."""
    conclusion: dict[str, MoveText] = Field(min_length=1, max_length=1)
    """What the target must then do."""
    label: Label | None = None
    """The class whose probability the conclusion is about. By default the positive class."""

    @property
    def moves(self) -> dict[str, Move]:
        return {name: parse_move(text) for name, text in self.premises.items()}

    @property
    def demand(self) -> str:
        return parse_move(*self.conclusion.values()).op

    @property
    def statement(self) -> str:
        premises = " and ".join(f"{name} {move}" for name, move in self.moves.items())
        label = f" ({self.label})" if self.label else ""
        return f"If {premises}, {next(iter(self.conclusion))}{label} {Move(self.demand)}."


class Domain(Described):
    variables: dict[str, Variable] = Field(min_length=1)
    constraints: dict[str, Constraint] = Field(default_factory=dict)
    rules: dict[str, Rule] = Field(min_length=1)

    @property
    def target(self) -> str:
        return next(iter(next(iter(self.rules.values())).conclusion))

    @property
    def inputs(self) -> dict[str, Variable]:
        """By name, so that the order in the file decides nothing."""
        return {name: self.variables[name] for name in sorted(self.variables) if name != self.target}

    @property
    def derived(self) -> dict[str, str]:
        """Formulas by variable, each after those that it reads."""
        formulas = {name: each.formula for name, each in self.inputs.items() if each.formula}
        order = TopologicalSorter(
            {name: sorted(parse_formula(text).names) for name, text in formulas.items()}
        )
        return {name: formulas[name] for name in order.static_order() if name in formulas}

    @property
    def columns(self) -> list[str]:
        """Every input that it declares or that a formula reads."""
        formulas = [*self.derived.values(), *(each.formula for each in self.constraints.values())]
        return sorted(set(self.inputs).union(*(parse_formula(text).names for text in formulas)))

    def free_in(self, rule: Rule) -> list[str]:
        """The variables that a search for this rule moves, if only insignificantly."""
        return [
            name
            for name, variable in self.inputs.items()
            if not variable.formula
            if rule.moves.get(name, Move("cst")).op != "cst"
            or variable.insignificant_variation * variable.width
        ]

    def following(self, moved: list[str]) -> list[str]:
        """The derived variables that change with those `moved`, in the order of their computation."""
        reached = list(moved)
        for name, text in self.derived.items():
            if not parse_formula(text).names.isdisjoint(reached):
                reached.append(name)
        return reached[len(moved) :]

    def signature(self, name: str) -> str:
        """Changes with the rule's meaning: its premises, conclusion, variables and constraints."""
        rule, free = self.rules[name], self.free_in(self.rules[name])
        involved = {*free, *self.following(free), self.target}
        variables = {each: self.variables[each].model_dump(exclude={"description"}) for each in involved}
        constraints = sorted(each.formula for each in self.constraints.values())
        return fingerprint(name, rule.moves, rule.demand, rule.label, variables, constraints)[:16]

    def problems(self) -> Iterator[tuple[tuple[str, ...], str]]:
        """What is wrong between its parts, each with its place in the file."""
        try:
            _ = self.derived
        except CycleError as error:
            yield ("variables", error.args[1][0]), f"is derived from itself: {' -> '.join(error.args[1])}."
            return
        for name, constraint in self.constraints.items():
            if not parse_formula(constraint.formula).names:
                yield ("constraints", name), "reads no variable. Quotes make text; a name takes `backticks`."
        for name, rule in self.rules.items():
            ((target, _),) = rule.conclusion.items()
            at = ("rules", name, "conclusion")
            if target not in self.variables:
                yield at, unknown_name(target, "a variable", self.variables) + " The target is one too."
            elif target != self.target:
                yield at, f'is about "{target}", and the first rule about "{self.target}". Choose one target.'
            if rule.demand not in CONCLUSIONS:
                yield at, f"{rule.demand} cannot be a conclusion. Choose from: {listed(CONCLUSIONS)}."
            faults = [(each, self._premise_fault(rule, each)) for each in rule.premises]
            yield from ((("rules", name, "premises", each), fault) for each, fault in faults if fault)
            if not any(fault for _, fault in faults) and not self.free_in(rule):
                yield ("rules", name), "moves nothing: no variable has an insignificant_variation either."

    def _premise_fault(self, rule: Rule, name: str) -> str | None:
        if name not in self.inputs:
            return unknown_name(name, "an input variable", self.inputs)
        variable, move = self.variables[name], rule.moves[name]
        if variable.type == "CAT" and move.op in DIRECTIONS:
            return f"is a CAT, which has no order. Use var, eq, noeq, in or noin, not {move.op}."
        if variable.formula and move.op != "cst" and name not in self.following(self.free_in(rule)):
            sources = listed(sorted(parse_formula(variable.formula).names))
            return f"is derived, and none of its inputs moves. Add a premise on {sources}."
        if variable.formula and move.op != "cst" and not (variable.range or variable.values):
            return 'needs a "range" to be moved.'
        try:
            named = {variable.code_named(literal) for literal in move.values}
        except ValueError as error:
            return str(error)
        return "leaves no value." if move.op in ("noeq", "noin") and named == set(variable.codes) else None
