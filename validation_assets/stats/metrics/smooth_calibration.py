from validation_assets.records.dataset import Array, Task
from validation_assets.stats.calibration import CalibrationError, overlapping_bins
from validation_assets.stats.metrics.base import CLASSIFICATION, Allowance, LimitingUnits, Metric
from validation_assets.stats.scorers import Scorer


class SmoothCalibrationMetric(Metric):
    """The calibration error over four overlapping bins with no edges, less the share that noise adds."""

    name: str = "smooth_calibration"
    label: str = "smooth calibration error"
    tasks: tuple[Task, ...] = CLASSIFICATION
    higher_is_better: bool = False
    bounds: tuple[float, float] = (0.0, 1.0)
    margin: float = 0.03
    needs_probabilities: bool = True
    relative: bool = False
    allowance: Allowance = "none"
    limiting_units: LimitingUnits = "minority_classes"
    rewards_constant: bool = True
    on_request: bool = True
    position: int = 71

    def build(self, y: Array, prediction: Array) -> Scorer:
        return CalibrationError(y, prediction, binning=overlapping_bins)
