"""Formulas as users write them, parsed into a tree of whitelisted operations. Nothing here runs them."""

import ast
import re
import unicodedata
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from validation_assets.records import limits
from validation_assets.records.errors import unknown_name
from validation_assets.records.grouping import spelled
from validation_assets.records.hashing import fingerprint

Value = bool | int | float | str

_UNARY = ("abs", "sqrt", "exp", "log", "log2", "log10", "log1p", "sin", "cos", "tan", "floor", "ceil", "int")
FUNCTIONS = dict.fromkeys(_UNARY, (1, 1)) | {"round": (1, 2), "pow": (2, 2), "min": (2, 50), "max": (2, 50)}
"""The fewest and the most arguments of each."""

_OPERATORS: dict[type[ast.AST], str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"},
    **{ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="},
    **{ast.Pow: "pow", ast.And: "and", ast.Or: "or", ast.Not: "not", ast.USub: "neg"},
}
_QUOTED = re.compile(r"""("[^"]*"|'[^']*')|`([^`]+)`|#.*""")
_DEPTH, _OPERATIONS = 100, 5_000


@dataclass(frozen=True, eq=False)
class Term:
    op: str
    """An operator or function; or `name` or `constant`, which have a `value` and no `args`."""
    args: tuple["Term", ...] = ()
    value: Value = 0

    @cached_property
    def size(self) -> int:
        return 1 + sum(arg.size for arg in self.args)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(str(term.value) for term in self.walk() if term.op == "name")

    def walk(self) -> Iterator["Term"]:
        yield self
        for arg in self.args:
            yield from arg.walk()


@lru_cache(maxsize=4096, typed=True)
def code_of(value: Value) -> float:
    """A number that stands for a value, so that formulas need only one type. 7, 7.0 and "7" are one value."""
    if not isinstance(value, str):
        return float(value)
    if value.casefold() in ("true", "false"):
        return float(value.casefold() == "true")
    if re.fullmatch(r"-?\d+(\.\d+)?", value) and spelled(float(value)) == value:
        return float(value)
    return (int(fingerprint(value)[:13], 16) + 1) * -(2.0**800)


def is_text(value: Value) -> bool:
    return code_of(value) <= -(2.0**800)


@lru_cache(maxsize=1024)
def parse_formula(text: str) -> Term:
    """Raises `ValueError` for anything outside the whitelist. An odd name goes in backticks."""
    limits.refuse_above(limits.FORMULA_CHARACTERS, len(text), "characters in a formula")
    # Python would normalise the "µ" in a name, and the column would no longer be found.
    names = {unicodedata.normalize("NFKC", word): word for word in re.findall(r"\w+", text)}

    def stand_in(found: re.Match[str]) -> str:
        if not found[2]:
            return found[1] or ""  # a comment must go before the lines are joined
        names[alias := f"_quoted_{found.start()}_"] = found[2]
        return f" {alias} "

    source = " ".join(_QUOTED.sub(stand_in, text).splitlines()).strip()
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise ValueError(
            f'"{text[:80]}" is not a formula: {getattr(error, "msg", "it is nested too deeply")}. '
            "Compare with ==, and put a name that has spaces or signs in `backticks`."
        ) from None
    term = _lowered(tree.body, names, 0)
    limits.refuse_above(_OPERATIONS, term.size, "operations in a formula")
    return term


def _lowered(node: ast.expr, names: dict[str, str], depth: int) -> Term:
    limits.refuse_above(_DEPTH, depth, "levels of nesting in a formula")

    def lower(*nodes: ast.expr) -> tuple[Term, ...]:
        return tuple(_lowered(inner, names, depth + 1) for inner in nodes)

    def compare(op: ast.cmpop, left: ast.expr, right: ast.expr) -> Term:
        if type(op) in _OPERATORS:
            return Term(_OPERATORS[type(op)], (once(left), once(right)))
        if isinstance(op, ast.In | ast.NotIn) and isinstance(right, ast.List | ast.Tuple | ast.Set):
            member = Term("or", tuple(Term("==", (once(left), item)) for item in lower(*right.elts)))
            if member.args:
                return member if isinstance(op, ast.In) else Term("not", (member,))
        raise ValueError(f'{_quoted(node)} is not allowed. Compare with ==, or write "in" before a list.')

    seen: dict[ast.expr, Term] = {}

    def once(operand: ast.expr) -> Term:
        if operand not in seen:
            (seen[operand],) = lower(operand)
        return seen[operand]

    match node:
        case ast.Constant(value=str() as text):
            return Term("constant", value=text)
        case ast.Constant(value=int() | float() as number) if abs(number) < 1e200:
            return Term("constant", value=number)
        case ast.Name(id="true" | "false" as word):
            return Term("constant", value=word == "true")
        case ast.Name(id=name):
            return Term("name", value=names.get(name, name))
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return once(operand)
        case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _OPERATORS:
            return Term(_OPERATORS[type(sign)], lower(operand))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return Term(_OPERATORS[type(op)], lower(left, right))
        case ast.BoolOp(op=joiner, values=values):
            return Term(_OPERATORS[type(joiner)], lower(*values))
        case ast.IfExp(test=test, body=body, orelse=otherwise):
            return Term("if", lower(test, body, otherwise))
        case ast.Compare(left=first, ops=ops, comparators=rest):
            links = [compare(op, *pair) for op, pair in zip(ops, pairwise([first, *rest]), strict=True)]
            return links[0] if len(links) == 1 else Term("and", tuple(links))
        case ast.Call(func=ast.Name(id=name), args=args, keywords=[]):
            if name not in FUNCTIONS:
                raise ValueError(unknown_name(name, "a function that a formula may use", FUNCTIONS))
            if not FUNCTIONS[name][0] <= len(args) <= FUNCTIONS[name][1]:
                raise ValueError(f"{name}() cannot take {len(args)} argument{'s' * (len(args) != 1)}.")
            return Term(name, lower(*args))
    raise ValueError(
        f"{_quoted(node)} is not allowed in a formula. Use names, numbers, quoted text, + - * / // % **, "
        f"comparisons, in, and, or, not, if-else, and the functions {', '.join(FUNCTIONS)}."
    )


def _quoted(node: ast.expr) -> str:
    return f'"{ast.unparse(node)[:80]}"' if sum(1 for _ in ast.walk(node)) < _DEPTH else "A part of it"
