"""A pack's case bank: its cases, their recorded tool replies and their recorded outputs."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from validation_assets.capabilities.documents.bank import as_text
from validation_assets.capabilities.documents.pack import schema
from validation_assets.capabilities.documents.pack.files import PackFiles
from validation_assets.config.yaml_file import YamlFile, shown_path
from validation_assets.records.errors import InputError, listed, unknown_name


def read_cases(
    files: PackFiles, elements: Sequence[schema.DeclaredElement], items: Sequence[str]
) -> dict[str, schema.CaseFile]:
    """By id, with every faulty file reported at once."""
    cases, problems = dict[str, schema.CaseFile](), list[str]()
    mocks = {file.path.stem: file for file in files.json_files("mocks")}
    for file in files.json_files("casebank/cases"):
        try:
            case = files.parse(file, schema.CaseFile)
            if case.case_id in cases:
                raise InputError(f'{shown_path(file.path)}: another case is also "{case.case_id}".')
            if not any(element.name in case.elements for element in elements):
                raise InputError(f"{shown_path(file.path)}: it has none of the schema's elements.")
            if recorded := mocks.pop(case.case_id, None):
                tools = files.parse(YamlFile(recorded.path, {"tools": recorded.data}), schema.Mocks).tools
                case = case.model_copy(update={"mocks": tools})
            cases[case.case_id] = case
        except InputError as error:
            problems += error.problems
    if problems or not cases:
        raise InputError(*problems or [f"{shown_path(files.folder)}/casebank/cases holds no case (*.json)."])
    files.warnings += [f"mocks/{name}.json belongs to no case." for name in mocks]
    files.warnings += _oddities(list(cases.values()), elements, items)
    return cases


def _oddities(
    cases: Sequence[schema.CaseFile], elements: Sequence[schema.DeclaredElement], items: Sequence[str]
) -> list[str]:
    names = [element.name for element in elements]
    shown = {name for case in cases for each in (case.elements, *case.translations.values()) for name in each}
    answered = {item for case in cases for item in case.ground_truth}
    oddities = [
        f"{unknown_name(name, 'in the schema', names)} No model sees it." for name in sorted(shown - {*names})
    ]
    oddities += [
        f"ground_truth: {unknown_name(item, 'in the rubric', items)}" for item in sorted(answered - {*items})
    ]
    for element in elements:
        if element.required and (lacking := [c.case_id for c in cases if element.name not in c.elements]):
            oddities.append(f'The required element "{element.name}" is missing from {listed(lacking)}.')
    return oddities


def recorded_outputs(files: PackFiles, cases: Sequence[schema.CaseFile], key: str) -> dict[str, str]:
    """A case without the reference has no entry, and so counts against coverage."""
    outputs = {}
    for case in (case for case in cases if key in case.references):
        record = _held_or_named(files, case.references[key], case.case_id)
        found = [record.get(name) for name in ("raw_output", "output")] if isinstance(record, dict) else []
        if not (found := [each for each in found if each is not None]):
            raise InputError(f'{case.case_id}: the reference "{key}" has no "raw_output" and no "output".')
        outputs[case.case_id] = as_text(found[0])
    return outputs


def _held_or_named(files: PackFiles, reference: Any, case: str) -> Any:
    if not isinstance(reference, str):
        return reference
    with suppress(ValueError):
        return json.loads(reference)
    for folder in ("", "casebank", "casebank/cases"):
        with suppress(OSError):  # a text too long to be a path
            if (path := files.folder / folder / reference).is_file():
                return files.json(path).data
    raise InputError(f'{case}: the reference "{reference[:80]}" is neither JSON nor a file of the pack.')
