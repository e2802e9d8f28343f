"""A report as sections, in the order in which a reviewer asks."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from validation_assets.dossier.blocks import (
    Block,
    Bullets,
    Card,
    Cards,
    Chart,
    Grid,
    ListEntry,
    PageSection,
    Pairs,
    badge,
    section,
)
from validation_assets.dossier.cells import cell_blocks, without_result
from validation_assets.dossier.findings import cards, in_words
from validation_assets.dossier.metrics import best_estimate, label, metric_blocks
from validation_assets.dossier.wording import counted, interval, is_only_measured, is_waived, moment, number
from validation_assets.records.errors import listed
from validation_assets.records.exhibit import Exhibit, Plot, Table
from validation_assets.records.result import Report
from validation_assets.records.verdict import Verdict


def sections(report: Report) -> list[PageSection]:
    parts = (_summary, _open, _periods, _unchecked, _results, _examples, _cells, _provenance)
    return [found for part in parts if (found := part(report)).blocks]


def _summary(report: Report) -> PageSection:
    facts, case = report.facts, report.result
    task: str = facts.task
    if len(facts.classes) == 2 and task == "binary":
        task += f", positive: {facts.classes[1]}"
    elif facts.classes:
        task = f"{len(facts.classes)} classes" if len(facts.classes) > 1 else "one class"
    backends = list(dict.fromkeys(cell.backend for cell in case.cells))
    tiles = [
        (
            "Examples",
            ListEntry(f"{case.rows:,}", counted(len(facts.features), "feature") if facts.features else ""),
        ),
        ("Target", ListEntry(facts.target, task)),
        ("Independent unit", ListEntry(facts.group or "row", f"time: {facts.time}" if facts.time else "")),
        ("Backends", ListEntry(f"{len(backends):,}", listed(backends, 4))),
    ]
    if facts.task == "generation":  # its features and target are Assay's own bookkeeping
        tiles = [("Requests", ListEntry(f"{case.rows:,}", "to each model")), *tiles[2:]]
    if not facts.target:  # only a split was examined
        tiles = [tile for tile in tiles if tile[0] not in ("Target", "Backends")]
    if best := best_estimate(case):
        note = ", ".join(filter(None, [best.backend, interval(best, report.precision)]))
        title = f"{'Reference' if facts.known.get('is_reference') else 'Best'} {label(best.metric)}"
        if any(f.is_open and f.family in ("leak", "split") for f in case.findings):
            title, note = f"Suspect {label(best.metric)}", f"{best.backend}; a leak may have inflated it"
        tiles.append((title, ListEntry(number(best.value, report.precision), note)))
    scope = {"Design": report.design} | facts.scope
    return section(
        "scope",
        "Scope",
        Pairs(pairs=tiles, tiles=True),
        Pairs(pairs=[(heading, ListEntry(text)) for heading, text in scope.items() if text]),
    )


def _open(report: Report) -> PageSection:
    case, digits = report.result, report.precision
    reviewed = [f for f in case.findings if is_waived(f)]
    doubts = [f for f in case.findings if f.verdict in (Verdict.FAIL, Verdict.INCONCLUSIVE)]
    failed = [cell for cell in case.cells + case.extra_cells if cell.failed]
    return section(
        "open",
        "What failed or is uncertain",
        Block(text="" if doubts else "No check failed, and none is inconclusive."),
        Cards(cards=cards(doubts, digits), boxed=True),
        without_result(failed, "Work that gave no result"),
        Cards(
            title="Settled by review",
            caption="The case file, not a measurement, says why each of these is acceptable.",
            cards=cards(reviewed, digits),
        ),
    )


def _periods(report: Report) -> PageSection:
    return section("periods", "By period", *_exhibits(report, "periods"))


def _unchecked(report: Report) -> PageSection:
    def having(verdict: Verdict) -> list[Card]:
        findings = (f for f in report.result.findings if f.verdict is verdict and not is_only_measured(f))
        return cards(findings, report.precision)

    unchecked, inapplicable = having(Verdict.NOT_CHECKED), having(Verdict.NOT_APPLICABLE)
    return section(
        "unchecked",
        "What was not checked",
        Block(text="" if unchecked else "Each of the case's checks had the input that it needs."),
        Cards(cards=unchecked),
        Bullets(title="Out of scope", lines=report.out_of_scope),
        Cards(title=f"Not applicable ({len(inapplicable):,})", cards=inapplicable, folded=True),
        *_exhibits(report, "coverage"),
        Pairs(
            title="Columns left out",
            pairs=[(name, ListEntry(why)) for name, why in report.facts.left_out.items()],
        ),
        Bullets(title="How the data was read", lines=report.facts.notes),
    )


def _results(report: Report) -> PageSection:
    case, digits = report.result, report.precision
    passed = [f for f in case.findings if f.verdict is Verdict.PASS and not is_waived(f)]
    return section(
        "results",
        "Results",
        Block(
            text="The metrics are those of the reference." if report.facts.known.get("is_reference") else ""
        ),
        *metric_blocks(case, digits),
        Cards(
            title="Within their limits",
            caption="A check passes when its whole interval lies on the acceptable side of its limit.",
            cards=cards((f for f in passed if f.limit is not None), digits),
        ),
        Cards(
            title="Measured, with no limit set",
            caption="These decide nothing until the case gives them a limit.",
            cards=cards(filter(is_only_measured, case.findings), digits),
        ),
        *_exhibits(report, "results"),
        Cards(title="Other checks that passed", cards=cards((f for f in passed if f.limit is None), digits)),
    )


def _examples(report: Report) -> PageSection:
    exports = Grid(
        title="Files kept with the run",
        columns=["File", "What it holds"],
        rows=[
            [ListEntry(path, style="code"), ListEntry(caption)] for path, caption in report.exports.items()
        ],
    )
    return section("examples", "Examples", *_exhibits(report, "examples"), exports)


def _cells(report: Report) -> PageSection:
    return section("cells", "What ran", *cell_blocks(report.result.cells, report.result.extra_cells))


def _provenance(report: Report) -> PageSection:
    made, run_id = report.provenance, report.result.run_id
    hint = "“assay verify” on the run's folder shows whether any of its files has changed."
    pairs = {
        "Run id": ListEntry(run_id, hint, "code")
        if run_id
        else ListEntry("None: this result was not saved."),
        "Created": ListEntry(moment(made.created)),
        "Release": ListEntry(made.release or ""),
        "Assay": ListEntry(made.assay_version),
        "Machine": ListEntry(f"Python {made.python} on {made.platform}"),
        "Libraries": ListEntry(", ".join(f"{name} {version}" for name, version in made.libraries.items())),
    }
    sources = report.facts.sources
    return section(
        "provenance",
        "Provenance",
        Pairs(pairs=[(name, entry) for name, entry in pairs.items() if entry.text]),
        Grid(
            title=f"Sources ({len(sources):,})",
            folded=len(sources) > 4,
            columns=["File and SHA-256"],
            rows=[[ListEntry(path, digest, "code")] for path, digest in sources.items()],
        ),
        *_exhibits(report, "provenance"),
    )


def _exhibits(report: Report, where: str) -> Iterator[Block]:
    return exhibit_blocks([each for each in report.exhibits if each.section == where], report.precision)


def exhibit_blocks(exhibits: Sequence[Exhibit], digits: int) -> Iterator[Block]:
    for exhibit in exhibits:
        title, caption = exhibit.title, exhibit.caption
        if isinstance(exhibit, Table):
            columns = [_column(values, digits) for values in zip_longest(*exhibit.rows)]
            rows = list(zip(*columns, strict=True))
            yield Grid(
                title=title, caption=caption, columns=exhibit.columns, rows=rows, text="" if rows else "None."
            )
        elif isinstance(exhibit, Plot):
            yield Chart(title=title, caption=caption, plot=exhibit)
        else:
            yield Block(title=title, caption=caption, text=exhibit.text)


def _column(values: Sequence[bool | int | float | str | None], digits: int) -> Iterator[ListEntry]:
    # Four digits may be a year or a code, which a comma would spoil.
    large = any(isinstance(value, int | float) and abs(value) >= 10_000 for value in values)
    for value in values:
        if isinstance(value, str) and value in Verdict.__members__:
            yield badge(Verdict(value))
        elif isinstance(value, str | bool):
            yield ListEntry(in_words(value, digits))
        else:
            text = number(value, digits)
            yield ListEntry(text if large else text.replace(",", ""), style="number")
