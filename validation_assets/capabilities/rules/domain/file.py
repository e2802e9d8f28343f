"""Reads a domain file, in VerifIA's format, and holds it against a table."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from validation_assets.capabilities.rules.domain.formula import Term, Value, code_of, is_text, parse_formula
from validation_assets.capabilities.rules.domain.schema import Domain
from validation_assets.config.yaml_file import read_yaml
from validation_assets.records.dataset import Dataset
from validation_assets.records.errors import InputError, listed, unknown_name
from validation_assets.records.grouping import spelled

Problem = tuple[tuple[str, ...], str]


def read_domain(path: Path) -> Domain:
    file = read_yaml(path)
    domain = file.parse(Domain)
    if problems := [f"{file.where(at)}: {text}" for at, text in domain.problems()]:
        raise InputError(*problems)
    return domain


def misfits(domain: Domain, dataset: Dataset) -> Iterator[Problem]:
    """Where the domain and the table disagree, each with its place in the domain."""
    facts, table = dataset.facts, dataset.examples
    if facts.task == "generation":
        yield (), "Domain rules need a table, and this case has documents."
        return
    if domain.target != facts.target:
        yield ("rules",), f'conclude about "{domain.target}", but the target is "{facts.target}".'
        return
    target = domain.variables[domain.target]
    if not facts.classes and target.insignificant_variation and not target.width:
        yield ("variables", domain.target), 'is predicted as a number, so its tolerance needs a "range".'
    # Numbers may be codes for the labels, but other words belong to another target.
    words = {str(value).casefold() for value in target.values if is_text(value)}
    if words and facts.classes and words.isdisjoint(map(str.casefold, facts.classes)):
        mismatch = f"has the values {listed(target.values)}, but the classes are {listed(facts.classes)}."
        yield ("variables", domain.target), mismatch
    for name, variable in domain.inputs.items():
        if name in table:
            if fault := _type_fault(table[name], variable.type, variable.values):
                yield ("variables", name), fault
        elif not variable.formula:
            yield ("variables", name), unknown_name(name, "a column of the table", table.columns)
    formulas = {("variables", name, "formula"): text for name, text in domain.derived.items()}
    formulas |= {("constraints", name, "formula"): each.formula for name, each in domain.constraints.items()}
    for at, text in formulas.items():
        yield from (
            (at, fault) for fault in dict.fromkeys(_formula_faults(parse_formula(text), domain, table))
        )
    for name, rule in domain.rules.items():
        free = domain.free_in(rule)
        moved = [each for each in free if each in rule.premises] or free
        if set(moved) <= set(table) and not {*moved, *domain.following(moved)} & set(facts.features):
            why = facts.left_out.get(moved[0], "left out")
            yield ("rules", name), f"moves only {listed(moved)}, which no model sees ({why})."
        if rule.label is not None and code_of(rule.label) not in map(code_of, facts.classes):
            fault = unknown_name(rule.label, f"a class of {facts.target}", facts.classes)
            yield ("rules", name, "label"), fault if facts.classes else "would do nothing in a regression."
        elif rule.label is None and facts.task == "multiclass" and rule.demand != "cst":
            yield ("rules", name), f'needs "label", the class that it is about: {listed(facts.classes, 12)}.'


def _type_fault(column: pd.Series, declared: str, values: tuple[Value, ...]) -> str | None:
    if column.dtype.kind in "mM":
        return "holds dates, which a rule cannot move. Leave it out, or turn it into a number."
    if column.dtype.kind in "biuf":
        words = [value for value in values if is_text(value)]
        return f'has the value "{words[0]}", but its column holds numbers.' if words else None
    if declared != "CAT":
        return f"is {declared}, but its column holds categories ({listed(column.dropna().unique(), 3)})."
    return None


def _formula_faults(formula: Term, domain: Domain, table: pd.DataFrame) -> Iterator[str]:
    known = [name for name in dict.fromkeys([*domain.inputs, *table.columns]) if name != domain.target]
    if strangers := sorted(formula.names - set(known)):
        yield from (unknown_name(name, "an input variable or column", known) for name in strangers)
        return

    def words(term: Term) -> list[str]:
        """The text that a term may come to; none if it is a number."""
        if term.op == "if":
            return [*words(term.args[1]), *words(term.args[2])]
        values: list[Value] = [term.value] if term.op == "constant" else []
        if term.op == "name" and (name := str(term.value)) in domain.variables:
            values = list(domain.variables[name].values)
        elif term.op == "name" and table[name].dtype.kind not in "biufmM":
            values = [spelled(level) for level in table[name].dropna().unique()]
        return [str(value) for value in values if is_text(value)]

    for term in formula.walk():
        if term.op == "name" and term.value in table and table[term.value].dtype.kind in "mM":
            yield f'"{term.value}" holds dates, which a formula cannot read.'
        elif term.op in ("==", "!="):
            for one, other in (term.args, term.args[::-1]):
                # A misspelt level would make the comparison always false, without a word.
                if one.op == "constant" and words(one) and str(one.value) not in (levels := words(other)):
                    fault = unknown_name(one.value, "a value of what it is compared with", levels)
                    yield fault if levels else f'compares a number with the text "{one.value}".'
        elif any(words(arg) for arg in term.args[: 1 if term.op == "if" else None]):
            yield f'applies "{term.op}" to text, which can only be compared with ==, != and in.'
