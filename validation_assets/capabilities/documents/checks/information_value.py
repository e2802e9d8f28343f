import json
from collections.abc import Iterator

import numpy as np
import pandas as pd
from pydantic import Field

from validation_assets.capabilities.documents.checks import scores
from validation_assets.capabilities.documents.checks.correction import MEAN_SCORE, Correction
from validation_assets.capabilities.documents.checks.human_sample import has_human_grades
from validation_assets.checks.base import Check, Output
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Table
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict
from validation_assets.stats.means import mean_interval

_NEAR_ZERO = 0.02


class InformationValue(Check):
    """Detects a critical document on which the answers do not depend.

    A document's value is the baseline's mean score less the mean where only that document is withheld, paired
    by case. Near zero, the model ignores the document, or the rubric asks for nothing in it, or another
    document says the same. Documents that are not marked critical are measured and not judged. Add an item
    that only this document can answer; if it still fails, mend the prompt.
    """

    check: str = "information_value"
    at_least: float | None = Field(None, gt=0, allow_inf_nan=False)
    """The least value of a critical document. By default 0.02."""

    family = "rubric"

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        yield from scores.nothing_judged(self, evidence)
        if not (backends := scores.judged(evidence)):
            return
        planned, findings = set(evidence.examples["withheld"]), []
        for document in evidence.facts.known["documents"]:
            name, critical = document["name"], document["critical"]
            if json.dumps([name]) in planned:
                findings += [self._of(evidence, backend, name, critical) for backend in backends]
            elif critical:
                message = f'"{name}" is marked critical, and this battery never withholds it alone.'
                findings.append(self.finding(Verdict.NOT_CHECKED, message, subject=[name]))
        if self.at_least is not None and not any(each.required for each in findings):
            message = "information_value_min is set, and no document is marked critical."
            findings.append(self.finding(Verdict.NOT_CHECKED, message))
        yield from findings or [self.finding(Verdict.NOT_APPLICABLE, "No document is withheld alone.")]
        if measured := [each for each in findings if each.value is not None]:
            yield Table(
                title="Information values",
                caption="How much the mean score falls when one document is withheld, paired by case.",
                columns=("Document", "Model", "Value", "From", "To", "Verdict"),
                rows=[
                    [
                        *each.subject,
                        each.backend,
                        each.value,
                        each.low,
                        each.high,
                        each.verdict.value if each.required else "not critical",
                    ]
                    for each in measured
                ],
            )

    def _of(self, evidence: Evidence, backend: str, document: str, critical: bool) -> Finding:
        items = scores.item_scores(evidence, backend)
        outputs = scores.output_scores(items)
        about = {"backend": backend, "subject": [document], "required": critical}
        drops = _drops(outputs, document, ["case"])
        if not len(drops):
            message = f'No case was graded both with and without "{document}".'
            return self.finding(Verdict.NOT_CHECKED, message, **about)
        # A case unlike those seen may need the document not at all, or for every point.
        bounds = min(float(drops.min()), 0.0), float(outputs["max_score"].max())
        estimate = mean_interval(drops, bounds=bounds, estimand="fall in mean score without the document")
        measured = estimate.model_dump(include={"value", "low", "high", "method"}) | about
        message = f'Without "{document}", {backend} loses {scores.spoken(estimate)} over {len(drops)} cases.'
        if scores.is_fixed(evidence, backend):
            message = f'The outputs of {backend} are recordings, none of them made without "{document}".'
            return self.finding(Verdict.NOT_CHECKED, message, **about)
        if not critical:
            return self.finding(Verdict.NOT_APPLICABLE, f"{message} It is not marked critical.", **measured)
        others = [axis for axis in scores.axes(evidence) if axis != "ablation"]
        alike = _drops(items, document, ["case", "item", *others])
        if len(drops) > 1 and len(alike) and not alike.any():
            message = (
                f'"{document}" is marked critical, yet withholding it changed no grade of {backend} in '
                f"any of the {len(drops)} cases. The answers do not depend on it."
            )
            return self.finding(Verdict.FAIL, message, **measured)
        limit = self.at_least or _NEAR_ZERO
        if drops.mean() < limit:
            message += " It is marked critical, yet the answers hardly depend on it."
        if drops.mean() >= limit and has_human_grades(evidence):
            without = items[items["withheld"] == json.dumps([document])]
            sides = scores.baseline(items), without
            people = Correction.of_part(evidence, estimate, *sides, figure=MEAN_SCORE).corrected
            # Few graded outputs lack this one document, so they can overrule the judge but not replace it.
            if people and people.value is not None and people.value < limit:
                estimate = people
                message += f" But by people's grades it loses {scores.spoken(people)}."
        source = "default" if self.at_least is None else "user"
        finding = self.against_limit(estimate, limit, message, at_least=True, limit_source=source, **about)
        if finding.verdict is Verdict.PASS and not (len(alike) and alike.mean() >= limit):
            message += (
                " Other distortions differ as well, and may be the cause. Withhold it from the baseline."
            )
            return finding.model_copy(update={"verdict": Verdict.INCONCLUSIVE, "message": message})
        return finding


def _drops(scored: pd.DataFrame, document: str, paired_by: list[str]) -> np.ndarray:
    without = scored[scored["withheld"] == json.dumps([document])]
    whole, partial = (each.groupby(paired_by)["score"].mean() for each in (scores.baseline(scored), without))
    return np.asarray((whole - partial).dropna().round(12))
