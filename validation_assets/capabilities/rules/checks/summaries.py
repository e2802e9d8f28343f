"""The tables that say what was searched, run by run and rule by rule."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from validation_assets.capabilities.rules.checks.tally import ALL_RUNS, THIS_RUN, Searched
from validation_assets.capabilities.rules.domain.schema import Domain
from validation_assets.records.exhibit import Export, Table

_SIDE_BY_SIDE = 5
_OVERALL = {
    "starting_rows": "Starting rows",
    "out_of_domain": "Rows excluded as out of domain",
    "mispredicted": "Mispredicted starting rows",
    "rules": "Rules",
    "verifications": "Verifications",
    "proved": "Proved verifications",
    "revealing_rows": "Inconsistency-revealing rows",
    "consistency_rate": "Consistency rate",
    "evaluations": "Points evaluated",
    "violations": "Violations",
    "compliance_rate": "Compliance rate",
    "infeasible_points": "Infeasible points",
    "mean_deviation": "Mean deviation",
    "largest_deviation": "Largest deviation",
}
_BY_RULE = {
    "verifications": "Verified",
    "revealing_rows": "Revealing",
    "proved": "Proved",
    "consistency_rate": "Consistency",
    "violations": "Violations",
    "compliance_rate": "Compliance",
    "infeasible_points": "Infeasible",
    "mean_deviation": "Mean dev.",
    "largest_deviation": "Largest dev.",
}


def results(searches: Sequence[Searched], domain: Domain) -> pd.DataFrame:
    """A line for each backend, run and rule. An empty `rule` is all rules, and the run `total` all runs."""
    lines = []
    for searched in searches:
        runs: list[str | None] = [*searched.runs, ALL_RUNS] if len(searched.runs) > 1 else [THIS_RUN]
        for run in runs:
            known = set(searched.table("rows", run)["rule"])
            head: dict[str, Any] = {
                "backend": searched.backend,
                "run": "total" if run is None else run or "this run",
            }
            if run is not None:
                about = searched.about(run)[["pop_size", "max_iters", "search_seed"]]
                head |= {"searcher": searched.searcher(run), **about}
            for rule in (None, *(name for name in domain.rules if name in known)):
                lines.append(head | {"rule": rule or ""} | searched.tally(run, rule))
    return pd.DataFrame(lines, dtype=object)


def summaries(searches: Sequence[Searched], domain: Domain) -> Iterator[Table | Export]:
    yield Table(
        title="Models put to the rules",
        caption="A backend that learns is searched as fitted on the first split and seed.",
        columns=("Backend", "Model", "Version", "Framework"),
        rows=tuple((each.backend, *each.about()[["model", "version", "framework"]]) for each in searches),
    )
    table = results(searches, domain)
    for searched in searches:
        own = table[table["backend"] == searched.backend]
        shown = own[own["run"].isin(own["run"].unique()[-_SIDE_BY_SIDE - 1 :])]
        yield _overall(searched, shown[shown["rule"] == ""])
        yield _by_rule(searched, shown[shown["rule"] != ""], domain)
    yield from _constraints(searches, domain)
    yield from _replays(searches)
    yield Export(
        "rule_results",
        table.astype({"backend": str}).convert_dtypes(),
        "The search in numbers, by run and rule.",
    )


def _overall(searched: Searched, runs: pd.DataFrame) -> Table:
    shown = [searched.about(run) for run in searched.runs[-_SIDE_BY_SIDE:]]
    settings = [{"Searcher": own["searcher"], **json.loads(own["parameters"])} for own in shown]
    total = [None] * (len(runs) - len(shown))
    how = [
        (name, *(own.get(name) for own in settings), *total)
        for name in dict.fromkeys(name for own in settings for name in own)
    ]
    names = {"pop_size": "Population", "max_iters": "Iterations", "search_seed": "Seed"}
    caption = (
        "A verification is one starting row under one rule. Consistency is the share of them without a "
        "counterexample, and compliance the share of evaluated points that obey."
    )
    if len(searched.runs) > 1:
        caption += (
            f" The total is over {len(searched.runs)} runs of this model version, and counts a row once."
        )
    return Table(
        title=f"Rule search: {searched.backend}",
        caption=caption,
        columns=(
            "",
            *(run[:8].capitalize() if " " in run or run == "total" else run[:8] for run in runs["run"]),
        ),
        rows=(*how, *((label, *runs[name]) for name, label in (names | _OVERALL).items())),
    )


def _by_rule(searched: Searched, lines: pd.DataFrame, domain: Domain) -> Table:
    several = len(searched.runs) > 1
    rows = [
        (rule, *([line["run"][:8]] * several), *line[list(_BY_RULE)])
        for rule in domain.rules
        for _, line in lines[lines["rule"] == rule].iterrows()
    ]
    return Table(
        title=f"By rule: {searched.backend}",
        caption="The first three columns count starting rows. A deviation is how far a row's worst "
        "answer lies beyond what the rule allows.",
        columns=("Rule", *(["Run"] * several), *_BY_RULE.values()),
        rows=tuple(rows),
    )


def _constraints(searches: Sequence[Searched], domain: Domain) -> Iterator[Table]:
    rows = []
    for searched in searches:
        excluded = searched.table("exclusions").groupby("constraint")["rows"].sum()
        refused = searched.table("refusals").groupby("constraint")["points"].sum()
        for name in dict.fromkeys([*excluded.index, *refused.index]):
            formula = domain.constraints[name].formula if name in domain.constraints else ""
            rows.append(
                (searched.backend, name, formula, int(excluded.get(name, 0)), int(refused.get(name, 0)))
            )
    if rows:
        yield Table(
            title="Unsatisfied constraints",
            caption="A row or a point that breaks one is left out, and never reaches the model.",
            section="coverage",
            columns=("Backend", "Constraint", "Formula", "Rows excluded", "Points skipped"),
            rows=tuple(rows),
        )


def _replays(searches: Sequence[Searched]) -> Iterator[Table]:
    rows = [
        (
            searched.backend,
            line.rule,
            line.stored,
            line.broken,
            line.tried - line.broken,
            line.stored - line.tried,
        )
        for searched in searches
        for line in searched.table("replays").itertuples()
        if line.stored
    ]
    if rows:
        yield Table(
            title="Counterexamples replayed from earlier runs",
            caption="Those that lack a column of this model, or lie outside the domain, are not replayable.",
            columns=("Backend", "Rule", "Stored", "Still violate", "Fixed", "Not replayable"),
            rows=tuple(rows),
        )
