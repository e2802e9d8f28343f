"""The grades of a case, joined to what each output was an answer to."""

from collections.abc import Iterator

import pandas as pd

from validation_assets.capabilities.documents.reply import NOTHING_WITHHELD
from validation_assets.checks.base import Check
from validation_assets.records.estimate import Estimate
from validation_assets.records.evidence import Evidence
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict


def item_scores(evidence: Evidence, backend: str) -> pd.DataFrame:
    """One row a graded item, with `share` (of its full marks), `case`, `withheld` and the axes."""
    if (key := ("item_scores", backend)) not in evidence.memo:
        grades = evidence.tables["grades"]
        own = grades[(grades["backend"] == backend) & (grades["status"] == "graded")]
        about = evidence.examples[["case", "variant", "sample", "withheld", *axes(evidence)]]
        evidence.memo[key] = own.join(about, on="row").assign(share=own["score"] / own["max_score"])
    scores: pd.DataFrame = evidence.memo[key]
    return scores


def every_grade(evidence: Evidence) -> pd.DataFrame:
    """As `item_scores`, for all backends together and without the axes."""
    if "every_grade" not in evidence.memo:
        grades = evidence.tables["grades"]
        graded = grades[grades["status"] == "graded"].join(evidence.examples[["case", "withheld"]], on="row")
        evidence.memo["every_grade"] = graded.assign(
            share=graded["score"] / graded["max_score"], backend=graded["backend"].astype(str)
        )
    scores: pd.DataFrame = evidence.memo["every_grade"]
    return scores


def paired_items(evidence: Evidence, first: str, second: str) -> dict[str, pd.DataFrame]:
    """Each backend's baseline items, for the requests on which both have grades."""
    old, new = (baseline(item_scores(evidence, name)) for name in (first, second))
    both = old[["seed", "row"]].drop_duplicates().merge(new[["seed", "row"]].drop_duplicates())
    return {first: old.merge(both), second: new.merge(both)}


def output_scores(items: pd.DataFrame) -> pd.DataFrame:
    """One row an output, whose `score` is the plain mean of its graded items."""
    by_output = items.groupby(["seed", "row"], sort=False)
    return by_output.first().assign(**by_output[["score", "max_score"]].mean()).reset_index()


def baseline(scores: pd.DataFrame) -> pd.DataFrame:
    return scores[scores["withheld"] == NOTHING_WITHHELD]


def axes(evidence: Evidence) -> list[str]:
    return list(evidence.facts.known.get("axes", ()))


def judged(evidence: Evidence) -> list[str]:
    """The backends whose outputs could be put before the judge."""
    return evidence.backends if "grades" in evidence.tables else []


def is_fixed(evidence: Evidence, backend: str) -> bool:
    """Whether its outputs were recorded once a case, and so cannot answer to a distortion."""
    outputs = evidence.tables["outputs"]
    return bool(outputs.loc[outputs["backend"] == backend, "fixed"].any())


def nothing_judged(check: Check, evidence: Evidence) -> Iterator[Finding]:
    if evidence.facts.task != "generation":
        yield check.finding(Verdict.NOT_APPLICABLE, "The case has no outputs for a judge to grade.")
    elif not judged(evidence):
        yield check.finding(Verdict.NOT_CHECKED, "No output was graded.")


def spoken(estimate: Estimate) -> str:
    if estimate.value is None:
        return "unknown"
    known = estimate.low is not None and estimate.high is not None
    return f"{estimate.value:.2f}" + (f" ({estimate.low:.2f} to {estimate.high:.2f})" if known else "")
