"""What a worker does for one probe. All that this module imports enters every probe's fingerprint."""

from dataclasses import dataclass
from functools import partial

from validation_assets.pipeline.fitting import MODEL_FILE, load_predictor, rows_of
from validation_assets.records.cell import Cell
from validation_assets.records.probe import Probe, Subject
from validation_assets.store.entry import dataset_of
from validation_assets.store.tables import write_table
from validation_assets.workers.job import Workplace


@dataclass(frozen=True)
class Probing:
    probe: Probe

    def __call__(self, cell: Cell, place: Workplace) -> Cell:
        data, split, fit = place.inputs
        train, test = rows_of(split, cell.split)
        subject = Subject(
            backend=cell.backend,
            split=cell.split,
            seed=cell.seed,
            dataset=dataset_of(data, with_given=True),
            train=train,
            test=test,
            load_predictor=partial(load_predictor, fit.path / MODEL_FILE),
            tables=fit.tables,
            threads=place.threads,
            journal=place.journal,
        )
        for name, table in self.probe.run(subject).items():
            write_table(table, place.folder / f"{name}.parquet")
        return cell
