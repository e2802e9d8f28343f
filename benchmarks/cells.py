"""What a cell costs beyond its fit, and whether that grows with the number of cells."""

import tempfile
import time

from benchmarks.measure import table
from validation_assets import audit


def run(cells: int, jobs: int) -> tuple[float, float]:
    """Seconds in all, and seconds spent fitting."""
    with tempfile.TemporaryDirectory() as out:
        started = time.perf_counter()
        settings = {"cv": "5x1", "seeds": list(range(cells // 10)), "backends": ["dummy", "linear"]}
        (case,) = audit(table(500, 10), target="y", out=out, jobs=jobs, **settings).cases
        seconds = time.perf_counter() - started
    assert case.complete and len(case.cells) == cells
    return seconds, sum(cell.cost.fit_seconds for cell in case.cells)


def main() -> None:
    run(10, 2)  # loads the libraries
    few, many = (run(cells, 2)[0] / cells for cells in (100, 1000))
    print(f"two workers: {few:.3f} s a cell at 100 cells, {many:.3f} s at 1,000: {many / few:.2f} times")
    seconds, fitting = run(100, 1)
    print(f"one worker: {(seconds - fitting) / 100:.3f} s a cell beyond its fit")


if __name__ == "__main__":
    main()
