"""deepchecks' leakage checks, with their default conditions, on each table in a folder.

Run by `benchmarks.leakage` in an environment of its own:

    pip install deepchecks "scikit-learn==1.5.*" "numpy<2" "setuptools<80" "pandas<2.2" "pyarrow<18" \
        "scipy<1.14" "category-encoders<2.7"
"""

import json
import logging
import sys
import warnings
from pathlib import Path

import deepchecks
import pandas as pd
from deepchecks.tabular import Dataset, Suite, suites

# Its other checks look at formats and drift, and their alarms on clean tables would be unfair to count.
LEAKAGE = {
    "FeatureLabelCorrelation",
    "FeatureLabelCorrelationChange",
    "IdentifierLabelCorrelation",
    "TrainTestSamplesMix",
    "IndexTrainTestLeakage",
    "DateTrainTestLeakageOverlap",
    "DateTrainTestLeakageDuplicates",
}


def alarms(path, suite):
    frame, task = pd.read_parquet(path), path.name.split(".")[2]
    is_test = frame.pop("is_test")
    roles = {"label": "y", "label_type": task}
    if "day" in frame:
        roles["datetime_name"] = "day"
    if "patient" in frame:  # It has no notion of a group; its index is the nearest.
        roles["index_name"] = "patient"
    roles["cat_features"] = [name for name in frame.select_dtypes("object") if name != "patient"]
    result = suite.run(
        Dataset(frame[~is_test], **roles), Dataset(frame[is_test], **roles), with_display=False
    )
    broken = [
        f
        for f in result.get_not_ran_checks()
        if "Deepchecks" not in type(f.exception).__name__
        and "DatasetValidation" not in type(f.exception).__name__
    ]
    if broken:
        raise broken[0].exception
    return sorted({type(failed.check).__name__ for failed in result.get_not_passed_checks()})


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    deepchecks.set_verbosity(logging.ERROR)
    offered = [*suites.data_integrity().checks.values(), *suites.train_test_validation().checks.values()]
    suite = Suite("leakage", *(check for check in offered if type(check).__name__ in LEAKAGE))
    folder, found = Path(sys.argv[1]), {}
    for path in sorted(folder.glob("*.parquet")):
        found.setdefault(path.name.split(".")[0], []).append(alarms(path, suite))
    (folder / "alarms.json").write_text(json.dumps(found))
    print("deepchecks", deepchecks.__version__)
