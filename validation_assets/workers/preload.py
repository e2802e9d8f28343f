"""Imported by the server that workers fork from, so that each starts with its libraries loaded.

Nothing here may compute: a thread pool that has run does not survive a fork.
"""

import gc
import importlib
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_MODULES = (
    "validation_assets.pipeline.predict",
    "validation_assets.pipeline.key_columns_job",
    "validation_assets.pipeline.screening",
    "pyarrow.dataset",
    "pyarrow.pandas_compat",
    "pyarrow.parquet",
    "pandas.core.arrays.arrow.extension_types",
    "sklearn.ensemble",
    "sklearn.linear_model",
    "lightgbm",
)


def _load() -> None:
    from validation_assets.records.model import Model, skip_field_descriptions

    skip_field_descriptions()

    import numpy as np

    from validation_assets.backends.base import BACKENDS
    from validation_assets.records.cell import Cell, Cost, DeviceUse
    from validation_assets.records.dataset import Facts, Schema
    from validation_assets.variants.base import PROBES
    from validation_assets.workers.child import thread_pools

    for module in _MODULES:
        # A library that cannot load is reported by the cell that needs it.
        with suppress(ImportError, OSError):
            importlib.import_module(module)
    records: list[type[Model]] = [Cell, Cost, DeviceUse, Facts, Schema]
    for record in (*records, *BACKENDS.classes.values(), *PROBES.classes.values()):
        record.model_rebuild()
    thread_pools()
    # Its first call searches for plugins, which would count as a fit's time.
    importlib.import_module("sklearn.utils").check_array(np.zeros((1, 1)))


@contextmanager
def _ending_with_parent() -> Iterator[None]:
    """A command that has nothing to fit ends first, and whoever reads its output would wait for this one."""
    parent, done = os.getppid(), threading.Event()

    def watch() -> None:
        while not done.wait(0.02):
            if os.getppid() != parent:
                os._exit(0)

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


# Read as NumPy loads. Idle BLAS threads spin for 2**this cycles; at the default they starve a short fit.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
gc.disable()  # imports leave little to collect
with _ending_with_parent():
    _load()
gc.freeze()  # or each worker's first collection would copy every page
gc.enable()
