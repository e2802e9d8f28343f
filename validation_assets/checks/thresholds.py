"""The thresholds on which a finding depends, in words and as details."""

from collections.abc import Sequence

import numpy as np

from validation_assets.records.decision import RuleSource
from validation_assets.records.evidence import Fold
from validation_assets.records.finding import Finding

_ORIGINS: dict[RuleSource, str] = {
    "model": " (the model's own)",
    "costs": " (implied by the costs)",
    "goal": " (chosen on training rows)",
}


def thresholds_of(folds: Sequence[Fold], backend: str) -> list[float]:
    """One a fold. Empty where the backend has none: it names labels, or one of many classes."""
    return [
        0.5 if rule.threshold is None else rule.threshold
        for fold in folds
        if (rule := fold.rule(backend)).source != "labels" and not rule.unknown
        if fold.predictions[backend].ndim == 1
    ]


def threshold_phrase(folds: Sequence[Fold], backends: Sequence[str]) -> str:
    """Such as "at the threshold 0.2", or one such phrase for each backend where they differ."""
    phrases = {backend: _phrase(folds, backend) for backend in backends}
    if len(set(phrases.values())) == 1:
        return phrases[backends[0]]
    return " and ".join(f"{phrase} for {backend}" for backend, phrase in phrases.items())


def stating_thresholds(finding: Finding, folds: Sequence[Fold], backends: Sequence[str]) -> Finding:
    """`details["thresholds"]` holds each backend's median over the folds."""
    if not folds or any(fold.obstacle(backend) for fold in folds for backend in backends):
        return finding
    medians = {name: float(np.median(own)) for name in backends if (own := thresholds_of(folds, name))}
    if not medians and all(folds[0].rule(name).source == "default" for name in backends):
        return finding
    message = f"{finding.message} Decided {threshold_phrase(folds, backends)}."
    return finding.model_copy(
        update={"message": message, "details": finding.details | {"thresholds": medians}}
    )


def _phrase(folds: Sequence[Fold], backend: str) -> str:
    source = folds[0].rule(backend).source
    if not (thresholds := thresholds_of(folds, backend)):
        without = {"labels": "by the labels given", "costs": "by least expected cost"}
        return without.get(source, "by the likeliest class")
    least, most = (f"{end(thresholds):.4g}" for end in (min, max))
    where = f"at the threshold {least}" if least == most else f"at thresholds from {least} to {most}"
    return where + _ORIGINS.get(source, "")
