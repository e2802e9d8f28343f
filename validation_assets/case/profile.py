"""Execution settings: a profile, with a command's own arguments laid over it."""

import os
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from validation_assets.case.translate import given
from validation_assets.config.bundled import PROFILES
from validation_assets.config.messages import argument_error
from validation_assets.config.yaml_file import read_yaml
from validation_assets.records.errors import InputError, unknown_name
from validation_assets.records.execution import Execution


def profile_file(profile: str | Path | None) -> Path:
    """`profile` is a YAML file or the name of a bundled one; by default `ASSAY_PROFILE`, else `local`."""
    profile = profile or os.environ.get("ASSAY_PROFILE") or "local"
    bundled = {path.stem: path for path in PROFILES.glob("*.yaml")}
    path = Path(profile) if Path(profile).is_file() else bundled.get(str(profile))
    if path is None:
        raise InputError(unknown_name(profile, "a file or a bundled profile", bundled))
    return path.resolve()


def load_execution(profile: str | Path | None = None, **arguments: Any) -> Execution:
    written = read_yaml(profile_file(profile)).parse(Execution)
    settings = written.model_dump(exclude_unset=True) | given(arguments)
    try:
        execution = Execution.model_validate(settings)
    except ValidationError as error:
        raise argument_error(error, settings) from None
    require_writable(execution.out, "The evidence store")
    return execution


def require_writable(folder: Path, what: str) -> None:
    """`folder` is absolute, and need not exist yet."""
    nearest = next(each for each in (folder, *folder.parents) if each.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"{what} cannot be written: {nearest} is not a folder that you may write to.")
