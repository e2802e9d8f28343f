from collections.abc import Iterator

from validation_assets.checks.base import Check, Output
from validation_assets.checks.split.trained_on_future import without_time
from validation_assets.records.errors import listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.exhibit import Table
from validation_assets.records.verdict import Verdict

_Row = tuple[str, str]
"""A status and what was done."""

_PREVENTED = "prevented"
_WORST_FIRST = (Verdict.FAIL, Verdict.INCONCLUSIVE, Verdict.NOT_CHECKED, Verdict.PASS, Verdict.NOT_APPLICABLE)
_FEATURE_CHECKS = (
    "target_copy",
    "missingness_leak",
    "target_from_pair",
    "unavailable_column",
    "suspicious_score",
    "key_columns",
)
_POPULATION = (
    "Nothing shows that the test rows resemble the rows that the model will meet. "
    'To check it, give an unlabelled sample of those as "population".'
)


class LeakageKinds(Check):
    """Lists Kapoor and Narayanan's eight kinds of leakage, each as measured, prevented or not checked.

    Its own finding is the kind that no table can show about itself: test rows unlike the population that
    the model will meet. It blocks nothing. To have it measured, give a sample as `population`.
    """

    check: str = "leakage_kinds"

    family = "leak"
    phase = "findings"
    default = True

    def evaluate(self, evidence: Evidence) -> Iterator[Output]:
        is_sampled = any(finding.check == "resembles_population" for finding in evidence.findings)
        kinds = {
            "No test set": _test_set(evidence),
            "Preprocessing on test rows": _train_only(
                evidence, "Imputation, scaling and encoding are fitted"
            ),
            "Feature selection on test rows": _train_only(
                evidence, "Any choice of features by the target is made"
            ),
            "Duplicates across the split": _measured(evidence, "duplicate_rows", "near_duplicates"),
            "Illegitimate features": _measured(evidence, *_FEATURE_CHECKS),
            "Training on the future": _future(evidence),
            "Dependent training and test rows": _measured(evidence, "group_overlap", "undeclared_group"),
            "Test rows unlike the population": _measured(evidence, "resembles_population")
            if is_sampled
            else (Verdict.NOT_CHECKED, _POPULATION),
        }
        yield Table(
            title="The eight kinds of leakage",
            caption="After Kapoor and Narayanan. Work done on the table before Assay read it cannot be seen.",
            section="coverage",
            columns=("Kind", "Status", "What was done"),
            rows=[(kind, str(status), done) for kind, (status, done) in kinds.items()],
        )
        if is_sampled:
            yield self.finding(
                Verdict.NOT_APPLICABLE, "A sample of the population was given.", required=False
            )
        else:
            yield self.finding(
                Verdict.NOT_CHECKED, _POPULATION, required=False, subject=("target population",)
            )


def _measured(evidence: Evidence, *checks: str) -> _Row:
    findings = [finding for finding in evidence.findings if finding.check in checks]
    if not findings:
        return Verdict.NOT_CHECKED, f"The case does not run {listed(checks)}."
    counted = [finding for finding in findings if finding.required] or findings
    worst = min((finding.verdict for finding in counted), key=_WORST_FIRST.index)
    deciding = [finding for finding in counted if finding.verdict is worst]
    if worst is Verdict.PASS:
        reviewed = [
            name
            for found in deciding
            if "reviewed" in found.details
            for name in found.subject or [found.check]
        ]
        settled = f" Settled by review: {listed(dict.fromkeys(reviewed))}." if reviewed else ""
        gaps = "".join(f" {found.message}" for found in findings if found.verdict is Verdict.NOT_CHECKED)
        return (
            worst,
            f"Measured by {listed(dict.fromkeys(found.check for found in deciding))}.{settled}{gaps}",
        )
    if worst in (Verdict.NOT_CHECKED, Verdict.NOT_APPLICABLE):
        return worst, " ".join(dict.fromkeys(finding.message for finding in deciding))
    named = (
        f"{found.check} ({listed(found.subject)})" if found.subject else found.check for found in deciding
    )
    return worst, f"See {listed(named)}."


def _trained_elsewhere(evidence: Evidence) -> str:
    return listed(sorted(evidence.fixed_backends))


def _test_set(evidence: Evidence) -> _Row:
    status, done = _measured(evidence, "valid_partition")
    if status != Verdict.FAIL and (saved := _trained_elsewhere(evidence)):
        return (
            Verdict.NOT_CHECKED,
            f"The training rows of {saved} are unknown, and may include these test rows.",
        )
    return status, done


def _train_only(evidence: Evidence, step: str) -> _Row:
    status, done = _measured(evidence, "inference_consistency")
    if status == Verdict.FAIL:
        return status, f"Test rows may inform one another. {done}"
    if saved := _trained_elsewhere(evidence):
        return Verdict.NOT_CHECKED, f"{saved} came already fitted, on rows that are unknown."
    if not evidence.backends:
        return Verdict.NOT_APPLICABLE, "Nothing was fitted."
    return _PREVENTED, f"{step} inside the backend, which is given training rows only."


def _future(evidence: Evidence) -> _Row:
    if evidence.facts.time:
        return _measured(evidence, "trained_on_future")
    return Verdict.NOT_CHECKED, without_time(evidence)
