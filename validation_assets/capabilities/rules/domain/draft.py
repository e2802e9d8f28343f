"""A first domain file, with the variables of a table as that table shows them."""

import json
from typing import Any

import numpy as np
import pandas as pd

from validation_assets.records.dataset import Dataset

_MOST_VALUES = 100

_DOMAIN = """\
# The ranges and values are those of the table. Widen or narrow them to what can really occur.
# A variable may also have variation_limits: [0.05, 0.5] and insignificant_variation: 0.01, as fractions
# of its range. On the target, insignificant_variation is the tolerance.
variables:
{variables}

constraints:
  # plausible:
  #   formula: years_employed <= age - 14

rules:
  # This one only shows the form. Replace it with what you know to be true.
  example:
    premises: {{{premise}}}
    conclusion: {{{conclusion}}}
"""


def draft_domain(dataset: Dataset) -> str:
    facts, lines, movable = dataset.facts, [], []
    for name in (*facts.features, facts.target):
        if variable := _variable(dataset.examples[name]):
            lines.append(f"  {_flow(name)}: {{{', '.join(f'{k}: {_flow(v)}' for k, v in variable.items())}}}")
            movable += [(name, "inc" if "range" in variable else "var")] * (name != facts.target)
        else:
            lines.append(f"  # {_flow(name)} is left out: it holds dates, nothing, or too many categories.")
    name, move = min(movable, key=lambda pair: pair[1], default=("a_variable", "inc"))
    demand = "nodec" if move == "inc" and facts.task != "multiclass" else "cst"
    return _DOMAIN.format(
        variables="\n".join(lines),
        premise=f"{_flow(name)}: {move}",
        conclusion=f"{_flow(facts.target)}: {demand}",
    )


def _variable(column: pd.Series) -> dict[str, Any] | None:
    if column.dtype == "category":
        levels = list(column.cat.categories)
        return {"type": "CAT", "values": levels} if 0 < len(levels) <= _MOST_VALUES else None
    if column.dtype.kind != "f" or not len(values := column.dropna().to_numpy()):
        return None
    if (values == np.rint(values)).all():
        return {"type": "INT", "range": [int(values.min()), int(values.max())]}
    return {"type": "FLOAT", "range": [float(values.min()), float(values.max())]}


def _flow(value: Any) -> str:
    """JSON is YAML, and says the same to every reader of it. A plain word needs no quotes."""
    is_word = (
        isinstance(value, str) and value.isidentifier() and value.casefold() not in ("true", "false", "null")
    )
    return value if is_word else json.dumps(value, ensure_ascii=False)
