"""All that an extension needs: each base class, and the types that its methods take and return.

These names keep working in later releases. docs/architecture.md gives the entry point groups.
"""

from validation_assets.backends.base import Backend, Training
from validation_assets.backends.saved import as_predictor
from validation_assets.capabilities.rules.searchers.base import Searcher
from validation_assets.capabilities.truth.generators.base import Generator, Planted
from validation_assets.capabilities.truth.planted import Truth
from validation_assets.capabilities.truth.prepare_task import Events, LabelWindow, Lookup, PrepareTask
from validation_assets.checks.base import Check, Output
from validation_assets.checks.section import Section
from validation_assets.data.base import Source
from validation_assets.data.roles import TableSettings
from validation_assets.records.cell import Cell
from validation_assets.records.dataset import Array, Dataset, Facts, Schema, Task, splits_table
from validation_assets.records.errors import InputError, UnsupportedError
from validation_assets.records.estimate import Estimate, MetricEstimate
from validation_assets.records.evidence import Evidence, Fold
from validation_assets.records.exhibit import Export, Plot, Prose, Series, Table
from validation_assets.records.finding import Finding
from validation_assets.records.hashing import file_hash, stream
from validation_assets.records.history import EarlierRun, Probed
from validation_assets.records.model import UserPath
from validation_assets.records.predictor import Predictor
from validation_assets.records.probe import Probe, Subject
from validation_assets.records.verdict import Outcome, Verdict
from validation_assets.stats.metrics import Metric, UndefinedError
from validation_assets.stats.scorers import Mean, Scorer
from validation_assets.tables.read import ReadOptions, read_table

__all__ = [
    "Array",
    "Backend",
    "Cell",
    "Check",
    "Dataset",
    "EarlierRun",
    "Estimate",
    "Events",
    "Evidence",
    "Export",
    "Facts",
    "Finding",
    "Fold",
    "Generator",
    "InputError",
    "LabelWindow",
    "Lookup",
    "Mean",
    "Metric",
    "MetricEstimate",
    "Outcome",
    "Output",
    "Planted",
    "Plot",
    "Predictor",
    "PrepareTask",
    "Probe",
    "Probed",
    "Prose",
    "ReadOptions",
    "Schema",
    "Scorer",
    "Searcher",
    "Section",
    "Series",
    "Source",
    "Subject",
    "Table",
    "TableSettings",
    "Task",
    "Training",
    "Truth",
    "UndefinedError",
    "UnsupportedError",
    "UserPath",
    "Verdict",
    "as_predictor",
    "file_hash",
    "read_table",
    "splits_table",
    "stream",
]
