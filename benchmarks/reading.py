"""CPU time to read and check a 300,000 x 30 CSV file, beside `pandas.read_csv`.

python -m benchmarks.reading
"""

import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import pandas as pd

from validation_assets.data.table import TableFile
from validation_assets.tables.read import read_table

ROWS = 300_000


def write_table(path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(ROWS, 30)).round(6)).add_prefix("x")
    for name in frame.columns[:5]:
        frame[name] = rng.choice(["north", "south", "east", "west"], ROWS)
    for name in frame.columns[5:10]:
        frame[name] = frame[name].mask(rng.random(ROWS) < 0.1)
    frame.assign(y=rng.integers(2, size=ROWS)).to_csv(path, index=False)


def seconds(work):
    """The best of three, since the first run also pays for fresh memory."""
    return min(timeit.repeat(work, timer=time.process_time, repeat=3, number=1))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_table(path := Path(folder, "table.csv"))
        peer = seconds(lambda: pd.read_csv(path))
        print(f"pandas.read_csv  {peer:.2f} CPU s")
        for name, work in (
            ("read_table", lambda: read_table(path)),
            ("whole dataset", TableFile(file=path, target="y").load),
        ):
            own = seconds(work)
            print(f"{name:<17}{own:.2f} CPU s, {own / peer:.1f} times pandas")
