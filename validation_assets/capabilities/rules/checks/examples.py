"""Counterexamples for a reader: in a sentence, before and after, and on the model's response curve."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from validation_assets.capabilities.rules.checks.tally import Searched
from validation_assets.records.errors import listed
from validation_assets.records.exhibit import Export, Plot, Series, Table

_SHOWN = 3


def changes(example: pd.Series) -> dict[str, tuple[Any, Any]]:
    """Each variable that differs, with its value before and after."""
    after = {
        name.removeprefix("after."): value
        for name, value in example.dropna().items()
        if name.startswith("after.")
    }
    pairs = {name: (example.dropna().get(f"before.{name}", "blank"), after[name]) for name in sorted(after)}
    return {name: (old, new) for name, (old, new) in pairs.items() if old != new}


def leading(examples: pd.DataFrame) -> list[pd.Series]:
    """The smallest change from each of the starting rows that stray furthest."""
    keys = examples.sort_values("deviation", ascending=False, kind="stable")["key"].drop_duplicates()[:_SHOWN]
    return [examples[examples["key"] == key].sort_values("kind", kind="stable").iloc[0] for key in keys]


def in_words(example: pd.Series, target: str) -> str:
    moves = listed((f"{name} from {_apart(old, new)}" for name, (old, new) in changes(example).items()), 4)
    answer = _apart(example["answer_before"], example["answer_after"])
    return f"In row {example['id']}, moving {moves} takes {_answer(example, target)} from {answer}."


def before_and_after(searched: Searched, rules: Sequence[str]) -> Iterator[Table]:
    target, rows = searched.evidence.facts.target, []
    for rule in rules:
        for example in leading(searched.table("counterexamples", rule=rule)):
            lines = changes(example) | {
                _answer(example, target): (example["answer_before"], example["answer_after"])
            }
            heads = [(rule, example["id"]), *[("", "")] * (len(lines) - 1)]
            rows += [(*head, name, *pair) for head, (name, pair) in zip(heads, lines.items(), strict=True)]
    if rows:
        yield Table(
            title=f"Counterexamples: {searched.backend}",
            caption="The rows that stray furthest from each rule, shrunk to a small change.",
            section="examples",
            columns=("Rule", "Row", "Variable", "Before", "After"),
            rows=tuple(rows),
        )


def response_curve(searched: Searched, rule: str) -> Iterator[Plot | Table]:
    if not len(curve := searched.table("curves", rule=rule)):
        return
    examples = searched.table("counterexamples", rule=rule)
    worst, name = examples.loc[examples["deviation"].idxmax()], curve["variable"].iloc[0]
    answer = _answer(worst, searched.evidence.facts.target)
    others = [other for other in changes(worst) if other != name]
    held = " Other inputs are as in the counterexample; derived ones follow." if others else ""
    common: dict[str, Any] = {
        "title": f"Response curve: {rule}, {searched.backend}",
        "caption": f"The worst counterexample, from row {worst['id']}.{held}",
        "section": "examples",
    }
    if curve["x"].isna().all():
        yield Table(
            columns=(name, answer), rows=tuple(zip(curve["level"], curve["answer"], strict=True)), **common
        )
        return
    marks = [
        Series(name=label, x=(worst[f"{when}.{name}"],), y=(worst[f"answer_{when}"],), style="points")
        for label, when in (("starting row", "before"), ("counterexample", "after"))
    ]
    line = Series(name=searched.backend, x=tuple(curve["x"]), y=tuple(curve["answer"]))
    yield Plot(x_label=name, y_label=answer, series=(line, *marks), **common)


def export(table: pd.DataFrame) -> Export:
    first = ["backend", "rule", "id", "kind", "source", "label", "answer_before", "answer_after", "deviation"]
    rows = table[[*first, *table.filter(regex=r"^after\."), *table.filter(regex=r"^before\.")]]
    return Export(
        "counterexamples", rows, "Every counterexample: the starting row, and what it was changed to."
    )


def _answer(example: pd.Series, target: str) -> str:
    return f"P({target} = {example['label']})" if example["label"] else target


def _apart(old: Any, new: Any) -> str:
    """Both values, with as few digits as tell them apart."""
    if isinstance(old, str) or isinstance(new, str):
        return f"{old} to {new}"
    digits = max(4, len(f"{max(abs(old), abs(new)):.0f}"))
    digits = next((n for n in range(digits, 17) if f"{old:.{n}g}" != f"{new:.{n}g}"), digits)
    return f"{old:,.{digits}g} to {new:,.{digits}g}"
