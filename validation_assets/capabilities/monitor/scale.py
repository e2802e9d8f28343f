"""Between a metric's value, its loss, and its drop from a base."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from validation_assets.stats.metrics import Metric


@dataclass(frozen=True)
class LossScale:
    """Each method takes numbers or arrays. A drop is positive when worse."""

    metric: Metric
    power: int

    @property
    def sign(self) -> float:
        return -1.0 if self.metric.higher_is_better else 1.0

    def loss(self, value: Any) -> Any:
        return self.sign * np.maximum(value, 0) ** self.power if self.power > 1 else self.sign * value

    def value(self, loss: Any) -> Any:
        return np.maximum(self.sign * loss, 0) ** (1 / self.power) if self.power > 1 else self.sign * loss

    def dropped(self, base: Any, drop: float) -> Any:
        """The loss that is worse than the loss `base` by `drop`."""
        value = self.value(base)
        return self.loss(value * (1 + drop) if self.metric.relative else value + self.sign * drop)

    def slope(self, base: Any, drop: float) -> Any:
        """The derivative of `dropped` by `base`."""
        if self.metric.relative:
            return (1 + drop) ** self.power
        return (
            (self.value(self.dropped(base, drop)) / self.value(base)) ** (self.power - 1)
            if self.power > 1
            else 1.0
        )

    def drop(self, base: Any, loss: Any) -> Any:
        change = self.sign * (self.value(loss) - self.value(base))
        return change / self.value(base) if self.metric.relative else change
