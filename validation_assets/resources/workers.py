"""The workers that fit and probe."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from itertools import chain

import joblib

from validation_assets.records.execution import Execution
from validation_assets.resources.cluster import run_on_cluster
from validation_assets.store.entry import Entry
from validation_assets.store.store import Store
from validation_assets.workers.freed_memory import return_freed_memory
from validation_assets.workers.job import Job, reusable_entries
from validation_assets.workers.progress import Progress, announce
from validation_assets.workers.supervisor import Allowance, execute


@dataclass(frozen=True)
class Workers:
    """One process a job, `jobs` at a time, sharing the cores between them; or a cluster."""

    execution: Execution
    missing_only: bool = False

    def retrying(self) -> "Workers":
        """Whoever materializes a failed cell by hand wants it fitted again."""
        return replace(self, execution=self.execution.model_copy(update={"retry_failed": True}))

    def run(self, jobs: Sequence[Job], *, case: str, stage: str) -> list[Entry]:
        store, retry = Store.of(self.execution), self.execution.retry_failed
        entries = reusable_entries(jobs, store, retry_failed=retry, missing_only=self.missing_only)
        distinct = {job.cell.fingerprint: job for job in jobs}
        announce(Progress(case, stage, len(entries), len(distinct)))
        pending = [job for key, job in distinct.items() if key not in entries]
        away = [job for job in pending if self.execution.cluster and job.portable]
        here = [job for job in pending if not (self.execution.cluster and job.portable)]
        for entry in chain(run_on_cluster(away, store, self.execution), self._run_here(here, store)):
            entries[entry.fingerprint] = entry
            announce(Progress(case, stage, len(entries), len(distinct)))
        return [entries[job.cell.fingerprint] for job in jobs]

    def _run_here(self, jobs: Sequence[Job], store: Store) -> Iterator[Entry]:
        cores = joblib.cpu_count()  # unlike os.cpu_count, it heeds affinity and container quotas
        at_a_time, cancelled = min(self.execution.jobs or cores, cores), threading.Event()

        def run(job: Job) -> Entry:
            together = min(at_a_time, job.siblings - job.turn // at_a_time * at_a_time)
            allowance = Allowance(
                cores // together, together, self.execution.timeout, self.execution.memory_mb
            )
            return execute(job, store, allowance, cancelled)

        return_freed_memory()
        with ThreadPoolExecutor(at_a_time) as pool:
            try:
                for future in as_completed([pool.submit(run, job) for job in jobs]):
                    yield future.result()
            finally:
                cancelled.set()
                pool.shutdown(cancel_futures=True)
