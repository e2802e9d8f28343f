"""Work that needs only the table, given to the workers while this process is still loading Dagster."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager

import joblib

from validation_assets.case.case import Case
from validation_assets.pipeline.contrast import searches_key_columns
from validation_assets.pipeline.key_columns_job import key_columns_job
from validation_assets.pipeline.prepare import Prepared
from validation_assets.pipeline.screening import can_be_kept, screening_job
from validation_assets.records.execution import Execution
from validation_assets.store.store import Store
from validation_assets.workers.freed_memory import return_freed_memory
from validation_assets.workers.supervisor import Allowance, execute


@contextmanager
def head_start(case: Case, prepared: Prepared, execution: Execution) -> Iterator[Callable[[], object]]:
    """Gives a function that waits for the work. What fails here is left for its own stage to do."""
    store, cores = Store.of(execution), joblib.cpu_count()
    data, split = store.save(prepared.data), store.save(prepared.split)
    jobs = [screening_job(case, data, split)] if can_be_kept(case) else []
    jobs += [key_columns_job(data)] if searches_key_columns(case, prepared.dataset.facts) else []
    del prepared  # so that its rows can go when the graph has done with them
    jobs = [job for job in jobs if not store.find(job.cell.fingerprint)]
    allowance, cancelled = Allowance(cores, 1, execution.timeout, execution.memory_mb), threading.Event()
    return_freed_memory()
    with ThreadPoolExecutor(min(execution.jobs or cores, cores)) as pool:
        started = [pool.submit(execute, job, store, allowance, cancelled) for job in jobs]
        try:
            yield lambda: wait(started)
        finally:
            cancelled.set()
            pool.shutdown(cancel_futures=True)
