"""Settings of the whole process that shorten a command. The Python API leaves its caller's process alone."""

import atexit
import gc
import os
from collections.abc import Sequence

_FITTING_VERBS = ("audit", "demo", "run")
_JUDGING_VERBS = (*_FITTING_VERBS, "swap", "monitor", "rules")
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


def hasten(arguments: Sequence[str]) -> None:
    """To be called before any library has loaded."""
    if not arguments or arguments[0] not in _JUDGING_VERBS or "--help" in arguments:
        return
    # Idle BLAS threads spin for 2**this cycles. At the default they take a core from the workers.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    # Arrow's own allocator keeps what it has freed, where NumPy cannot use it.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if arguments[0] in _FITTING_VERBS:
        from validation_assets.workers.server import warm_up

        warm_up()
    # Imports make a million lasting objects, which the collector would search again and again, and at exit.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)

    from validation_assets.records.model import skip_field_descriptions

    skip_field_descriptions()
