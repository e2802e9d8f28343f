"""python -m benchmarks.speed [PART...]: wall-clock time and peak memory, on an otherwise idle machine.

`small-audit` needs Telco-Customer-Churn.csv in the folder that ASSAY_TEST_DATA names.
`long-swap` and `long-designs` need 40 GB of free space in TMPDIR.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.measure import ASSAY, Measured, measure, table
from benchmarks.speed import inputs
from validation_assets.backends.common import trees

HERE = Path(__file__).parent
TREES = json.dumps([trees.TREES, trees.LEARNING_RATE, trees.LEAVES, trees.L2])
SORT = "import numpy; numpy.random.default_rng(0).random({}).argsort()"
UNITS = {"seconds": "s", "cpu_seconds": "CPU s", "resident_gb": "GB"}
SHAPES = {
    "columns, 300 rows": (inputs.wide, 2_000),
    "groups": (inputs.many_groups, 50_000),
    "rows, half in one group": (inputs.giant_group, 200_000),
    "classes": (inputs.many_classes, 200),
}


def plain_fits(path: Path, target: str, *backends: str) -> Measured:
    return measure([sys.executable, HERE / "plain_fits.py", path, target, TREES, *backends])


def audit(path: Path, target: str, store: Path, *flags: str, memory: bool = False) -> Measured:
    return measure([*ASSAY, "audit", path, "--target", target, "--out", store, *flags], memory=memory)


def swap(files: list[Path], store: Path, *flags: str) -> Measured:
    sides = ["--incumbent", files[0], "--candidate", files[1]]
    return measure([*ASSAY, "swap", *sides, "--slices", "region,plan", "--out", store, *flags])


def show(work: str, own: Measured, plain: Measured, *others: str) -> None:
    """`others` are the fields to show beside the times."""
    said = [
        f"{(mine := getattr(own, name)):.2f} {UNITS[name]} against {(theirs := getattr(plain, name)):.2f}, "
        f"{mine / theirs:.2f} times"
        for name in ("seconds", *others)
    ]
    print(f"{work}: {'; '.join(said)}", flush=True)


def alone(cost: Measured) -> str:
    return f"{cost.seconds:.1f} s, {cost.cpu_seconds:.1f} CPU s, {cost.peak_gb:.2f} GB"


def prediction_files(folder: Path, rows: int, design: inputs.Design = inputs.two_classes) -> list[Path]:
    """Made in another process, since a command's peak memory begins at its parent's."""
    with ProcessPoolExecutor(1) as maker:
        return maker.submit(inputs.prediction_files, folder, rows, ".parquet", design).result()


def small_audit(folder: Path, _scale: float) -> None:
    path = Path(os.environ.get("ASSAY_TEST_DATA", ""), "Telco-Customer-Churn.csv")
    if not path.exists():
        print(f"small audit: skipped, since there is no {path}")
        return
    for turn in range(3):
        plain = plain_fits(path, "Churn", "dummy", "linear", "histgb", "lightgbm")
        for work in ("Telco, empty store", "Telco, every cell reused"):
            show(work, audit(path, "Churn", folder / f"store{turn}"), plain)


def small_swap(folder: Path, _scale: float) -> None:
    files = inputs.prediction_files(folder, 3_000, ".csv")
    for turn in range(3):
        plain = measure([sys.executable, HERE / "plain_swap.py", *files])
        show("swap, 3,000 rows", swap(files, folder / f"store{turn}"), plain)


def large_swap(folder: Path, scale: float) -> None:
    files = prediction_files(folder, rows := round(10_000_000 * scale))
    plain = measure([sys.executable, HERE / "plain_swap.py", *files])
    show(f"swap, {rows:,} rows", swap(files, folder / "store"), plain, "cpu_seconds", "resident_gb")


def long_swap(folder: Path, scale: float) -> None:
    """Two sizes that are kept on disk, each beside one sort of as many scores."""
    for rows in (round(25_000_000 * scale), round(100_000_000 * scale)):
        (own := folder / str(rows)).mkdir()
        cost = swap(prediction_files(own, rows), own / "store")
        shutil.rmtree(own)
        sort = measure([sys.executable, "-c", SORT.format(rows)])
        show(f"swap, {rows:,} rows, against a sort", cost, sort, "cpu_seconds", "resident_gb")


def long_designs(folder: Path, scale: float) -> None:
    for design, flags in ((inputs.amounts_in_groups, []), (inputs.weighted_classes, ["--weight", "w"])):
        (own := folder / design.__name__).mkdir()
        cost = swap(prediction_files(own, rows := round(100_000_000 * scale), design), own / "store", *flags)
        shutil.rmtree(own)
        said = f"{cost.seconds:.0f} s, {cost.cpu_seconds:.0f} CPU s, {cost.resident_gb:.2f} GB"
        print(f"swap, {rows:,} rows, {design.__name__.replace('_', ' ')}: {said}", flush=True)


def audit_memory(folder: Path, scale: float) -> None:
    path = inputs.write(table(rows := round(1_000_000 * scale), 30), folder / "table.parquet")
    cost = audit(path, "y", folder / "store", "--backends", "lightgbm", "--cv", "3x1", memory=True)
    print(f"audit, {rows:,} x 30: {alone(cost)}", flush=True)


def large_audit(folder: Path, scale: float) -> None:
    frame = table(rows := round(300_000 * scale), 30)
    for kind in ("csv", "parquet"):
        path = inputs.write(frame, folder / f"table.{kind}")
        for turn in range(3):
            plain = plain_fits(path, "y", "histgb", "lightgbm")
            cost = audit(path, "y", folder / f"{kind}{turn}", "--backends", "histgb,lightgbm")
            show(f"audit, {rows:,} x 30, {kind}", cost, plain)


def shapes(folder: Path, _scale: float) -> None:
    """With the cheapest learners, so that the time is Assay's own."""
    for what, (make, full) in SHAPES.items():
        for size in (full // 10, full):
            path = inputs.write(frame := make(size), folder / "table.parquet")
            flags = [
                "--backends",
                "dummy,linear",
                "--incumbent",
                "dummy",
                "--candidate",
                "linear",
                "--cv",
                "3x1",
            ]
            flags += ["--group", "unit"] * ("unit" in frame)
            cost = audit(path, "y", folder / f"{make.__name__}{size}", *flags, memory=True)
            print(f"{size:,} {what}: {alone(cost)}", flush=True)


PARTS = {
    part.__name__.replace("_", "-"): part
    for part in (
        small_audit,
        small_swap,
        large_swap,
        audit_memory,
        large_audit,
        shapes,
        long_swap,
        long_designs,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"Of {', '.join(PARTS)}. By default all.")
    parser.add_argument("--scale", type=float, default=1, help="Multiplies the rows of the large tables.")
    asked = parser.parse_args()
    if unknown := set(asked.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    for name in asked.parts or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[name](Path(folder), asked.scale)


if __name__ == "__main__":
    main()
