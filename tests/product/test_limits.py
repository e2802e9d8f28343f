"""Input beyond each limit is refused by a process whose memory and CPU time are capped."""

import json
import resource
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from tests.operations.support import environment
from validation_assets.records import limits

pytestmark = pytest.mark.e2e

LINT_EACH = """
import json, pathlib
from validation_assets import InputError
from validation_assets.case.pack import load_cases
from validation_assets.pipeline.prepare import preflight

refusals = {}
for path in pathlib.Path().glob("*.yaml"):
    try:
        preflight(*load_cases([path]).or_raise())
    except InputError as error:
        refusals[path.stem] = str(error)
print(json.dumps(refusals))
"""

ABOVE = {
    "file": limits.FILE_BYTES,
    "rows": limits.ROWS,
    "columns": limits.COLUMNS,
    "classes": limits.CLASSES,
    "cells": limits.CELLS,
    "yaml_bytes": limits.YAML_BYTES,
    "nesting": limits.YAML_DEPTH,
    "aliases": limits.YAML_NODES,
    "formula": limits.FORMULA_CHARACTERS,
    "budget": limits.SEARCH_BUDGET,
}


def oversized_cases(folder):
    with (folder / "huge.csv").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    pq.write_table(pa.table({"y": np.zeros(limits.ROWS + 1, np.int8)}), folder / "long.parquet")
    pd.DataFrame(np.eye(3, limits.COLUMNS + 1)).add_prefix("c").to_csv(folder / "wide.csv", index=False)
    pd.DataFrame({"x": 1.5, "y": [f"k{row % 500}" for row in range(5000)]}).to_csv(
        folder / "many.csv", index=False
    )
    variables = {"bmi": {"type": "FLOAT", "range": [15, 45]}, "target": {"type": "FLOAT", "range": [0, 400]}}
    domain = {
        "variables": variables,
        "rules": {"r": {"premises": {"bmi": "inc"}, "conclusion": {"target": "nodec"}}},
    }
    diabetes = {"data": {"example": "diabetes"}}
    cases = {
        "file": {"data": {"file": "huge.csv", "target": "y"}},
        "rows": {"data": {"file": "long.parquet", "target": "y"}},
        "columns": {"data": {"file": "wide.csv", "target": "c0"}},
        "classes": {"data": {"file": "many.csv", "target": "y"}},
        "cells": diabetes | {"split": {"cv": "100x100"}, "seeds": list(range(20_000))},
        "formula": diabetes
        | {"rules": {"domain": domain | {"constraints": {"c": {"formula": "bmi+" * 9999 + "1>0"}}}}},
        "budget": diabetes | {"rules": {"domain": domain, "pop_size": 10**6, "max_iters": 10**6}},
    }
    return {name: yaml.safe_dump(case) for name, case in cases.items()} | {
        "yaml_bytes": "#" * (limits.YAML_BYTES + 1),
        "nesting": "a: " + "[" * 100_000,
        "aliases": "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30)),
    }


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    for name, text in oversized_cases(folder).items():
        (folder / f"{name}.yaml").write_text(text)

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2 * 1024**3,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (40, 40))

    command = [sys.executable, "-c", LINT_EACH]
    return json.loads(subprocess.check_output(command, cwd=folder, env=environment(), preexec_fn=cap))


@pytest.mark.parametrize("name", ABOVE)
def test_the_refusal_states_the_limit(refusals, name):
    assert f"above the limit of {ABOVE[name]:,}" in refusals[name]
