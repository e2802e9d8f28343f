"""python plain_fits.py TABLE TARGET TREES BACKEND...: an audit's fits, with point estimates only."""

import json
import sys

import lightgbm
import pandas as pd
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def main(path, target, settings, *backends):
    trees, rate, leaves, l2 = json.loads(settings)
    table = pd.read_parquet(path) if path.endswith(".parquet") else pd.read_csv(path, na_values=" ")
    y = pd.factorize(table.pop(target), sort=True)[0]
    x = pd.get_dummies(table.drop(columns="customerID", errors="ignore")).fillna(0).to_numpy(float)
    models = {
        "dummy": DummyClassifier(),
        "linear": make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
        "histgb": HistGradientBoostingClassifier(
            max_iter=trees,
            learning_rate=rate,
            max_leaf_nodes=leaves,
            l2_regularization=l2,
            early_stopping=False,
        ),
        "lightgbm": lightgbm.LGBMClassifier(
            n_estimators=trees, learning_rate=rate, num_leaves=leaves, reg_lambda=l2, n_jobs=-1, verbose=-1
        ),
    }
    for train, test in RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0).split(x, y):
        for name in backends:
            print(name, log_loss(y[test], models[name].fit(x[train], y[train]).predict_proba(x[test])))


if __name__ == "__main__":
    main(*sys.argv[1:])
