"""python -m benchmarks.rules [--peer PYTHON_WITH_VERIFIA] [--rows 300] [--only pit,shapes,memory]"""

import argparse
import json
import multiprocessing
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.rules import landscapes, ours, planted

SEARCHERS = ("adaptive", "PSO", "GA", "RS")


def pit(rows: int, peer: str | None) -> None:
    violable = planted.can_reach_pit(planted.numbered_rows(rows).to_numpy()).sum()
    print(f"Pit: {rows} starting rows, {violable} violable; budget {planted.POP_SIZE} x {planted.MAX_ITERS}")
    for searcher in SEARCHERS:
        found, alone = (ours.pit_found(rows, 0, searcher=searcher, share=share) for share in (True, False))
        rate = ours.share_of_raw_rate(rows, searcher=searcher)
        print(f"  Assay {searcher:9} found {found:6.1%} ({alone:.1%} unshared)  {rate:4.0%} of the raw rate")
    if not peer:
        return
    with tempfile.TemporaryDirectory() as folder:
        command = [peer, str(Path(__file__).with_name("peer.py")), str(rows)]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"The peer failed: {done.stderr.splitlines()[-1]}")
    for searcher, own in json.loads(done.stdout.splitlines()[-1]).items():
        rate = f"{own['rate']:4.0%} of the raw rate"
        print(f"  VerifIA {searcher:7} found {own['found']:6.1%} ({own['points']:,.0f} points a row)  {rate}")


def shapes(rows: int) -> None:
    print(
        f"Share of {rows} rows found, with sharing (and without)\n{'':36}"
        + "".join(f"{s:>14}" for s in SEARCHERS)
    )
    for shape in landscapes.SHAPES:
        pairs = [
            [landscapes.share_found(shape, rows, searcher=s, share=on) for on in (True, False)]
            for s in SEARCHERS
        ]
        print(f"  {shape:34}" + "".join(f"{f'{on:.0%} ({off:.0%})':>14}" for on, off in pairs))


def memory() -> None:
    for rows in (2_000, 10_000):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            before, after = fresh.submit(ours.peak_mib, rows).result()
        print(
            f"{rows:,} starting rows: peak {after:.0f} MiB, {after - before:.0f} MiB above the loaded model"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--peer")
    parser.add_argument("--rows", type=int, default=300)
    parser.add_argument("--only", default="pit,shapes,memory")
    asked = parser.parse_args()
    parts = {
        "pit": lambda: pit(asked.rows, asked.peer),
        "shapes": lambda: shapes(asked.rows),
        "memory": memory,
    }
    for part in asked.only.split(","):
        parts[part]()
