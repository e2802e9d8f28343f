"""`assay audit`, with all its default checks, against a script that only does the same twelve fits."""

import sys
import tempfile
from pathlib import Path

from benchmarks.measure import ASSAY, measure, table
from validation_assets.backends.common import trees

ROWS, COLUMNS = 300_000, 30

PLAIN_SCRIPT = f"""
import sys, lightgbm, pandas
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import RepeatedStratifiedKFold

table = pandas.read_csv(sys.argv[1])
y = table.pop("y").to_numpy()
x = table.to_numpy()
leaf = {trees.rows_per_leaf(ROWS * 2 // 3)}
for train, test in RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0).split(x, y):
    for model in (
        HistGradientBoostingClassifier(max_iter={trees.TREES}, learning_rate={trees.LEARNING_RATE},
            max_leaf_nodes={trees.LEAVES}, min_samples_leaf=leaf, l2_regularization={trees.L2},
            early_stopping=False),
        lightgbm.LGBMClassifier(n_estimators={trees.TREES}, learning_rate={trees.LEARNING_RATE},
            num_leaves={trees.LEAVES}, min_child_samples=leaf, reg_lambda={trees.L2}, n_jobs=-1, verbose=-1),
    ):
        model.fit(x[train], y[train]).predict_proba(x[test])
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        table(ROWS, COLUMNS).to_csv(path, index=False)
        plain = measure([sys.executable, "-c", PLAIN_SCRIPT, path]).seconds
        arguments = ["--target", "y", "--backends", "histgb,lightgbm", "--out", Path(folder, "store")]
        audit = measure([*ASSAY, "audit", path, *arguments]).seconds
    print(f"plain script {plain:.1f} s, assay audit {audit:.1f} s: {audit / plain:.2f} times")


if __name__ == "__main__":
    main()
