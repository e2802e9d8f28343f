"""Cases that bring their own predictions, so that nothing has to run before the checks."""

from validation_assets.case.case import Case
from validation_assets.pipeline.assess import evidence_for
from validation_assets.pipeline.conclude import conclude
from validation_assets.records.cell import Cell
from validation_assets.records.dataset import Dataset
from validation_assets.records.result import CaseResult
from validation_assets.records.verdict import Outcome
from validation_assets.store.store import Store


def conclude_answered(
    case: Case, dataset: Dataset, store: Store | None, *, smoke: bool = False, release: str | None = None
) -> CaseResult:
    """Nothing is written without a store."""
    labelling = dataset.facts.known.get("labels_only", ())
    thresholds = dataset.facts.known.get("own_thresholds", {})
    cells = [
        Cell(
            backend=backend,
            split=str(split),
            seed=0,
            outcome=Outcome.OK,
            threshold=thresholds.get(backend),
            labels_only=backend in labelling,
        )
        for backend in case.data.own_backends()
        for split in dataset.tables["predictions"]["split"].cat.categories
    ]
    tables = {"examples": dataset.examples, "rows": dataset.rows, **dataset.tables}
    return conclude(
        case, evidence_for(case, dataset.facts, tables, cells), store, smoke=smoke, release=release
    )
