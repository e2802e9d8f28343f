"""Two reports side by side, such as before and after a fix."""

from collections import Counter
from typing import Any

from validation_assets.dossier.blocks import Grid, ListEntry, Room, badge, section
from validation_assets.dossier.pages import page
from validation_assets.dossier.wording import ABSENT, decision, moment
from validation_assets.records.finding import Finding
from validation_assets.records.result import Report

Pair = tuple[str, Finding | None, Finding | None]


def paired(before: Report, after: Report) -> list[Pair]:
    """Each finding's name with its two sides, those whose verdict or value changed first."""
    repeated = {
        key
        for report in (before, after)
        for key, count in Counter((each.check, each.backend) for each in report.result.findings).items()
        if count > 1
    }
    old, new = _by_name(before, repeated), _by_name(after, repeated)
    pairs = [(name, old.get(name), new.get(name)) for name in old | new]
    return sorted(pairs, key=lambda pair: not has_changed(pair))


def has_changed(pair: Pair) -> bool:
    _, old, new = pair
    return old is None or new is None or (old.verdict, old.value) != (new.verdict, new.value)


def heading(report: Report) -> dict[str, str]:
    found = {
        "case": report.result.case,
        "verdict": decision(report.result).word,
        "commit": report.facts.scope.get("Commit"),
        "run_id": report.result.run_id,
        "created": moment(report.provenance.created),
    }
    return {name: value for name, value in found.items() if value}


def changed_sources(before: Report, after: Report) -> list[str]:
    """Files that both runs read, with other content."""
    old = before.facts.sources
    return [path for path, digest in after.facts.sources.items() if old.get(path, digest) != digest]


def differences(before: Report, after: Report) -> dict[str, Any]:
    def brief(finding: Finding | None) -> dict[str, Any] | None:
        return finding.model_dump(mode="json", include={"verdict", "value", "message"}) if finding else None

    return {
        "before": heading(before),
        "after": heading(after),
        "changed_sources": changed_sources(before, after),
        "findings": [
            {"name": pair[0], "changed": has_changed(pair), "before": brief(pair[1]), "after": brief(pair[2])}
            for pair in paired(before, after)
        ],
    }


def side_by_side(before: Report, after: Report) -> str:
    """One static HTML page."""
    pairs = paired(before, after)
    changed, same = _grid([*filter(has_changed, pairs)]), _grid([p for p in pairs if not has_changed(p)])
    sources = Grid(
        columns=["File"], rows=[[ListEntry(path, style="code")] for path in changed_sources(before, after)]
    )
    sections = [
        section("changed", "Findings that changed", changed),
        section("sources", "Inputs that changed", sources),
        section("same", "Findings with the same verdict and value", same),
    ]
    sides = [
        (name, heading(each), decision(each.result)) for name, each in (("Before", before), ("After", after))
    ]
    return page("side_by_side.html", Room(), sides=sides, sections=[part for part in sections if part.blocks])


def _by_name(report: Report, repeated: set[tuple[str, str | None]]) -> dict[str, Finding]:
    """The subject is part of the name only where it must be, since a fix often changes it."""
    named, seen = {}, Counter[str]()
    for finding in report.result.findings:
        subject = finding.subject if (finding.check, finding.backend) in repeated else ()
        about = ", ".join(filter(None, [finding.backend, *subject]))
        seen[name := f"{finding.check} ({about})" if about else finding.check] += 1
        named[name if seen[name] == 1 else f"{name} #{seen[name]}"] = finding
    return named


def _grid(pairs: list[Pair]) -> Grid:
    def entry(finding: Finding | None) -> ListEntry:
        return badge(finding.verdict, finding.message) if finding else ListEntry(ABSENT)

    rows = [[ListEntry(name, style="name"), entry(old), entry(new)] for name, old, new in pairs]
    return Grid(columns=["Check", "Before", "After"], rows=rows)
