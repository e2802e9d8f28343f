"""A case's earlier runs, as an input. The screen fixes which they are, so all later stages see the same."""

import logging
from collections.abc import Sequence
from pathlib import Path

from validation_assets.case.case import Case
from validation_assets.records.history import EarlierRun
from validation_assets.store.run import Run
from validation_assets.store.store import Store

_log = logging.getLogger(__name__)


def runs_to_recall(case: Case, store: Store) -> list[str]:
    """The folders of the case's intact runs, oldest first; none unless a probe asks for them."""
    if not any(probe.recalls for probe in case.all_probes()):
        return []
    intact: dict[str, str] = {}
    folders = []
    for path in store.runs(case.name):
        # An unchanged rerun has the same id and evidence, so one folder stands for all its repeats.
        if (run_id := _run_id(path)) not in intact:
            if changes := Run(path).changes():
                _log.warning("The earlier run %s is left out: %s", path, changes[0])
                continue
            intact[run_id] = str(path)
        folders.append(intact[run_id])
    return folders


def earlier_runs(folders: Sequence[str]) -> list[EarlierRun]:
    runs = {folder: EarlierRun(_run_id(Path(folder)), Run(Path(folder)).tables) for folder in set(folders)}
    return [runs[folder] for folder in folders]


def _run_id(path: Path) -> str:
    return path.name.rpartition("-")[2]
