"""python -m benchmarks.planted_truth [caught] [matrix] [seeds] [speed] [--seeds 20]"""

import argparse
import time
from collections import Counter

from threadpoolctl import threadpool_limits

from benchmarks.planted_truth.direct import objections, pack, run_directly
from benchmarks.planted_truth.pipelines import BROKEN, renamed_and_rescaled
from validation_assets import prepare_table
from validation_assets.records.verdict import Verdict


def caught(_options):
    """Each broken pipeline on the one case that is meant to catch it."""
    print("| Broken pipeline | Case | Checks that fail |\n|---|---|---|")
    for function, (name, _) in BROKEN.items():
        (case,) = pack(function, names=[name])
        checks = ", ".join(f"`{check}`" for check in sorted(_failing(case)))
        print(f"| `{function.__name__}` | `{name}` | {checks or 'MISSED'} |", flush=True)


def _failing(case):
    undeclared, _ = objections(case, run_directly(case))
    return {each.check for each in undeclared if each.verdict is Verdict.FAIL}


def matrix(_options):
    """A pipeline is caught in a case where a required check that was not expected to fail does."""
    cases = pack()
    print(f"| Broken pipeline | Cases of {len(cases)} | Checks that fail, in so many cases |\n|---|---|---|")
    for function in BROKEN:
        checks = [_failing(case) for case in pack(function) if _is_touched(case, function)]
        counts = {name: sum(name in own for own in checks) for name in sorted(set().union(*checks))}
        ranked = ", ".join(
            f"`{name}` {counts[name]}" for name in sorted(counts, key=lambda name: -counts[name])
        )
        print(f"| `{function.__name__}` | {sum(map(bool, checks))} | {ranked} |", flush=True)


def _is_touched(case, function):
    """Where a fault does not arise, the table is the correct one, which `seeds` has tried."""
    tables, task = case.data.generate.plant(case.data.seed).tables, case.data.generate.task()
    return not function(tables, task).equals(prepare_table(tables, task))


def seeds(options):
    """Anything short of ending as declared is a false alarm, an INCONCLUSIVE too."""
    runs, alarms = Counter(), Counter()
    for seed in range(options.first, options.first + options.seeds):
        for name, function in (("prepare_table", None), ("renamed_and_rescaled", renamed_and_rescaled)):
            for case in pack(function, seed, options.case, options.backend):
                undeclared, unmet = objections(case, run_directly(case))
                runs[name] += 1
                alarms[name] += bool(undeclared or unmet)
                for text in (
                    *(f"{each.verdict} {each.check}: {each.message}" for each in undeclared),
                    *unmet,
                ):
                    print(f"  {name}, {case.name}: {text}")
        so_far = ", ".join(f"{name} {alarms[name]} of {runs[name]}" for name in runs)
        print(f"False alarms in case runs up to seed {seed}: {so_far}", flush=True)


def speed(_options):
    for case in pack(names=("single-table", "two-table-join")):
        generator, started = case.data.generate.varied("rows", 1_000_000), time.process_time()
        sizes = {name: f"{len(table):,}" for name, table in generator.plant(0).tables.items()}
        print(f"{case.name}: rows {sizes} generated in {time.process_time() - started:.1f} CPU-seconds")


if __name__ == "__main__":
    studies = {study.__name__: study for study in (caught, matrix, seeds, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", choices=list(studies))
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first", type=int, default=0, help="the first generation seed")
    parser.add_argument("--case", action="append", default=[])
    parser.add_argument("--backend")
    chosen = parser.parse_args()
    with threadpool_limits(1):
        for study in chosen.studies or studies:
            studies[study](chosen)
    print(f"{time.process_time():.0f} CPU-seconds in all")
