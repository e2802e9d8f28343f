"""Handing row weights to an estimator in scikit-learn's style."""

from typing import Any

from validation_assets.records.dataset import Array


def fit_weighted(model: Any, features: Any, y: Any, weights: Array | None) -> dict[str, bool]:
    """Fits with the weights if the model, or a pipeline's last step, takes them. Returns if it did."""
    from sklearn.pipeline import Pipeline
    from sklearn.utils.validation import has_fit_parameter

    last, prefix = model, ""
    while isinstance(last, Pipeline):
        last, prefix = last.steps[-1][1], f"{prefix}{last.steps[-1][0]}__"
    taken = weights is not None and has_fit_parameter(last, "sample_weight")
    model.fit(features, y, **({f"{prefix}sample_weight": weights} if taken else {}))
    return {} if weights is None else {"fitted_with_weights": taken}
