"""What a reader wants first: who is better, by how much, at what threshold and cost, and on what evidence."""

from collections.abc import Iterator

from validation_assets.dossier.bars import bar_against_limit
from validation_assets.dossier.blocks import Grid, ListEntry, badge
from validation_assets.dossier.findings import figures, merged
from validation_assets.dossier.wording import counted, interval, number
from validation_assets.records.errors import listed
from validation_assets.records.finding import Finding
from validation_assets.records.result import CaseResult
from validation_assets.records.verdict import Verdict
from validation_assets.stats.metrics import METRICS

_MOST_DECIDING = 5
_COST = "expected_cost"


def plain_answer(case: CaseResult, digits: int = 3) -> list[str]:
    """A sentence each. A finding with `details["incumbent"]` sets its backend against that one."""
    contest = next((f for f in case.findings if "incumbent" in f.details and f.value is not None), None)
    if contest and contest.backend and contest.subject and contest.subject[0] in METRICS:
        backends = [contest.backend, contest.details["incumbent"]]
        return [_who_is_better(case, contest, digits), *_decisions(case, backends, digits)]
    return list(_decisions(case, list(dict.fromkeys(cell.backend for cell in case.cells)), digits))


def _who_is_better(case: CaseResult, drop: Finding, digits: int) -> str:
    metric, candidate, incumbent = METRICS[drop.subject[0]], str(drop.backend), drop.details["incumbent"]
    assert drop.value is not None

    def amount(value: float) -> str:
        return f"{number(100 * abs(value), digits)}%" if metric.relative else number(abs(value), digits)

    values = [_value(case, name, metric.name) for name in (candidate, incumbent)]
    scores = "" if None in values else f": {' against '.join(number(value, digits) for value in values)}"
    if not drop.value:
        return f"{candidate} and {incumbent} have the same {metric.label} on these rows."
    way = "better" if drop.value < 0 else "worse"
    claim = f"{way} than {incumbent} by {amount(drop.value)} in {metric.label}"
    if drop.low is None or drop.high is None:
        return f"{candidate} scored {claim}{scores}. No interval says how sure that is."
    if drop.low < 0 < drop.high:
        span = f"{amount(drop.low)} better to {amount(drop.high)} worse"
        return f"{candidate} scored {claim}{scores}. That may be chance: it could be anywhere from {span}."
    least, most = sorted((abs(drop.low), abs(drop.high)))
    return f"{candidate} is {claim} (between {amount(least)} and {amount(most)}){scores}."


def _decisions(case: CaseResult, backends: list[str], digits: int) -> Iterator[str]:
    """Only where something rests on a threshold: a limit, or a cost."""
    costs = {name: cost for name in backends if (cost := _value(case, name, _COST)) is not None}
    stated = [f for f in case.findings if "thresholds" in f.details and (costs or f.limit is not None)]
    known = {name: value for finding in stated for name, value in finding.details["thresholds"].items()}
    thresholds = {name: number(known[name], 4) for name in backends if name in known}
    if len(set(thresholds.values())) == 1:
        yield f"Decisions are taken at the threshold {next(iter(thresholds.values()))}."
    elif thresholds:
        yield f"The threshold is {listed(f'{value} for {name}' for name, value in thresholds.items())}."
    if prices := next((f.details.get("costs") for f in case.findings if f.check == "decision_rule"), None):
        yield prices
    if costs:
        each = (f"{number(cost, digits)} with {name}" for name, cost in costs.items())
        yield f"The expected cost a row is {listed(each)}."


def _value(case: CaseResult, backend: str, metric: str) -> float | None:
    return next((m.value for m in case.metrics if (m.backend, m.metric) == (backend, metric)), None)


def deciding_checks(case: CaseResult, digits: int) -> Grid:
    """What stands in the way of a PASS; then the limits that a PASS had to meet."""
    limited = [f for f in case.findings if f.required and f.limit is not None and f.value is not None]
    met = [f for f in limited if f.verdict is Verdict.PASS and (interval(f) or f.limit_source == "user")]
    lines = merged([*(f for f in limited if f.is_open), *met])
    lines.sort(key=lambda line: (not line[0].is_open, line[0].is_open or "incumbent" not in line[0].details))
    more = len(lines) - _MOST_DECIDING
    return Grid(
        caption=f"The first {_MOST_DECIDING} of {counted(len(lines), 'deciding finding')}."
        if more > 0
        else "",
        columns=["Deciding check", "Verdict", "Measured", "Limit", ""],
        rows=[
            [
                ListEntry(finding.check, about, "code"),
                badge(finding.verdict),
                *(entry for _, entry in figures(finding, digits)),
                ListEntry(bar=bar_against_limit(finding)),
            ]
            for finding, about in lines[:_MOST_DECIDING]
        ],
    )
