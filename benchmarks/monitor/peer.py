"""One stream through a peer, with its defaults. Run by the peer's own Python: peer.py TOOL FOLDER..."""

import json
import sys
import time
import warnings
from pathlib import Path

import pandas as pd

PERIOD_ROWS = 500


def nannyml(reference, log, features):
    import nannyml as nml

    started = time.process_time()
    reference, log = (rows.assign(decided=(rows["score"] > 0.5).astype(int)) for rows in (reference, log))
    shared = {"y_pred_proba": "score", "y_pred": "decided", "y_true": "y", "metrics": ["roc_auc"]}
    shared |= {"problem_type": "classification_binary", "chunk_size": PERIOD_ROWS}
    drift = nml.UnivariateDriftCalculator(column_names=features, chunk_size=PERIOD_ROWS).fit(reference)
    results = {
        "any column": drift.calculate(log),
        "estimated quality": nml.CBPE(**shared).fit(reference).estimate(log),
        "realized quality": nml.PerformanceCalculator(**shared).fit(reference).calculate(log),
    }
    tables = {name: result.filter(period="analysis").to_df() for name, result in results.items()}
    alarms = {
        name: bool(table[[key for key in table if key[-1] == "alert"]].eq(True).any(axis=None))
        for name, table in tables.items()
    }
    return alarms, time.process_time() - started


def evidently(reference, log, features):
    from evidently import Report
    from evidently.presets import DataDriftPreset

    started, shares = time.process_time(), []
    for _, period in log.groupby("at"):
        metrics = Report([DataDriftPreset()]).run(period[features], reference[features]).dict()["metrics"]
        shares.append(metrics[0]["value"]["share"])
    return {"any column": max(shares) > 0, "whole table": max(shares) >= 0.5}, time.process_time() - started


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for folder in map(Path, sys.argv[2:]):
        reference, log = (pd.read_parquet(folder / f"{name}.parquet") for name in ("reference", "log"))
        features = [name for name in reference if name not in ("y", "score")]
        alarms, seconds = {"nannyml": nannyml, "evidently": evidently}[sys.argv[1]](reference, log, features)
        print(json.dumps({"alarms": alarms, "seconds": seconds}))
