"""A result in a few lines of text, as a short HTML table, and as DataFrames."""

from collections.abc import Iterator
from html import escape
from typing import TYPE_CHECKING

import pandas as pd

from validation_assets.records.estimate import MetricEstimate
from validation_assets.records.figures import figure

if TYPE_CHECKING:
    from validation_assets.records.result import CaseResult, Result

_MOST_CASES, _MOST_FINDINGS, _MOST_BACKENDS, _MOST_METRICS = 5, 5, 8, 4
_FINDING_COLUMNS = ("check", "verdict", "required", "backend", "subject", "value", "low", "high", "limit")


def metrics_table(result: "Result") -> pd.DataFrame:
    columns = ("backend", "metric", "value", "low", "high", "method", "reason")
    rows = [
        (case.case, *(getattr(each, key) for key in columns))
        for case in result.cases
        for each in case.metrics
    ]
    return pd.DataFrame(rows, columns=["case", *columns]).astype(
        dict.fromkeys(("value", "low", "high"), float)
    )


def findings_table(result: "Result") -> pd.DataFrame:
    columns = (*_FINDING_COLUMNS, "family", "message")
    rows = [
        (case.case, *(getattr(each, key) for key in columns))
        for case in result.cases
        for each in case.findings
    ]
    table = pd.DataFrame(rows, columns=["case", *columns])
    return table.astype({"verdict": str} | dict.fromkeys(("value", "low", "high", "limit"), float))


def as_text(result: "Result", most_findings: int | None = _MOST_FINDINGS) -> str:
    """With `most_findings` None, nothing that is open is left out."""
    lines = []
    cases = _by_urgency(result)[: most_findings and _MOST_CASES]
    for case in cases:
        lines.append(_headline(case))
        primary = [each for each in case.metrics if each.metric == case.primary_metric][:_MOST_BACKENDS]
        if primary:
            figures = ", ".join(f"{each.backend} {_figure(each)}" for each in primary)
            lines.append(f"  {case.primary_metric}{' on the reference' * case.is_monitored}: {figures}")
        lines += [
            f"  {verdict}  {check}  {message}" for verdict, check, message in _open(case, most_findings)
        ]
        lines += [f"  Dossier: {case.dossier}"] if case.dossier else []
    return "\n".join(lines + _rest(result, len(cases)))


def as_html(result: "Result") -> str:
    parts = []
    for case in (cases := _by_urgency(result)[:_MOST_CASES]):
        parts.append(f"<p><strong>{escape(_headline(case))}</strong></p>")
        defined = [each for each in case.metrics if each.value is not None]
        names = sorted(
            dict.fromkeys(each.metric for each in defined), key=lambda name: name != case.primary_metric
        )
        figures = {(each.backend, each.metric): _figure(each) for each in defined}
        if backends := list(dict.fromkeys(each.backend for each in defined))[:_MOST_BACKENDS]:
            shown = names[:_MOST_METRICS]
            rows = [(backend, *(figures.get((backend, name), "") for name in shown)) for backend in backends]
            parts.append(_table(("on the reference" if case.is_monitored else "backend", *shown), rows))
        if findings := list(_open(case, _MOST_FINDINGS)):
            parts.append(_table(("verdict", "check", "finding"), findings))
        parts += [f"<p>Dossier: <code>{escape(str(case.dossier))}</code></p>"] if case.dossier else []
    parts += [f"<p>{line}</p>" for line in _rest(result, len(cases))]
    # The classes keep Jupyter from reading the text between two dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _by_urgency(result: "Result") -> list["CaseResult"]:
    return sorted(result.cases, key=lambda case: (case.standing != "FAIL", case.standing == "PASS"))


def _rest(result: "Result", shown: int) -> list[str]:
    hidden = len(result.cases) - shown
    return [f"And {hidden:,} more cases. Together: {result.verdict}."] if hidden else []


def _headline(case: "CaseResult") -> str:
    remarks = {
        "incomplete": not case.complete,
        "a smoke run": case.smoke,
        "as declared": case.as_expected is True,
        "not as declared": case.as_expected is False,
    }
    remark = ", ".join(text for text, applies in remarks.items() if applies)
    return f"{case.verdict}  {case.case}{f' ({remark})' if remark else ''}  {case.answer}".strip()


def _open(case: "CaseResult", most: int | None) -> Iterator[tuple[str, str, str]]:
    found = sorted((each for each in case.findings if each.is_open), key=lambda each: each.verdict != "FAIL")
    yield from ((each.verdict, each.check, each.message) for each in found[:most])
    if most is not None and len(found) > most:
        yield "", "", f"And {len(found) - most:,} more in findings_table()."


def _figure(estimate: MetricEstimate) -> str:
    if estimate.value is None:
        return "undefined"
    if estimate.low is None or estimate.high is None:
        return figure(estimate.value)
    return f"{figure(estimate.value)} ({figure(estimate.low)} to {figure(estimate.high)})"


def _table(head: tuple[str, ...], rows: list[tuple[str, ...]] | list[tuple[str, str, str]]) -> str:
    def line(tag: str, cells: tuple[str, ...]) -> str:
        return (
            "<tr>" + "".join(f'<{tag} style="text-align:left">{escape(c)}</{tag}>' for c in cells) + "</tr>"
        )

    body = "".join(line("td", row) for row in rows)
    return f"<table><thead>{line('th', head)}</thead><tbody>{body}</tbody></table>"
