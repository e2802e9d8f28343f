"""The process of one experiment: `assay run` on its case file, reporting to its folder."""

import sys
import traceback
from pathlib import Path

from filelock import FileLock

from validation_assets.api.run import run
from validation_assets.records.errors import InputError
from validation_assets.workbench.experiments import Ending, Experiment, Step
from validation_assets.workers.progress import listening


def conduct(experiment: Experiment) -> None:
    # One at a time: each takes every core, and a neighbour would distort its timings.
    with FileLock(experiment.folder.with_name("turn.lock"), poll_interval=0.25):
        experiment.write(Step())
        try:
            ending = _run(experiment)
        except InputError as error:
            ending = Ending(problems=error.problems)
        except Exception as error:
            traceback.print_exc()
            ending = Ending(problems=(f"Assay could not finish: {type(error).__name__}: {error}",))
        experiment.write(ending)


def _run(experiment: Experiment) -> Ending:
    with listening(lambda at: experiment.write(Step(stage=at.stage, done=at.done, total=at.total))):
        (case,) = run(experiment.case_file, out=experiment.store, smoke=experiment.start.smoke).cases
    assert case.run_dir is not None
    return Ending(run=case.run_dir.relative_to(experiment.store).as_posix())


if __name__ == "__main__":
    conduct(Experiment(Path(sys.argv[1])))
