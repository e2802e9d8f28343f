"""The blind sheet that people fill in a spreadsheet, and reading it back."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from validation_assets.api.documents.calibration import Place, Round, grader_name
from validation_assets.capabilities.documents.grading.material import Material
from validation_assets.capabilities.documents.rubric import RubricItem
from validation_assets.records.errors import InputError
from validation_assets.tables.read import ReadOptions, read_source
from validation_assets.tables.spreadsheet import write_csv

_NEEDED = ("score", "item", "output_key", "judge_key")
_OPTIONAL = ("grader", "note")
_SHOWN = ("scale", "statement", "instructions", "output", "tool_calls", "reference", "documents", "case")
_CELL_CHARACTERS = 32_000
"""A spreadsheet spills a longer cell into the rows below it."""


def write_sheet(round_: Round, path: Path, size: int | None = None) -> tuple[int, int]:
    """Gives the numbers of outputs and of rows."""
    if path.suffix.lower() != ".csv":
        raise InputError(f"The sheet is a CSV file. Name it {path.with_suffix('.csv').name}.")
    if path.exists():
        raise InputError(f"{path} exists, and may hold someone's grades. Choose another name.")
    sample = round_.sample(size)
    rows = [
        _row(each, item) | {"judge_key": round_.judge} for each in sample for item in round_.items_of(each)
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    write_csv(pd.DataFrame(rows), path)
    return len(sample), len(rows)


def _row(material: Material, item: RubricItem) -> dict[str, str]:
    gold = material.reference(item)
    expected = () if gold.expected is None else (f"expected: {gold.expected}",)
    calls = (json.dumps(step.model_dump(mode="json"), ensure_ascii=False) for step in material.trace or ())
    row = {
        "grader": "",
        "score": "",
        "note": "",
        "scale": item.scale,
        "item": item.id,
        "statement": item.statement,
        "instructions": item.grading_instructions,
        "output": material.output,
        "tool_calls": "\n".join(calls),
        "reference": "; ".join((*gold.evidence, *gold.required_tools, *expected)),
        "documents": material.documents,
        "case": material.case,
        "output_key": material.key,
    }
    cut = " [Cut here. The workbench's grading page shows all of it.]"
    return {
        key: text[:_CELL_CHARACTERS].replace("\0", "\ufffd") + cut * (len(text) > _CELL_CHARACTERS)
        for key, text in row.items()
    }


@dataclass
class Filled:
    scores: dict[str, dict[Place, float]] = field(default_factory=lambda: defaultdict(dict))
    """By grader."""
    notes: dict[str, dict[Place, str]] = field(default_factory=lambda: defaultdict(dict))
    reading_notes: list[str] = field(default_factory=list)
    blank: int = 0
    unsigned: str = ""
    """The hash of a sheet that does not itself say who filled it."""


def read_sheets(round_: Round, paths: Sequence[Path], grader: str | None, options: ReadOptions) -> Filled:
    """Raises `InputError` with every faulty row, so that an import is all or nothing."""
    filled, problems = Filled(), []
    for path in paths:
        reading = read_source(path, options, (*_NEEDED, *_OPTIONAL, *_SHOWN))
        table = reading.table.rename(columns=str.casefold)
        filled.reading_notes += reading.notes
        if absent := [name for name in _NEEDED if name not in table]:
            raise InputError(f'{path.name} is not a grading sheet: it has no column "{absent[0]}".')
        rows = table.reindex(columns=[*_NEEDED, *_OPTIONAL]).astype("string").fillna("")
        if not (rows["score"] != "").any():
            raise InputError(f'{path.name} has no grades: its column "score" is empty.')
        # People write their name once.
        names = {grader_name(name) for name in (*rows["grader"], grader or "")} - {""}
        if grader and len(names) > 1:
            raise InputError(f'{path.name} names another grader than "{grader}". Leave out --grader.')
        if not names:
            raise InputError(f'{path.name} names no grader. Fill the column "grader", or pass --grader NAME.')
        if grader and not (rows["grader"] != "").any():
            filled.unsigned = reading.sources[str(path)]
        for number, row in enumerate(rows.to_dict("records"), 2):
            name = next(iter(names)) if len(names) == 1 else grader_name(row["grader"])
            if fault := _take(round_, filled, name, row):
                problems.append(f"{path.name}, row {number}: {fault}")
    if problems:
        more = [f"... and {len(problems) - 20:,} more rows."] * (len(problems) > 20)
        raise InputError(*problems[:20], *more, "Nothing was imported.")
    return filled


def _take(round_: Round, filled: Filled, grader: str, row: dict[str, str]) -> str:
    if not row["score"]:
        filled.blank += 1
        return ""
    if row["judge_key"] != round_.judge:
        return (
            "it was made for another rubric, prompt or judge model. Calibration starts over with a new sheet."
        )
    if not grader:
        return "it has a score and no grader."
    try:
        score = float(row["score"].replace(",", "."))  # no score reaches a thousand, so a comma is decimal
    except ValueError:
        return f'the score "{row["score"][:40]}" is not a number.'
    place = row["output_key"], row["item"]
    if fault := round_.fault(place, score):
        return fault
    if filled.scores[grader].setdefault(place, score) != score:
        return f"{grader} gave this item another score in an earlier row."
    filled.notes[grader][place] = row["note"]
    return ""
