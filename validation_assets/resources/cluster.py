"""Sends fits to a `dask.distributed` cluster.

Dagster's own Dask executor distributes steps, which would leave a whole range of cells on one worker.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from validation_assets.records.errors import import_extra
from validation_assets.records.execution import Execution
from validation_assets.records.verdict import Outcome
from validation_assets.store.entry import Entry
from validation_assets.store.store import Store
from validation_assets.workers.job import Job
from validation_assets.workers.remote_job import execute_remotely, record_failure
from validation_assets.workers.supervisor import Allowance

_WAIT_FOR_A_WORKER_SECONDS = 600


@contextmanager
def connect(scheduler: str) -> Iterator[Any]:
    try:
        client = import_extra("distributed", "cluster").Client(scheduler, set_as_default=False)
    except OSError as error:
        raise ConnectionError(f"The Dask scheduler at {scheduler} cannot be reached: {error}") from None
    with client:
        client.wait_for_workers(1, timeout=_WAIT_FOR_A_WORKER_SECONDS)
        yield client


def run_on_cluster(jobs: Sequence[Job], store: Store, execution: Execution) -> Iterator[Entry]:
    """Dask gives the job of a lost worker to another, so only one that loses several workers fails."""
    if not jobs or execution.cluster is None:
        return
    distributed = import_extra("distributed", "cluster")
    allowance = Allowance(execution.cluster.threads, 1, execution.timeout, execution.memory_mb)
    with connect(execution.cluster.scheduler) as client:
        sent = {client.submit(execute_remotely, job, store, allowance, pure=False): job for job in jobs}
        for future in distributed.as_completed(sent, loop=client.loop):
            try:
                name = future.result()
            except Exception as error:
                lost = isinstance(error, distributed.KilledWorker)
                yield record_failure(
                    sent[future], store, Outcome.WORKER_EXIT if lost else Outcome.ERROR, error
                )
            else:
                yield Entry.open(store.fetch(name))
