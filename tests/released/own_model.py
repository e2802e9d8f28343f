"""A user's function. `models/saved-function.pkl` names it, so it stays here under this name."""

import numpy as np


def chance(table):
    return 1 / (1 + np.exp(-table["a"] + 0.5 * table["b"] - (table["colour"] == "red")))
