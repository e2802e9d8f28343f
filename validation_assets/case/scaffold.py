"""A new pack, and the JSON Schema that editors complete it from."""

import json
import os
from pathlib import Path

from validation_assets.capabilities.rules.domain.draft import draft_domain
from validation_assets.case.case import Case
from validation_assets.case.translate import build_case
from validation_assets.records.errors import InputError

SCHEMA_FILE = "case.schema.json"
DOMAIN_FILE = "domain.yaml"

_PACK = """\
description: Say here what these cases protect.
defaults:  # every case in this folder starts from these
  backends: [dummy, linear, histgb, lightgbm]
"""

_CASE = """\
# yaml-language-server: $schema={schema}
description: Say here what the model is for.
data:
{data}
  # group: patient_id  # rows that belong together stay on one side of a split
  # time: visit_date   # test only on rows later than those trained on
  # drop: [notes]
split:
  cv: 3x2  # three folds, two repeats; or holdout
# swap: {{incumbent: linear, candidate: lightgbm}}
# rules: domain.yaml  # once it holds your own rules
"""


def case_schema() -> str:
    schema = Case.model_json_schema()
    # A file takes its name from its path, and any other key from its pack's defaults.
    schema.pop("required", None)
    return json.dumps(schema, indent=1)


def write_pack(folder: Path, table: Path | None, target: str | None) -> list[Path]:
    if (table is None) != (target is None):
        raise InputError("--data and --target go together.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already holds something. Name a new or empty folder.")
    data = {"example": "diabetes"}
    source = {"file": table, "target": target} if table else data
    dataset = build_case({"name": "new", "data": source}).data.load()
    if table and target:
        data = {"file": os.path.relpath(table.resolve(), folder.resolve()), "target": target}
    lines = "\n".join(f"  {key}: {json.dumps(value, ensure_ascii=False)}" for key, value in data.items())
    files = {
        "pack.yaml": _PACK,
        "first.yaml": _CASE.format(schema=SCHEMA_FILE, data=lines),
        DOMAIN_FILE: draft_domain(dataset),
        SCHEMA_FILE: case_schema(),
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot create {folder}: {error.strerror}.") from None
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return [folder / name for name in files]
