"""The hub's pages."""

import sys
from collections.abc import Iterator, Sequence

from validation_assets.dossier.bars import bars_on_one_scale
from validation_assets.dossier.blocks import (
    Block,
    Bullets,
    Cards,
    Chart,
    Grid,
    ListEntry,
    PageSection,
    Pairs,
    Room,
    section,
)
from validation_assets.dossier.hub import entries
from validation_assets.dossier.hub.entries import NO_RELEASE, case_link, marks, rate, run_link, status
from validation_assets.dossier.hub.history import FailureStreak, History, Hub, by_release, case_page
from validation_assets.dossier.hub.listing import Listing
from validation_assets.dossier.pages import page
from validation_assets.dossier.wording import Ruling, counted, moment
from validation_assets.records.errors import listed
from validation_assets.records.verdict import Verdict, combine

_EVERYTHING = Room(rows=sys.maxsize)
_RECENT_FAILURES = 10
_RECENT_RELEASES = 12
_FLAGS = 5


def pages(hub: Hub) -> dict[str, str]:
    """HTML by file name. They link to each run's `dossier_page`, which the caller copies."""
    built = {"index.html": _index(hub), "runs.html": _all_runs(hub)}
    return built | {case_page(case.latest): _case(case, hub.last) for case in hub.cases}


def standing(hub: Hub) -> Ruling:
    others = [case.latest.case for case in hub.active if case.status.tone is not Verdict.PASS]
    tone = combine([*(case.status.tone for case in hub.active), *(Verdict.INCONCLUSIVE for _ in hub.flags)])
    why = "Each case's latest run passed or ended as it declared." if hub.active else ""
    why = f"Not passing: {listed(others)}." if others else why
    if retired := len(hub.cases) - len(hub.active):
        why = f"{why} {retired:,} retired.".strip()
    return Ruling(
        f"{len(hub.active) - len(others):,} of {counted(len(hub.active), 'case')} passing", tone, why
    )


def with_way_back(dossier: str, run: Listing) -> str:
    """The hub's copy of a dossier."""
    links = f'<a href="index.html">← Hub</a><a href="{case_page(run)}">History</a>'
    return dossier.replace("<nav>", f"<nav>{links}", 1)


def _page(title: str, parts: Sequence[PageSection], **values: object) -> str:
    usual = {"eyebrow": "Evidence hub", "lede": "", "stamps": (), "decision": None, "flags": ()}
    return page(
        "hub.html", _EVERYTHING, title=title, sections=[p for p in parts if p.blocks], **(usual | values)
    )


def _index(hub: Hub) -> str:
    recent = [run for case in hub.active for run in case.runs[-hub.last :]]
    undisclosed = sum(not failure.disclosures for failure in hub.failures)
    tiles = [
        (f"Passing, last {hub.last:,} a case", rate(recent, "#cases")),
        ("Passing, all time", rate(hub.runs, "runs.html")),
        ("Failures", ListEntry(f"{len(hub.failures):,}", f"{undisclosed:,} undisclosed", href="#failures")),
        ("Latest run", run_link(hub.runs[-1], moment(hub.runs[-1].created))),
    ]
    # Older ones move to the list of all runs, unless they are still owed an explanation or a fix.
    awaited = {case_page(case.latest) for case in hub.active if not case.latest.is_version}
    shown = [
        failure
        for at, failure in enumerate(hub.failures)
        if at < _RECENT_FAILURES
        or failure.flags
        or (not failure.recovery and case_page(failure.runs[-1]) in awaited)
    ]
    most = _FLAGS + len(hub.troubles)  # these stand nowhere else
    more = [f"And {len(hub.flags) - most:,} more, under Recent failures."] if len(hub.flags) > most else []
    parts = [
        section("scope", "Pass rates", Pairs(pairs=tiles, tiles=True)),
        section("failures", "Recent failures", *_failures(shown)),
        section("cases", "Cases", *_cases(hub)),
        section("trend", "Trend by release", _trend(hub, _RECENT_RELEASES)),
        section("out-of-scope", "Out of scope", *_out_of_scope([case.latest for case in hub.active])),
    ]
    return _page("Validation results", parts, decision=standing(hub), flags=[*hub.flags[:most], *more])


def _failures(failures: Sequence[FailureStreak]) -> Iterator[Block]:
    yield Block(text="" if failures else "No run has failed.")
    yield Cards(cards=[entries.failure_card(failure) for failure in failures], boxed=True)


def _cases(hub: Hub) -> Iterator[Block]:
    packs: dict[str | None, list[History]] = {}
    for case in hub.active:
        packs.setdefault(case.latest.pack, []).append(case)
    for pack, cases in packs.items():
        yield Grid(
            title=pack or ("Outside any pack" if len(packs) > 1 else ""),
            columns=["Case", "Latest", "Run", "Oldest to newest", f"Last {hub.last:,}", "All time"],
            rows=[
                [
                    case_link(case.latest, " · ".join(case.latest.stamps)),
                    _case_status(case),
                    run_link(case.latest, case.latest.release or moment(case.latest.created)),
                    marks(case.runs[-hub.last :]),
                    rate(case.runs[-hub.last :], f"{case_page(case.latest)}#history"),
                    rate(case.runs, f"{case_page(case.latest)}#history"),
                ]
                for case in cases
            ],
        )
    yield Grid(
        title="Retired",
        columns=["Case", "Last run", "Why"],
        rows=[
            [
                case_link(case.latest, case.latest.pack or ""),
                status(case.latest),
                ListEntry(case.retirement.reason),
            ]
            for case in hub.cases
            if case.retirement and case.is_retired
        ],
    )


def _case_status(case: History) -> ListEntry:
    if not case.obstacle:
        return status(case.latest)
    return ListEntry(case.status.word, style="badge", tone=case.status.tone, href=case_page(case.latest))


def _trend(hub: Hub, most: int | None = None) -> Grid:
    releases = list(by_release(run for run in hub.runs if not run.is_version).items())
    retired = {case_page(case.latest) for case in hub.cases if case.is_retired}
    rows = []
    for position, (release, ran) in enumerate(releases[:most]):
        before = {case_page(run): run for _, earlier in reversed(releases[position + 1 :]) for run in earlier}
        here = set(map(case_page, ran))
        dropped = [run.case for name, run in before.items() if run.failed and name not in here | retired]
        left = ListEntry(listed(dropped), tone=Verdict.FAIL)
        rows.append(
            [ListEntry(release or NO_RELEASE, style="name"), rate(ran, "runs.html"), marks(ran), left]
        )
    width = 4 if any(row[-1].text for row in rows) else 3
    return Grid(
        caption="Each case's last run in each release, newest release first. A square opens its run.",
        columns=["Release", "Passing", "Cases", "Failed before, not run again"][:width],
        rows=[row[:width] for row in rows],
    )


def _out_of_scope(latest: Sequence[Listing]) -> Iterator[Block]:
    statements: dict[str, list[Listing]] = {}
    unchecked: dict[tuple[str, str], list[Listing]] = {}
    for run in latest:
        for statement in run.out_of_scope:
            statements.setdefault(statement, []).append(run)
        for check in run.unchecked.items():
            unchecked.setdefault(check, []).append(run)

    def where(runs: list[Listing]) -> ListEntry:
        return ListEntry(listed((run.case for run in runs), 3))

    yield Block(text="" if statements else "Nothing is stated to be out of scope.")
    if len(latest) == 1:
        yield Bullets(lines=list(statements))
        yield Pairs(title="Not checked", pairs=[(check, ListEntry(reason)) for check, reason in unchecked])
        return
    yield Grid(
        columns=["Stated by the case", "Cases"],
        rows=[[ListEntry(s), where(r)] for s, r in statements.items()],
    )
    yield Grid(
        title="Not checked in the latest runs",
        columns=["Check", "Why not", "Cases"],
        rows=[
            [ListEntry(check, style="code"), ListEntry(why), where(runs)]
            for (check, why), runs in unchecked.items()
        ],
    )


def _case(case: History, last: int) -> str:
    latest = case.latest
    tiles = [
        (f"Passing, last {last:,}", rate(case.runs[-last:], "#history")),
        ("Passing, all time", rate(case.runs, "#history")),
        ("Latest run", run_link(latest, moment(latest.created))),
        ("Version" if latest.is_version else "Release", ListEntry(latest.release or NO_RELEASE)),
    ]
    history = [
        [
            run_link(run, moment(run.created)),
            ListEntry(run.release or ""),
            status(run),
            ListEntry(run.status.why),
        ]
        for run in reversed(case.runs)
    ]
    parts = [
        section("scope", "Pass rates", Pairs(pairs=tiles, tiles=True)),
        section(
            "periods",
            "By period",
            *(Chart(title=p.title, caption=p.caption, plot=p) for p in latest.by_period),
        ),
        section("failures", "Failures", *_failures(case.failures[::-1])),
        section(
            "retired",
            "Retirement",
            Bullets(
                lines=[
                    f"After run {each.last_run.rpartition('-')[2]}: {each.reason}"
                    for each in case.retirements
                ]
            ),
        ),
        section("trend", "Trend by version" if latest.is_version else "Trend by release", _case_trend(case)),
        section(
            "history", "History", Grid(columns=["Run and dossier", "Release", "Status", "Why"], rows=history)
        ),
        section("out-of-scope", "Out of scope", *_out_of_scope([latest])),
    ]
    eyebrow = f"Case in {latest.pack}" if latest.pack else "Case"
    return _page(
        latest.case,
        parts,
        eyebrow=eyebrow,
        lede=latest.description,
        stamps=latest.stamps,
        decision=case.status,
    )


def _case_trend(case: History) -> Grid:
    runs = [ran[0] for ran in by_release(case.runs).values()]
    measured = {run.run_id: run.best for run in runs if run.best and run.evidence == "intact"}
    metric = next((best.metric for best in measured.values()), None)
    alike = {run_id: best for run_id, best in measured.items() if best.metric == metric}
    bars = dict(zip(alike, bars_on_one_scale(list(alike.values())), strict=True))
    width, noun = 4 if measured else 2, "version" if case.latest.is_version else "release"
    return Grid(
        caption=f"The last run of each {noun}, newest first. The score is a swap's candidate's, or the best.",
        columns=[noun.capitalize(), "Status", "Score", ""][:width],
        rows=[
            [
                ListEntry(run.release or NO_RELEASE, style="name"),
                status(run),
                entries.quality(run),
                ListEntry(bar=bars.get(run.run_id)),
            ][:width]
            for run in runs
        ],
    )


def _all_runs(hub: Hub) -> str:
    rows = [
        [
            run_link(run, moment(run.created)),
            case_link(run, run.pack or ""),
            ListEntry(run.release or ""),
            status(run),
        ]
        for run in reversed(hub.runs)
    ]
    smoke = Grid(
        caption="They approve nothing, enter no rate and have no dossier here.",
        columns=["Run", "Case", "Status"],
        rows=[
            [
                ListEntry(run.run_id, moment(run.created), "code"),
                ListEntry(run.case),
                ListEntry(run.status.word),
            ]
            for run in reversed(hub.smoke)
        ],
    )
    parts = [
        section("runs", "Runs", Grid(columns=["Run", "Case", "Release", "Status"], rows=rows)),
        section("trend", "Every release", _trend(hub)),
        section("failures", "Every failure", *_failures(hub.failures)),
        section("smoke", "Smoke runs", smoke),
    ]
    return _page("All runs", parts)
