"""python -m benchmarks.monitor alarms | peers | scale. Each peer needs an environment of its own."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from itertools import product
from pathlib import Path

import pandas as pd

from benchmarks.monitor.alarms import SCENARIOS, trial
from benchmarks.monitor.scale import first_pass_and_night
from benchmarks.monitor.streams import TABLES, stream
from validation_assets import monitor


def alarms(given: argparse.Namespace) -> None:
    """With `--save`, each stream's outcome is kept, and a later call goes on where this one stopped."""
    saved = given.save.read_text().splitlines() if given.save and given.save.exists() else []
    done = {tuple(each["key"]): each for each in map(json.loads, saved)}
    plan = list(
        product(range(given.streams), given.scenario or SCENARIOS, given.table or TABLES, [given.periods])
    )
    deadline = time.monotonic() + given.seconds
    for key in plan:
        if key not in done and time.monotonic() < deadline:
            seed, scenario, table, periods = key
            done[key] = {"key": key, "scenario": scenario, "table": table} | trial(
                table, scenario, periods, seed
            )
            if given.save:
                with given.save.open("a") as file:
                    print(json.dumps(done[key]), file=file)
    outcomes = pd.DataFrame(done[key] for key in plan if key in done)
    figures = {
        "streams": ("alarmed", "size"),
        "any alarm": ("alarmed", "sum"),
        "named at once and alone": ("named", "sum"),
        "median delay": ("delay", "median"),
        "within ten periods": ("delay", lambda delays: (delays < 10).sum()),
    }
    if "late delay" in outcomes:
        figures["median delay of late flips"] = ("late delay", "median")
    for keys in (["scenario", "table"], ["scenario"]):
        print(outcomes.groupby(keys, sort=False).agg(**figures).to_string(), end="\n\n")


def peers(given: argparse.Namespace) -> None:
    """CPU time is taken inside each process, after its imports. Assay's includes its run and dossier."""
    plan = [
        (scenario, table, seed)
        for scenario in given.scenario or ["unchanged"]
        for table in given.table or TABLES
        for seed in range(given.streams)
    ]
    with tempfile.TemporaryDirectory() as name:
        folders, ours = [Path(name, str(at)) for at in range(len(plan))], []
        for folder, (scenario, table, seed) in zip(folders, plan, strict=True):
            folder.mkdir()
            files = folder / "reference.parquet", folder / "log.parquet"
            for rows, file in zip(stream(table, scenario, 30, seed), files, strict=False):
                rows.to_parquet(file)
            roles = {"target": "y", "prediction": "score", "time": "at", "period": "day"}
            if not ours:
                monitor(*files, **roles, out=folder / "imports")
            started = time.process_time()
            findings = monitor(*files, **roles, out=folder / "store").findings
            alarmed = any(finding.details.get("alarms") for finding in findings)
            ours.append({"Assay alarms": alarmed, "Assay seconds": time.process_time() - started})
        command = [given.python, str(Path(__file__).with_name("peer.py")), given.peer, *map(str, folders)]
        quiet = {"DO_NOT_TRACK": "1", "EVIDENTLY_DISABLE_TELEMETRY": "1", "NML_DISABLE_USAGE_LOGGING": "1"}
        lines = subprocess.check_output(command, env=os.environ | quiet, text=True).splitlines()
    rows = [
        {"scenario": key[0], "streams": 1}
        | own
        | theirs["alarms"]
        | {f"{given.peer} seconds": theirs["seconds"]}
        for key, own, theirs in zip(plan, ours, map(json.loads, lines), strict=True)
    ]
    print(pd.DataFrame(rows).groupby("scenario", sort=False).sum().round(1).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=["alarms", "peers", "scale"])
    parser.add_argument("--scenario", action="append", choices=SCENARIOS)
    parser.add_argument("--table", action="append", choices=list(TABLES))
    parser.add_argument("--streams", type=int, default=25, help="for each table and scenario")
    parser.add_argument("--periods", type=int, default=30)
    parser.add_argument("--save", type=Path, help="a JSON Lines file to resume from")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="begin no stream after this")
    parser.add_argument("--peer", choices=["nannyml", "evidently"], default="nannyml")
    parser.add_argument("--python", help="of the peer's environment")
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--label-table", action="store_true")
    given = parser.parse_args()
    if given.study == "scale":
        print(json.dumps(first_pass_and_night(given.rows, label_table=given.label_table)))
    else:
        {"alarms": alarms, "peers": peers}[given.study](given)
