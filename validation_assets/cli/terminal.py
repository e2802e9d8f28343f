"""A result on standard output, in as few lines as tell what to do next."""

from collections.abc import Sequence
from os.path import commonpath
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from validation_assets.config.yaml_file import shown_path
from validation_assets.dossier.answer import plain_answer
from validation_assets.dossier.findings import merged
from validation_assets.dossier.metrics import backend_names, metric_names
from validation_assets.dossier.wording import decision, interval, number, printable, tally
from validation_assets.records.finding import Finding
from validation_assets.records.result import CaseResult, Result
from validation_assets.records.verdict import Verdict

_STYLES = {Verdict.PASS: "bold green", Verdict.FAIL: "bold red", Verdict.INCONCLUSIVE: "bold yellow"}
_CASES_WITH_METRICS = 2
_DETAILED_CASES = 3
_MOST_BACKENDS = 12


def print_result(result: Result) -> None:
    """A few cases in full; of more, a line each and what is open."""
    console = Console(highlight=False)
    cases = result.cases
    if len(cases) <= _DETAILED_CASES:
        for case in cases:
            console.print()
            _print_case(console, case, cases=len(cases))
    else:
        _print_overview(console, cases)
    if len(cases) > 1:
        good = sum(decision(case).tone is Verdict.PASS for case in cases)
        incomplete = not result.complete and result.verdict is Verdict.PASS
        head = (
            _word("INCOMPLETE", Verdict.INCONCLUSIVE) if incomplete else _word(result.verdict, result.verdict)
        )
        console.print()
        console.print(head + f"  {good:,} of {len(cases):,} cases passed or ended as declared.")


def _print_case(console: Console, case: CaseResult, cases: int) -> None:
    """The more cases share the screen, the less of each."""
    decided = decision(case)
    console.print(
        _word(decided.word, decided.tone) + "  " + _text(case.case, "bold") + _text(f"  {decided.why}")
    )
    if answer := plain_answer(case):
        console.print(_text(" ".join(answer)))
    for note in case.reading_notes:
        console.print(_text(note, "dim"))
    if case.metrics and cases <= _CASES_WITH_METRICS:
        console.print()
        console.print(_metrics(case, console.width))
    shown = [finding for finding in case.findings if finding.is_open]
    # With nothing open, the answer is the intervals that cleared their limits, and which rules were proved.
    passed = [f for f in case.findings if f.verdict is Verdict.PASS and f.limit is not None]
    passed = [f for f in passed if interval(f) or f.family == "rule"]
    # The first of each family leads.
    shown = shown or sorted(passed, key=lambda f: [g for g in passed if g.family == f.family].index(f))
    if not shown and cases == 1:
        # Such a PASS says only that nothing was found, so what was not looked at matters most.
        shown = [finding for finding in case.findings if finding.verdict is Verdict.NOT_CHECKED]
    if cases == 1:
        # A priced question blocks nothing, but only the user can answer it.
        asked = [f for f in case.findings if f.verdict is Verdict.INCONCLUSIVE and "cost" in f.details]
        shown += [finding for finding in asked if not finding.is_open]
    if shown:
        console.print()
        console.print(_findings(shown, 8 if cases == 1 else cases))
    if cases <= _CASES_WITH_METRICS:
        console.print()
    if rest := tally(finding for finding in case.findings if not finding.is_open):
        label = "Not blocking" if any(finding.is_open for finding in case.findings) else "Findings"
        console.print(_text(f"{label}: {', '.join(rest.values())}.", "dim"))
    _print_path(console, "Dossier", case.dossier)


def _print_overview(console: Console, cases: Sequence[CaseResult]) -> None:
    lines = Table.grid(padding=(0, 2))
    for case in cases:
        decided = decision(case)
        counts = ", ".join(tally(f for f in case.findings if f.required).values())
        lines.add_row(_word(decided.word, decided.tone), _text(case.case), _text(counts, "dim"))
    console.print(lines)
    for case in cases:
        if (decided := decision(case)).tone is not Verdict.PASS:
            console.print()
            console.print(_text(case.case, "bold") + _text(f"  {decided.why}"))
            if problems := [finding for finding in case.findings if finding.is_open]:
                console.print(_findings(problems, 3))
            _print_path(console, "Dossier", case.dossier)
    if folders := [str(case.run_dir) for case in cases if case.run_dir]:
        console.print()
        _print_path(console, "Runs and their dossiers", Path(commonpath(folders)))


def _metrics(case: CaseResult, width: int) -> Table:
    """The first metric with its interval, and as many more as fit on the line."""
    first, *others = metric_names(case)
    found = {(each.backend, each.metric): each for each in case.metrics}
    backends = backend_names(case)[:_MOST_BACKENDS]
    heading = "on the reference" if case.is_monitored else "backend"
    columns = {heading: [printable(backend, 30) for backend in backends]}
    for name in (first, *others):
        estimates = [found.get((backend, name)) for backend in backends]
        columns[name] = [number(each.value if each else None) for each in estimates]
        if name == first and (levels := [each.level for each in estimates if each and interval(each)]):
            columns[f"{levels[0]:.0%} interval"] = [interval(each) if each else "" for each in estimates]
    table = Table(box=None, pad_edge=False, header_style="dim")
    shown: list[list[Text]] = []
    for name, values in columns.items():
        if (width := width - max(map(len, [name, *values])) - 2) < 0 and len(shown) > 1:
            break
        table.add_column(_text(name), justify="right" if shown else "left")
        shown.append([_text(value, "bold" if name == first else "") for value in values])
    for row in zip(*shown, strict=True):
        table.add_row(*row)
    if (hidden := len(backend_names(case)) - len(backends)) > 0:
        table.add_row(_text(f"{hidden:,} more", "dim"))
    return table


def _findings(findings: Sequence[Finding], most: int) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    lines = merged(findings)
    for finding, about in lines[:most]:
        unnamed = finding.backend and finding.backend not in finding.message
        head = _text(finding.check, "bold") + _text(f" ({about})" if unnamed else "", "dim")
        if finding.verdict is Verdict.INCONCLUSIVE and not finding.is_open:
            head += _text(" (blocks nothing)", "dim")
        table.add_row(_word(finding.verdict, finding.verdict), head + _text(f"  {finding.message}"))
    if len(lines) > most:
        table.add_row("", _text(f"and {len(lines) - most:,} more in the dossier", "dim"))
    return table


def _print_path(console: Console, label: str, path: Path | None) -> None:
    # Unwrapped, so that it can be clicked or copied.
    if path:
        console.print(Text(f"{label}: {printable(str(shown_path(path)), 4096)}"), soft_wrap=True)


def _word(word: str, tone: Verdict) -> Text:
    return Text.assemble((str(word), _STYLES.get(tone, "bold")))


def _text(text: str, style: str = "") -> Text:
    """Never markup and never a control code, whoever wrote it."""
    return Text.assemble((" ".join(printable(text, 500).splitlines()), style))
