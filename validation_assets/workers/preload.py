"""Imported by the server that workers fork from, so that each starts with its libraries loaded.

Nothing here may compute: a thread pool that has run does not survive a fork.
"""

import gc
import importlib
import os
from contextlib import suppress

# Read as NumPy loads. Idle BLAS threads spin for 2**this cycles; at the default they starve a short fit.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")

import numpy as np

from validation_assets.backends.base import BACKENDS
from validation_assets.records.cell import Cell, Cost, DeviceUse
from validation_assets.records.dataset import Facts, Schema
from validation_assets.records.model import Model, skip_field_descriptions
from validation_assets.variants.base import PROBES
from validation_assets.workers.child import thread_pools

_MODULES = (
    "validation_assets.pipeline.predict",
    "validation_assets.pipeline.key_columns_job",
    "pyarrow.dataset",
    "pyarrow.pandas_compat",
    "pyarrow.parquet",
    "pandas.core.arrays.arrow.extension_types",
    "sklearn.ensemble",
    "sklearn.linear_model",
    "lightgbm",
)

gc.disable()  # imports leave little to collect
skip_field_descriptions()
for _module in _MODULES:
    # A library that cannot load is reported by the cell that needs it.
    with suppress(ImportError, OSError):
        importlib.import_module(_module)
_RECORDS: list[type[Model]] = [Cell, Cost, DeviceUse, Facts, Schema]
for _record in (*_RECORDS, *BACKENDS.classes.values(), *PROBES.classes.values()):
    _record.model_rebuild()
thread_pools()
# Its first call searches for plugins, which would count as a fit's time.
importlib.import_module("sklearn.utils").check_array(np.zeros((1, 1)))
gc.freeze()  # or each worker's first collection would copy every page
gc.enable()
