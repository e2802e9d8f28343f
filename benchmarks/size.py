"""Time and peak memory of `assay audit` as rows and columns grow tenfold."""

import tempfile
from pathlib import Path

from benchmarks.measure import ASSAY, Measured, measure, table


def audit(rows: int, columns: int) -> Measured:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.parquet")
        table(rows, columns).to_parquet(path)
        arguments = ["--target", "y", "--backends", "lightgbm", "--cv", "3x1", "--out", Path(folder, "store")]
        cost = measure([*ASSAY, "audit", path, *arguments], memory=True)
    print(f"{rows:>9,} x {columns:<3}  {cost.seconds:6.1f} s  {cost.peak_mib:6,.0f} MiB")
    return cost


def main() -> None:
    pairs = {"rows": ((100_000, 30), (1_000_000, 30)), "columns": ((50_000, 50), (50_000, 500))}
    for name, sizes in pairs.items():
        small, large = (audit(*size) for size in sizes)
        time, memory = large.seconds / small.seconds, large.peak_mib / small.peak_mib
        print(f"ten times the {name}: {time:.1f} times the time, {memory:.1f} times the memory")


if __name__ == "__main__":
    main()
