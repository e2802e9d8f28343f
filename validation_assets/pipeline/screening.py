"""The checks that need no model, in this process or as a worker's job."""

from dataclasses import dataclass
from functools import partial

from validation_assets.case.case import Case
from validation_assets.case.identity import is_all_own
from validation_assets.pipeline.assess import Assessment, assess, evidence_for
from validation_assets.pipeline.kept import case_fingerprint, kept, write_to_keep
from validation_assets.records.cell import Cell
from validation_assets.records.dataset import Facts
from validation_assets.records.verdict import Outcome
from validation_assets.store.entry import Entry
from validation_assets.store.store import Store
from validation_assets.store.tables import LazyTables
from validation_assets.workers.job import Job, Workplace


def screened(case: Case, data: Entry, split: Entry, store: Store | None) -> Assessment:
    work = partial(_assessed, case, data, split)
    return kept(store, case_fingerprint(case, data, split), work) if store and can_be_kept(case) else work()


def can_be_kept(case: Case) -> bool:
    """Another package's check may read what no fingerprint covers."""
    return all(is_all_own(check) for check in case.all_checks() if check.phase == "data")


def screening_job(case: Case, data: Entry, split: Entry) -> Job:
    """Leaves in the store what `screened` would."""
    own = case_fingerprint(case, data, split)
    cell = Cell(backend="", split="", seed=0, outcome=Outcome.MISSING, step="screening", fingerprint=own)
    return Job(cell, _Screening(case), (data, split))


@dataclass(frozen=True)
class _Screening:
    case: Case

    def __call__(self, cell: Cell, place: Workplace) -> Cell:
        write_to_keep(_assessed(self.case, *place.inputs), place.folder)
        return cell


def _assessed(case: Case, data: Entry, split: Entry) -> Assessment:
    tables = LazyTables(data.tables.sources | split.tables.sources)
    return assess(case, evidence_for(case, Facts.model_validate(data.record["facts"]), tables), ["data"])
