"""Findings as cards."""

import json
from collections.abc import Iterable
from typing import Any

from validation_assets.dossier.bars import bar_against_limit
from validation_assets.dossier.blocks import Card, ListEntry, badge
from validation_assets.dossier.wording import (
    ABSENT,
    MEASURED,
    by_urgency,
    interval,
    is_only_measured,
    method_in_words,
    number,
)
from validation_assets.records.errors import listed
from validation_assets.records.finding import Finding
from validation_assets.records.verdict import Verdict

_LIMIT_SOURCES = {"user": "set by the case", "default": "Assay's default", None: ""}
_DETAILS = {"cells": "splits and seeds"}
_REMARKS = {"reason": "Caveat", "reviewed": "Reviewed"}


def merged(findings: Iterable[Finding]) -> list[tuple[Finding, str]]:
    """Most urgent first, each with what it is about. Those that differ only in backend become one."""
    alike: dict[str, list[Finding]] = {}
    for finding in by_urgency(findings):
        alike.setdefault(finding.model_dump_json(exclude={"backend"}), []).append(finding)
    return [(same[0], _about(same)) for same in alike.values()]


def _about(same: list[Finding]) -> str:
    backends = dict.fromkeys(finding.backend for finding in same if finding.backend)
    return " · ".join(filter(None, [listed(backends), listed(same[0].subject)]))


def cards(findings: Iterable[Finding], digits: int) -> list[Card]:
    return [_card(finding, about, digits) for finding, about in merged(findings)]


def _card(finding: Finding, about: str, digits: int) -> Card:
    details = {"method": finding.method and method_in_words(finding.method)} | finding.details
    remarks = [(label, details.pop(key, None)) for key, label in _REMARKS.items()]
    note = ""
    if finding.verdict not in (Verdict.PASS, Verdict.NOT_APPLICABLE):
        note = "halts the case" if finding.halts else "required" if finding.required else "blocks nothing"
    return Card(
        badge=ListEntry(MEASURED, style="badge", tone=Verdict.NOT_APPLICABLE)
        if is_only_measured(finding)
        else badge(finding.verdict, note),
        name=finding.check,
        about=about,
        message=finding.message,
        figures=figures(finding, digits),
        bar=bar_against_limit(finding),
        remarks=[(label, ListEntry(str(text))) for label, text in remarks if text],
        details=[
            (_DETAILS.get(key, key.replace("_", " ")), ListEntry(_detail(value, digits)))
            for key, value in details.items()
            if value not in (None, "", [], {})
        ],
    )


def _detail(value: Any, digits: int) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {in_words(item, digits)}" for key, item in value.items())
    return in_words(value, digits)


def figures(finding: Finding, digits: int) -> list[tuple[str, ListEntry]]:
    if finding.limit is None:
        shown = finding.value is not None and interval(finding)
        return (
            [("Measured", ListEntry(number(finding.value, digits), interval(finding, digits)))]
            if shown
            else []
        )
    # A value that rounds to its limit would seem to contradict its verdict.
    ends = [end for end in (finding.value, finding.low, finding.high) if end not in (None, finding.limit)]
    while digits < 6 and any(f"{end:.{digits}g}" == f"{finding.limit:.{digits}g}" for end in ends):
        digits += 1
    limit = f"{'≥' if finding.at_least else '≤'} {number(finding.limit, digits)}"
    return [
        ("Measured", ListEntry(number(finding.value, digits), interval(finding, digits))),
        ("Limit", ListEntry(limit, _LIMIT_SOURCES[finding.limit_source])),
    ]


def in_words(value: Any, digits: int) -> str:
    """Any JSON value on one line."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return number(value, digits)
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return listed((in_words(item, digits) for item in value), 12)
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return ABSENT if value is None else str(value)
