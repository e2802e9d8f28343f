"""The plots and tables that every dossier has, where the evidence allows."""

from validation_assets.pipeline.exhibits.calibration import calibration
from validation_assets.pipeline.exhibits.confusion import confusion
from validation_assets.pipeline.exhibits.curves import cost_against_threshold, ranking_curves
from validation_assets.pipeline.exhibits.fit_time import quality_against_cost
from validation_assets.pipeline.exhibits.regression import regression_plots
from validation_assets.pipeline.exhibits.tested import tested_rows
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Plot, Prose, Table

_BY_TASK = {
    "binary": (ranking_curves, cost_against_threshold, calibration, confusion),
    "multiclass": (calibration, confusion),
    "regression": (regression_plots,),
}


def standard_exhibits(evidence: Evidence) -> list[Table | Plot | Prose]:
    """On the cells that all backends finished, as the metrics are. A log's reference is not drawn."""
    if evidence.facts.known.get("is_reference"):
        return []
    exhibits: list[Table | Plot | Prose] = []
    if evidence.facts.task in _BY_TASK and not evidence.lacks_labels and (tested := tested_rows(evidence)):
        for draw in _BY_TASK[evidence.facts.task]:
            exhibits += draw(evidence, tested)
    return [*exhibits, *quality_against_cost(evidence)]
