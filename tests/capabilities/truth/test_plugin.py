"""The manual's example of a new shape, as an outside package publishes it."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

MANUAL = Path(__file__).parents[3] / "docs" / "generators.md"
CHECKS = ["planted_feature_in_top_k_importance", "score_near_best"]


@pytest.mark.e2e
def test_a_generator_comes_through_its_entry_point(tmp_path):
    (info := tmp_path / "site" / "shapes-1.0.dist-info").mkdir(parents=True)
    (source,) = re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    (info.parent / "shapes.py").write_text(source)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: shapes\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[validation_assets.data.generators]\nline = shapes:Line\n")
    case = {"data": {"generate": {"shape": "line", "rows": 900}}, "backends": ["linear"], "checks": CHECKS}
    (tmp_path / "case.yaml").write_text(json.dumps(case))
    ended = subprocess.run(
        [sys.executable, "-m", "validation_assets", "run", "case.yaml", "--json"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.pathsep.join([str(info.parent), *sys.path])},
        capture_output=True,
    )
    (result,) = json.loads(ended.stdout)["cases"]
    assert (ended.returncode, result["rows"]) == (0, 900)
    assert set(CHECKS) <= {each["check"] for each in result["findings"] if each["verdict"] == "PASS"}
