"""Cases that bring their own predictions, so that nothing has to run before the checks."""

from validation_assets.case.case import Case
from validation_assets.pipeline.assess import evidence_for
from validation_assets.pipeline.conclude import conclude
from validation_assets.records.cell import Cell
from validation_assets.records.dataset import Dataset
from validation_assets.records.evidence import Evidence
from validation_assets.records.result import CaseResult
from validation_assets.records.verdict import Outcome
from validation_assets.store.store import Store


def conclude_answered(
    case: Case, dataset: Dataset, store: Store | None, *, smoke: bool = False, release: str | None = None
) -> CaseResult:
    """Nothing is written without a store."""
    return conclude(case, answered_evidence(case, dataset, store), store, smoke=smoke, release=release)


def answered_evidence(case: Case, dataset: Dataset, store: Store | None) -> Evidence:
    labelling = dataset.facts.known.get("labels_only", ())
    thresholds = dataset.facts.known.get("own_thresholds", {})
    answered = set(dataset.tables["predictions"]["backend"].unique())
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
        if backend in answered
        for split in dataset.tables["predictions"]["split"].cat.categories
    ]
    tables = {"examples": dataset.examples, "rows": dataset.rows, **dataset.tables}
    evidence = evidence_for(case, dataset.facts, tables, cells)
    for section in case.sections:
        evidence = section.summarise(evidence, store) if store else evidence
    return evidence
