"""A year's log in daily Parquet files: the first pass, and one more night. Each is a process of its own."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from benchmarks.monitor.streams import REFERENCE_ROWS, START, population

_DAYS, _LABEL_DELAY = 365, 7


def first_pass_and_night(rows: int, *, label_table: bool) -> dict:
    world, random = population("stevedata/gss_wages"), np.random.default_rng(0)
    source, each = pa.Table.from_pandas(world.rows, preserve_index=False), -(-rows // _DAYS)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part in ("log", "labels"):
            (folder / part).mkdir()
        world.rows.sample(REFERENCE_ROWS, random_state=0).to_parquet(
            folder / "reference.parquet", index=False
        )

        def write(day: int) -> None:
            moments = (
                START + pd.Timedelta(days=day) + pd.to_timedelta(random.integers(86_400, size=each), "s")
            )
            table = source.take(random.integers(len(source), size=each)).append_column(
                "at", pa.array(moments)
            )
            table = table.append_column("id", pa.array(np.arange(each) + day * each))
            if label_table:
                pyarrow.parquet.write_table(table.select(["id", "y"]), folder / f"waiting-{day}")
                if day >= _LABEL_DELAY:
                    (folder / f"waiting-{day - _LABEL_DELAY}").rename(folder / f"labels/{day:03}.parquet")
            pyarrow.parquet.write_table(
                table.drop_columns(["y"] * label_table), folder / f"log/{day:03}.parquet"
            )

        for day in range(_DAYS):
            write(day)
        first = _measured(folder, label_table)
        write(_DAYS)
        return {"rows": each * _DAYS, "first pass": first, "one more night": _measured(folder, label_table)}


def _measured(folder: Path, label_table: bool) -> dict:
    command = [sys.executable, "-m", "validation_assets", "monitor", "reference.parquet", "log", "--id", "id"]
    command += ["--target", "y", "--prediction", "score", "--time", "at", "--period", "day", "--out", "store"]
    process = subprocess.Popen(
        command + ["--labels", "labels"] * label_table, cwd=folder, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 3), "an unchanged log must raise no alarm"
    return {"CPU seconds": round(usage.ru_utime + usage.ru_stime, 1), "peak MB": usage.ru_maxrss // 1024}
