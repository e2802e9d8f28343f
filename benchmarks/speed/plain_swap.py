"""python plain_swap.py OLD NEW: a swap's metrics and slices, with point estimates and nothing else."""

import sys

import pandas as pd
from sklearn import metrics


def main(*paths):
    old, new = (pd.read_parquet(path) if path.endswith(".parquet") else pd.read_csv(path) for path in paths)
    both = old.merge(new[["id", "prediction"]], on="id", suffixes=("_old", "_new"), validate="1:1")
    for side in ("prediction_old", "prediction_new"):
        for score in (metrics.log_loss, metrics.roc_auc_score, metrics.average_precision_score):
            print(side, score(both["y"], both[side]))
        for score in (metrics.accuracy_score, metrics.f1_score):
            print(side, score(both["y"], both[side] > 0.5))
        for column in ("region", "plan"):
            for value, part in both.groupby(column):
                print(side, value, metrics.log_loss(part["y"], part[side]))


if __name__ == "__main__":
    main(*sys.argv[1:])
