"""Small tables, and the command line in this process."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from validation_assets.cli.main import main


def small_table(rows=240, seed=0):
    """A sound binary table with an AUC near 0.8."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"a": rng.normal(size=rows), "b": rng.normal(size=rows)}).round(4)
    table["colour"] = rng.choice(["red", "green", "blue"], rows)
    table["label"] = np.where(table["a"] - 0.5 * table["b"] + rng.normal(size=rows) > 0, "yes", "no")
    return table


@dataclass
class Ended:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def assay(capsys, *arguments):
    capsys.readouterr()
    with pytest.raises(SystemExit) as ended:
        main([str(argument) for argument in arguments])
    return Ended(ended.value.code, *capsys.readouterr())


def findings(case, check):
    return [finding for finding in case.findings if finding.check == check]
