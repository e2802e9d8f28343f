"""A job on a worker of a cluster."""

from dataclasses import replace
from pathlib import Path

from validation_assets.case.identity import backend_identity
from validation_assets.records.verdict import Outcome
from validation_assets.store.entry import Entry
from validation_assets.store.store import Store
from validation_assets.workers.job import Job
from validation_assets.workers.supervisor import Allowance, execute


def execute_remotely(job: Job, store: Store, allowance: Allowance) -> str:
    """Gives the entry's name in the store. Without an object store, both machines must see its folder."""
    from distributed import get_worker

    if job.portable and backend_identity(job.portable[0]) != job.portable[1]:
        raise RuntimeError("This Dask worker has other versions of Python, Assay or the backend's libraries.")
    worker = get_worker()
    own = replace(store, root=Path(worker.local_directory, "assay")) if store.mirror else store
    inputs = tuple(Entry.open(own.fetch(store.name_of(entry.path))) for entry in job.inputs)
    entry = execute(
        replace(job, inputs=inputs), own, replace(allowance, concurrent_jobs=worker.state.nthreads)
    )
    return own.name_of(entry.path)


def record_failure(job: Job, store: Store, outcome: Outcome, error: Exception) -> Entry:
    """For a job that the cluster could not carry out. It runs again next time."""
    cell = job.cell.model_copy(update={"outcome": outcome, "reason": f"{type(error).__name__}: {error}"})
    with store.staging() as folder:
        return store.commit(
            folder, cell.fingerprint, {"cell": cell.model_dump(mode="json"), "reusable": False}
        )
