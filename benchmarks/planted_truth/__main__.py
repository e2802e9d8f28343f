"""python -m benchmarks.planted_truth [matrix] [seeds] [speed] [--seeds 20]"""

import argparse
import os
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from threadpoolctl import threadpool_limits

from benchmarks.planted_truth.direct import objections, pack, run_directly
from benchmarks.planted_truth.pipelines import BROKEN, renamed_and_rescaled
from validation_assets import prepare_table
from validation_assets.records.verdict import Verdict


def matrix(pool, _options):
    """A pipeline is caught in a case where a required check that was not expected to fail does."""
    print(f"| Broken pipeline | Cases of {len(pack())} | Checks that fail, in so many cases |\n|---|---|---|")
    for function, cases in zip(BROKEN, pool.map(_failing_checks, BROKEN), strict=True):
        counts = Counter(name for checks in cases for name in sorted(checks))
        ranked = ", ".join(f"`{name}` {count}" for name, count in counts.most_common())
        print(f"| `{function.__name__}` | {sum(map(bool, cases))} | {ranked or 'MISSED'} |", flush=True)


def _failing_checks(function):
    found = (
        objections(case, run_directly(case))[0] for case in pack(function) if _is_touched(case, function)
    )
    return [{each.check for each in undeclared if each.verdict is Verdict.FAIL} for undeclared in found]


def _is_touched(case, function):
    """Where a fault does not arise, the table is the correct one, which `seeds` has tried."""
    tables, task = case.data.generate.plant(case.data.seed).tables, case.data.generate.task()
    return not function(tables, task).equals(prepare_table(tables, task))


def seeds(pool, options):
    """Anything short of ending as declared is a false alarm, an INCONCLUSIVE too."""
    runs, alarms = Counter(), Counter()
    correct = {"prepare_table": None, "renamed_and_rescaled": renamed_and_rescaled}
    started = {
        seed: {
            name: pool.submit(_alarms, function, seed, options.case, options.backend)
            for name, function in correct.items()
        }
        for seed in range(options.first, options.first + options.seeds)
    }
    for seed, jobs in started.items():
        for name, job in jobs.items():
            for case, texts in job.result().items():
                runs[name] += 1
                alarms[name] += bool(texts)
                for text in texts:
                    print(f"  {name}, {case}: {text}")
        so_far = ", ".join(f"{name} {alarms[name]} of {runs[name]}" for name in runs)
        print(f"False alarms in case runs up to seed {seed}: {so_far}", flush=True)


def _alarms(*arguments):
    found = {case.name: objections(case, run_directly(case)) for case in pack(*arguments)}
    return {
        name: [*(f"{each.verdict} {each.check}: {each.message}" for each in undeclared), *unmet]
        for name, (undeclared, unmet) in found.items()
    }


def speed(_pool, _options):
    for case in pack(names=("single-table", "two-table-join")):
        generator, started = case.data.generate.varied("rows", 1_000_000), time.process_time()
        sizes = {name: f"{len(table):,}" for name, table in generator.plant(0).tables.items()}
        print(f"{case.name}: rows {sizes} generated in {time.process_time() - started:.1f} CPU-seconds")


if __name__ == "__main__":
    studies = {study.__name__: study for study in (matrix, seeds, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", choices=list(studies))
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first", type=int, default=0, help="the first generation seed")
    parser.add_argument("--case", action="append", default=[])
    parser.add_argument("--backend")
    chosen = parser.parse_args()
    with threadpool_limits(1), ProcessPoolExecutor(initializer=threadpool_limits, initargs=(1,)) as workers:
        for study in chosen.studies or studies:
            studies[study](workers, chosen)
    print(f"{sum(os.times()[:4]):.0f} CPU-seconds in all")
