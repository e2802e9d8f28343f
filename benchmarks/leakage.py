"""How often the leak audit finds a planted fault, and how often it raises an alarm on a clean table.

python -m benchmarks.leakage [--tables 100] [--peer PYTHON_WITH_DEEPCHECKS] [--peer-tables 15]
python -m benchmarks.leakage --cost
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.leak_tables import KINDS, table
from validation_assets.checks.base import CHECKS
from validation_assets.data.split import Split
from validation_assets.data.table import TableFile
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Finding


def evidence_of(frame, by="random", **settings):
    source = TableFile(file="unread.csv", **({"target": "y"} | settings))
    dataset, split = source.dataset(frame), Split(by=by).resolved(source)
    tables = {"examples": dataset.examples, "rows": dataset.rows, "splits": split.assign(dataset)}
    return Evidence(dataset.facts, tables, split_by=split.by)


def alarms(evidence):
    """The open findings of every default check that runs before a fit."""
    checks = [
        CHECKS.parse(name)
        for name, check in CHECKS.classes.items()
        if check.default and check.phase == "data"
    ]
    evidence.findings = ()
    for check in sorted(checks, key=lambda check: check.turn):
        evidence.findings += tuple(
            output for output in check.evaluate(evidence) if isinstance(output, Finding)
        )
    return [finding for finding in evidence.findings if finding.is_open]


def assay_speaks(made):
    """For a planted fault, the right check must name the right columns. On a clean table any alarm counts."""
    found = alarms(evidence_of(made.frame, task=made.task, **made.settings))
    if made.check is None:
        return bool(found)
    return any(f.check == made.check and set(made.columns) <= set(f.subject) for f in found)


def peer_alarms(python, seeds):
    """By kind, for each table, the peer's checks whose conditions did not pass on Assay's first split."""
    with tempfile.TemporaryDirectory() as folder:
        for kind in KINDS:
            for seed in seeds:
                made = table(kind, seed)
                _, test = evidence_of(made.frame, task=made.task, **made.settings).partitions["r0f0"]
                frame = made.frame.assign(is_test=made.frame.index.isin(test))
                frame.to_parquet(Path(folder, f"{kind}.{seed}.{made.task}.parquet"))
        quiet = {"DISABLE_DEEPCHECKS_ANONYMOUS_TELEMETRY": "True", "DISABLE_LATEST_VERSION_CHECK": "True"}
        script = Path(__file__).with_name("leakage_deepchecks.py")
        subprocess.run([python, "-I", script, folder], env=os.environ | quiet, check=True)
        return json.loads(Path(folder, "alarms.json").read_text())


def rates(arguments):
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.tables)
    shared = seeds[: arguments.peer_tables]
    peer = peer_alarms(arguments.peer, shared) if arguments.peer else {}
    for kind in KINDS:
        spoke = [assay_speaks(table(kind, seed)) for seed in seeds]
        word = "found" if table(kind, 0).check else "alarms"
        line = f"{kind:<18}{word:<7}Assay {sum(spoke):>3}/{len(spoke)}"
        if peer:
            raised = peer[kind]
            by_check = (
                pd.Series([name for names in raised for name in names], dtype=str).value_counts().to_dict()
            )
            line += f"  on the first {len(shared)}: Assay {sum(spoke[: len(shared)]):>2},"
            line += f" deepchecks (any alarm) {sum(map(bool, raised)):>2} {by_check}"
        print(line, flush=True)


def cost():
    for rows, width in ((300_000, 30), (20_000, 500), (2_000, 4_000)):
        rng = np.random.default_rng(0)
        frame = pd.DataFrame(rng.normal(size=(rows, width))).add_prefix("x")
        frame["y"] = frame["x0"] + frame["x1"] + rng.normal(size=rows) > 0
        for name in frame.columns[2:-1:5]:
            frame[name] = rng.choice(list("abcdefgh"), rows)
        for name in frame.columns[3:-1:5]:
            frame[name] = frame[name].round(1).mask(rng.random(rows) < 0.1)
        evidence = evidence_of(frame)
        alarms(evidence_of(frame.iloc[:500, [0, 1, 2, 3, -1]]))  # Imports are not the checks' cost.
        start = time.process_time()
        found = alarms(evidence)
        print(f"{rows:,} x {width:,}: {time.process_time() - start:.2f} CPU s, {len(found)} alarms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=1000, help="limits were chosen on seeds below 1000")
    parser.add_argument("--peer")
    parser.add_argument("--peer-tables", type=int, default=15)
    parser.add_argument("--cost", action="store_true")
    arguments = parser.parse_args()
    cost() if arguments.cost else rates(arguments)
