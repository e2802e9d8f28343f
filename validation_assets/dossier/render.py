"""A report as its dossier."""

from collections.abc import Callable, Iterator, Sequence

from validation_assets.dossier.answer import deciding_checks, plain_answer
from validation_assets.dossier.blocks import Bullets, Grid, ListEntry, PageSection, Room, section
from validation_assets.dossier.markdown import Writer
from validation_assets.dossier.pages import page
from validation_assets.dossier.sections import sections
from validation_assets.dossier.wording import decision, moment, tally
from validation_assets.records.result import Report

MOST_BYTES = 1_000_000


def render(report: Report) -> dict[str, str]:
    """The text of `dossier.html` and `dossier.md`, each under `MOST_BYTES` in UTF-8."""
    parts = sections(report)
    return {
        "dossier.html": _fitted(lambda room: _html(report, parts, room)),
        "dossier.md": _fitted(lambda room: "\n\n".join(filter(None, _markdown(report, parts, room))) + "\n"),
    }


def _fitted(write: Callable[[Room], str]) -> str:
    room = Room()
    while len((text := write(room)).encode()) >= MOST_BYTES:
        room = room.halved()
    return text


def stamps(report: Report) -> list[str]:
    smoke = report.result.smoke and not any("smoke" in stamp.casefold() for stamp in report.facts.stamps)
    return [*(["Smoke run"] if smoke else []), *report.facts.stamps]


def _html(report: Report, parts: Sequence[PageSection], room: Room) -> str:
    return page(
        "dossier.html",
        room,
        report=report,
        sections=parts,
        stamps=stamps(report),
        created=moment(report.provenance.created),
        decision=decision(report.result),
        answer=plain_answer(report.result, report.precision),
        deciding=deciding_checks(report.result, report.precision),
        tally=tally(report.result.findings),
    )


def _markdown(report: Report, parts: Sequence[PageSection], room: Room) -> Iterator[str]:
    write, decided = Writer(room), decision(report.result)
    yield f"# {write.text(report.result.case)}: {decided.word}"
    yield " · ".join(f"**{write.text(stamp)}**" for stamp in stamps(report)[: room.columns])
    yield write.text(report.description)
    yield write.text(decided.why)
    yield write.text(" ".join(plain_answer(report.result, report.precision)))
    yield from write.block(deciding_checks(report.result, report.precision))
    if counts := tally(report.result.findings):
        yield f"Findings: {', '.join(counts.values())}."
    if report.expected:
        yield from write.block(Bullets(caption="The case declared:", lines=report.expected))
    blanks = [[ListEntry(role), ListEntry(), ListEntry(), ListEntry()] for role in report.signatures]
    signatures = section(
        "signatures", "Signatures", Grid(columns=["Role", "Name", "Date", "Signature"], rows=blanks)
    )
    for part in (*parts, signatures):
        if part.blocks:
            yield from write.section(part)
