"""An estimator that a test steers through files in the folder that `STEER` names."""

import os
import time
from pathlib import Path

from sklearn.linear_model import LogisticRegression


class Steered(LogisticRegression):
    def fit(self, *data):
        folder = Path(os.environ["STEER"])
        (folder / "fitting").touch()
        while (folder / "wait").exists():
            time.sleep(0.1)
        if (folder / "raise").exists():
            raise ValueError("the feature store said no")
        return super().fit(*data)
