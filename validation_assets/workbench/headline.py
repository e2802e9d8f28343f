"""What the lists of experiments and dossiers say of each. Only a run that verifies shows a verdict."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from validation_assets.dossier.metrics import best_estimate, label
from validation_assets.dossier.wording import decision, number
from validation_assets.records.errors import InputError
from validation_assets.store.run import Run
from validation_assets.workbench.experiments import Experiment


@dataclass(frozen=True)
class Headline:
    word: str
    tone: str = ""
    score: str = ""
    scorer: str = ""
    has_results: bool = False


def headline(experiment: Experiment) -> Headline:
    if experiment.is_queued:
        return Headline("queued")
    if (state := experiment.state) != "finished":
        return Headline("no result" if state == "failed" else state, "role" if state == "running" else "")
    try:
        return headline_of_run(experiment.run_folder())
    except InputError:
        return Headline("run altered", "FAIL")


def headline_of_run(folder: Path) -> Headline:
    try:
        if not folder.is_dir():
            return Headline("run deleted")
        return _of_run(folder, hash(frozenset((path, path.stat().st_ctime_ns) for path in folder.rglob("*"))))
    except (InputError, OSError):
        return Headline("run altered", "FAIL")


@lru_cache(maxsize=4096)
def _of_run(folder: Path, _edition: int) -> Headline:
    """Remembered until a file of the run is touched, since verifying reads every saved model."""
    case = Run.open_verified(folder).result
    decided, best = decision(case), best_estimate(case)
    score = f"{label(best.metric)} {number(best.value)}" if best else ""
    return Headline(decided.word, decided.tone, score, best.backend if best else "", has_results=True)
