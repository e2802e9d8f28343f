"""Finds and reads a repository's gate configuration."""

from pathlib import Path

from validation_assets.capabilities.gate.configuration.gate_case import GateCase
from validation_assets.capabilities.gate.configuration.invariant_toml import read_invariant_toml
from validation_assets.config.yaml_file import read_yaml
from validation_assets.records.errors import InputError

USUAL_NAMES = ("invariant.toml", "assay-gate.yaml")


def find_configuration(folder: Path, named: Path | None) -> Path:
    """A named file is looked for from the working directory, then in the repository."""
    if named:
        found = [path for path in (named, folder / named) if path.is_file()]
        if not found:
            raise InputError(f"There is no file {named}.")
        return found[0].resolve()
    found = [folder / name for name in USUAL_NAMES if (folder / name).is_file()]
    if len(found) > 1:
        raise InputError(f"{folder} has both {' and '.join(USUAL_NAMES)}. Choose one with --config.")
    if not found:
        raise InputError(f"{folder} has no {' or '.join(USUAL_NAMES)}. Write one, or name it with --config.")
    return found[0]


def read_configuration(path: Path) -> GateCase:
    return read_invariant_toml(path) if path.suffix.lower() == ".toml" else read_yaml(path).parse(GateCase)
