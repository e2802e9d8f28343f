from collections.abc import Iterator
from typing import Any

from validation_assets.checks.base import Check, Output
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.figures import figure
from validation_assets.records.finding import Finding
from validation_assets.records.long_arrays import joined, picked
from validation_assets.records.verdict import Verdict
from validation_assets.stats.metrics import are_probabilities
from validation_assets.stats.skill import Skill, equal_to_target, skill_in

_CLEARLY = 3
"""Standard errors. A model that has learned nothing goes so far once in 700 times."""
_WORSE, _FAR_WORSE = 1.1, 2.0
"""Times a constant's squared error. Shuffling a model's rows gives 1 plus the share that it explained."""
_UNEXPLAINED = 0.02
_ASK_ORDER = "Are its columns in another order than the table's? List them with --model-columns."


class PlausibleAnswers(Check):
    """Detects a model whose answers cannot be what its maker meant.

    It looks for a ranking clearly worse than chance, answers equal to the target, and an error far above a
    constant's. Any candidate beats such an incumbent, and a rule proved on it says nothing. Answer the
    finding's question. If the model really is like that, list the check and the model under `reviewed`.
    """

    check: str = "plausible_answers"
    learners: tuple[str, ...] = ()
    """Backends that Assay fits, to look at too. Saved models and prediction files always are."""

    family = "data"
    reviewable = True
    turn = -1  # other checks ask whether it has a doubt

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        fitted_here = {cell.backend for cell in evidence.fits if cell.cost.fit_seconds is not None}
        fitted_here -= evidence.fixed_backends
        names = [name for name in evidence.backends if name not in fitted_here or name in self.learners]
        if evidence.facts.task == "generation" or not names:
            yield self.finding(Verdict.NOT_APPLICABLE, "No model has answers to look at.", required=False)
            return
        for name in names:
            yield self._looked_at(evidence, name, is_learner=name in fitted_here)

    def _looked_at(self, evidence: Evidence, name: str, *, is_learner: bool) -> Finding:
        settings = next(cell.settings for cell in evidence.fits if cell.backend == name and not cell.failed)
        notes = list(_assumptions(evidence, name, settings))
        folds = [] if evidence.lacks_labels else evidence.folds([name])
        if (skill := skill_in(evidence, folds, name)) is None:
            if misfed := _misfed(settings):
                message = " ".join([f"The answers of {name} {misfed}", *notes])
                return self.finding(Verdict.INCONCLUSIVE, message, backend=name)
            message = " ".join([f"Without labels that vary, the answers of {name} cannot be judged.", *notes])
            return self.finding(Verdict.NOT_CHECKED, message, backend=name, required=False)
        rows = joined([fold.rows for fold in folds])
        answers = joined([fold.predictions[name] for fold in folds])
        # A learner that reproduces the target has found a leak, which other checks name.
        if not is_learner and equal_to_target(
            picked(evidence.y, rows), answers, bool(evidence.facts.classes)
        ):
            doubt: str | None = (
                f"equal the target in all {len(rows):,} rows. Is the target among its inputs or in the "
                "prediction column, or was it trained on these rows?"
            )
        else:
            is_scored = name not in evidence.labels_only and (
                not evidence.facts.classes or are_probabilities(answers)
            )
            doubt = _doubt(skill, evidence, settings, is_scored=is_scored) or _misfed(settings)
        said = f"The answers of {name} {doubt}" if doubt else f"The answers of {name} are plausible."
        return self.finding(
            Verdict.INCONCLUSIVE if doubt else Verdict.PASS,
            " ".join([said, *notes]),
            backend=name,
            details={"ranking_z": skill.ranking_z, "error_over_constant": skill.error_ratio},
        )


def _doubt(skill: Skill, evidence: Evidence, settings: dict[str, Any], *, is_scored: bool) -> str | None:
    facts, order = evidence.facts, ""
    if settings.get("column_order_assumed"):
        order = f"{_ASK_ORDER} "
    if (inverted := skill.ranking_z < -_CLEARLY).any():
        if facts.task == "binary":
            question = f'Is its probability that of "{facts.classes[0]}", and not of "{facts.classes[1]}"?'
        else:
            question = "Are its classes in another order?" if facts.classes else "Is its sign reversed?"
        some = "" if inverted.all() else " for some classes"
        return f"rank the rows clearly worse than chance{some}. {order}{question}"
    if is_scored and skill.excess_error_z > _CLEARLY:
        error = f"have {figure(skill.error_ratio)} times the squared error of a constant"
        if skill.error_ratio > _WORSE and not skill.is_shown:
            return f"{error}, and no bearing on the target. {order}Are its rows misaligned with the labels?"
        # A classifier with balanced class weights is far from calibrated, and still means what it says.
        if skill.error_ratio > _FAR_WORSE and not facts.classes:
            return f"{error}. {order}Does it answer in other units, or on a log scale?"
        if order and skill.error_ratio > _WORSE:
            return f"{error}. {order.strip()}"
    if order and not skill.is_shown:
        return f"are no better than chance. {order.strip()}"
    if (share := settings.get("decisions_unexplained", 0)) > _UNEXPLAINED:
        return (
            f"do not give its own decisions: in {share:.1%} of rows its predict names another class than its "
            "probabilities do. Does it apply a rule of its own? Then give Assay its labels."
        )
    return None


def _misfed(settings: dict[str, Any]) -> str | None:
    if names := settings.get("misplaced_columns"):
        return f"come from trees that split {listed(names)} outside their values. {_ASK_ORDER}"
    if names := settings.get("unheard_gaps"):
        return (
            f"take the gaps in {listed(names)} for an unknown level. pandas reads them as NaN from CSV and "
            "as None from Parquet, and the model knows the other kind. Was it trained on that? Then save "
            "the table in the other format, or pass the DataFrame to audit()."
        )
    return None


def _assumptions(evidence: Evidence, name: str, settings: dict[str, Any]) -> Iterator[str]:
    thresholds = {cell.threshold for cell in evidence.fits if cell.backend == name} - {None}
    if thresholds:
        cuts = listed(f"{threshold:.4g}" for threshold in sorted(filter(None, thresholds)))
        yield f'It decides for "{evidence.facts.classes[-1]}" from its own threshold of {cuts or 0}.'
    if name in evidence.labels_only:
        yield "It gives labels, so only metrics of labels apply."
    if settings.get("column_order_assumed"):
        yield f"It names no columns, and got them in the table's order: {listed(settings['columns'], 8)}."
    if retyped := settings.get("retyped"):
        yield f"It takes {listed(f'{column} as {kind}' for column, kind in retyped.items())}."
    if others := [column for column in settings.get("columns", ()) if column not in evidence.facts.features]:
        yield f"It also reads {listed(others)}, which the leak checks do not screen."
