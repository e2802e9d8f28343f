"""What a fingerprint knows of the code and libraries behind a cell."""

import platform
from functools import cache

from validation_assets.backends.base import Backend
from validation_assets.case.case import Case
from validation_assets.config.bundled import PACKAGE
from validation_assets.config.user_code import code_identity
from validation_assets.records.hashing import code_hash, fingerprint, library_version

_BASE_LIBRARIES = ("numpy", "pandas", "pyarrow", "scikit-learn", "scipy")
_REPORTED_LIBRARIES = ("dagster", "numba")


@cache
def own_code(*parts: str) -> str:
    """A hash of the named files and folders of this package."""
    return code_hash(*(PACKAGE / part for part in parts))


def plugin_code(plugin: object) -> str | None:
    """The code of a backend or probe from another package."""
    module = type(plugin).__module__
    return None if module.startswith(f"{PACKAGE.name}.") else code_identity(module)


def backend_identities(case: Case) -> dict[str, str]:
    return {backend.name: backend_identity(backend) for backend in case.backends}


def library_versions(case: Case) -> dict[str, str]:
    own = (name for backend in case.backends for name in backend.libraries)
    names = sorted({*_BASE_LIBRARIES, *_REPORTED_LIBRARIES, *own})
    return {name: version for name in names if (version := library_version(name))}


def backend_identity(backend: Backend) -> str:
    versions = {name: library_version(name) for name in (*_BASE_LIBRARIES, *backend.libraries)}
    code = (
        own_code(
            "backends", "records", "pipeline/fit.py", "pipeline/cost.py", "capabilities/documents", "llm"
        ),
        plugin_code(backend),
    )
    return fingerprint(backend.identity(), code, versions, platform.python_version())
