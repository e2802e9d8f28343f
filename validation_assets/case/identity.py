"""What a fingerprint knows of the code and libraries behind a cell."""

import platform
from collections.abc import Iterator

from validation_assets.backends.base import Backend
from validation_assets.case.case import Case
from validation_assets.config.own_code import code_behind, is_own
from validation_assets.config.user_code import code_identity
from validation_assets.records.hashing import fingerprint, library_version
from validation_assets.records.model import Model
from validation_assets.records.probe import Probe

_BASE_LIBRARIES = ("numpy", "pandas", "pyarrow", "scikit-learn", "scipy")
_REPORTED_LIBRARIES = ("dagster", "numba")
_OFFERED_TO_EXTENSIONS = ("validation_assets.extend", "validation_assets.stats.*")
"""Another package's imports are not followed, so all that it may call counts."""


def probe_code(probe: Probe) -> object:
    return _code_of(probe, "validation_assets.pipeline.probing")


def _code_of(plugin: Model, *stages: str) -> object:
    """The code of a backend or a probe, of the settings inside it, and of the stages that run it."""
    modules = sorted({kind.__module__ for kind in _classes_in(plugin)})
    foreign = [code_identity(module) for module in modules if not is_own(module)]
    offered = _OFFERED_TO_EXTENSIONS if foreign else ()
    return code_behind(*stages, *offered, *filter(is_own, modules)), foreign


def is_all_own(plugin: Model) -> bool:
    """Whether Assay's own code is all that is behind it and the settings inside it."""
    return all(is_own(kind.__module__) for kind in _classes_in(plugin))


def _classes_in(value: object) -> Iterator[type]:
    if isinstance(value, Model):
        yield from (kind for kind in type(value).__mro__ if issubclass(kind, Model))
        value = tuple(field for _, field in value)
    if isinstance(value, dict):
        value = tuple(value.values())
    if isinstance(value, tuple | list):
        for inner in value:
            yield from _classes_in(inner)


def backend_identities(case: Case) -> dict[str, str]:
    return {backend.name: backend_identity(backend) for backend in case.backends}


def library_versions(case: Case) -> dict[str, str]:
    own = (name for backend in case.backends for name in backend.libraries)
    names = sorted({*_BASE_LIBRARIES, *_REPORTED_LIBRARIES, *own})
    return {name: version for name in names if (version := library_version(name))}


def backend_identity(backend: Backend) -> str:
    versions = {name: library_version(name) for name in (*_BASE_LIBRARIES, *backend.libraries)}
    # A saved model may be one of Assay's own, so every predictor counts.
    code = _code_of(backend, "validation_assets.pipeline.fitting", "validation_assets.backends.*")
    return fingerprint(backend.identity(), code, versions, platform.python_version())
