"""Finds the experiments of a store."""

from pathlib import Path

from validation_assets.workbench.experiments import FOLDER, Experiment, Start
from validation_assets.workbench.visit import folders_in, not_found


def experiments(store: Path) -> list[Experiment]:
    """The newest first."""
    found = map(Experiment, folders_in(store / FOLDER, store).values())
    return sorted((each for each in found if each.read(Start)), key=lambda each: each.start.created)[::-1]


def experiment(store: Path, name: str) -> Experiment:
    folder = folders_in(store / FOLDER, store).get(name)
    if folder is None or not Experiment(folder).read(Start):
        raise not_found("experiment")
    return Experiment(folder)
