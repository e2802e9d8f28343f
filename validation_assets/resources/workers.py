"""The workers that fit and probe."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import dagster as dg
import joblib

from validation_assets.records.verdict import Outcome
from validation_assets.stages.job import Job
from validation_assets.stages.progress import Progress, announce
from validation_assets.stages.worker import Allowance, execute
from validation_assets.store.entry import Entry
from validation_assets.store.store import Store


class Workers(dg.ConfigurableResource):  # type: ignore[type-arg]
    """One process a job, `jobs` at a time, sharing the cores between them."""

    store: str
    jobs: int | None = None
    timeout: float = 3600
    memory_mb: int | None = None
    retry_failed: bool = False

    def run(self, jobs: Sequence[Job], *, case: str, stage: str) -> list[Entry]:
        store = Store(Path(self.store))
        distinct = {job.cell.fingerprint: job for job in jobs}
        entries = {key: entry for key in distinct if (entry := self._reusable(store.find(key)))}
        announce(Progress(case, stage, len(entries), len(distinct)))
        cancelled = threading.Event()
        with ThreadPoolExecutor(self._at_a_time) as pool:
            try:
                pending = [job for key, job in distinct.items() if key not in entries]
                futures = [
                    pool.submit(execute, job, store, self._allowance(job), cancelled) for job in pending
                ]
                for future in as_completed(futures):
                    entries[future.result().fingerprint] = future.result()
                    announce(Progress(case, stage, len(entries), len(distinct)))
            finally:
                cancelled.set()
                pool.shutdown(cancel_futures=True)
        return [entries[job.cell.fingerprint] for job in jobs]

    @property
    def _at_a_time(self) -> int:
        cores = int(joblib.cpu_count())  # unlike os.cpu_count, it heeds affinity and container quotas
        return min(self.jobs or cores, cores)

    def _allowance(self, job: Job) -> Allowance:
        together = min(self._at_a_time, job.siblings)
        return Allowance(joblib.cpu_count() // together, together, self.timeout, self.memory_mb)

    def _reusable(self, entry: Entry | None) -> Entry | None:
        if entry is None or not entry.record["reusable"]:
            return None
        return None if self.retry_failed and entry.record["cell"]["outcome"] != Outcome.OK else entry
