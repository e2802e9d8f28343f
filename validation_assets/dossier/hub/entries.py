"""Runs, rates and failures as the blocks that the hub's pages share. Each links to its evidence."""

from collections.abc import Iterator, Sequence

from validation_assets.dossier.blocks import Card, ListEntry
from validation_assets.dossier.hub.history import FailureStreak, case_page, dossier_page
from validation_assets.dossier.hub.listing import Listing
from validation_assets.dossier.metrics import label
from validation_assets.dossier.wording import ABSENT, counted, interval, moment, number
from validation_assets.records.errors import listed
from validation_assets.records.verdict import Verdict

NO_RELEASE = "no release"


def link(run: Listing) -> str:
    """To its dossier or, where that cannot be vouched for, to its line in the case's history."""
    return dossier_page(run) if run.has_dossier else f"{case_page(run)}#history"


def status(run: Listing) -> ListEntry:
    return ListEntry(run.status.word, style="badge", tone=run.status.tone, href=link(run))


def run_link(run: Listing, note: str = "") -> ListEntry:
    return ListEntry(run.run_id, note, "code", href=link(run))


def case_link(run: Listing, note: str = "") -> ListEntry:
    return ListEntry(run.case, note, "name", href=case_page(run))


def marks(runs: Sequence[Listing]) -> ListEntry:
    def mark(run: Listing) -> ListEntry:
        said = f"{run.case}: {run.status.word}, run {run.run_id}, {moment(run.created)}"
        return ListEntry(said, tone=run.status.tone, href=link(run))

    return ListEntry(marks=[mark(run) for run in runs])


def rate(runs: Sequence[Listing], href: str) -> ListEntry:
    """The share that passed, rounded down so that 100% means all."""
    passed = sum(run.passed for run in runs)
    share = f"{100 * passed // len(runs)}%" if runs else ABSENT
    return ListEntry(share, f"{passed:,} of {len(runs):,}", "number", href=href)


def quality(run: Listing) -> ListEntry:
    if run.best is None or run.evidence != "intact":
        return ListEntry(ABSENT, style="number")
    note = ", ".join(filter(None, [run.best.backend, interval(run.best)]))
    return ListEntry(f"{label(run.best.metric)} {number(run.best.value)}", note, "number", href=link(run))


def failure_card(failure: FailureStreak) -> Card:
    first, last = failure.runs[0], failure.runs[-1]
    claims = [told.resolved_in for told in failure.disclosures if told.resolved_in]
    if not failure.disclosures:
        word, tone = "UNDISCLOSED", Verdict.FAIL
    elif claims and all(map(failure.proof, claims)):
        word, tone = "RESOLVED", Verdict.NOT_APPLICABLE
    else:
        word, tone = "DISCLOSED", Verdict.INCONCLUSIVE
    repeats = counted(len(failure.runs), "run") if len(failure.runs) > 1 else ""
    releases = listed(dict.fromkeys(run.release for run in failure.runs if run.release), 3)
    since = "passed since" if failure.recovery else "rejected" if last.is_version else "no pass since"
    return Card(
        badge=ListEntry(word, since, "badge", tone),
        name=last.case,
        href=case_page(last),
        about=" · ".join(
            filter(
                None,
                [
                    last.pack,
                    releases and f"{'version' if last.is_version else 'release'} {releases}",
                    moment(first.created),
                    repeats,
                ],
            )
        ),
        message=" ".join([last.status.why, *last.problems[:3], *last.messages[:1]]),
        remarks=list(_account(failure)),
    )


def _account(failure: FailureStreak) -> Iterator[tuple[str, ListEntry]]:
    yield "Run", run_link(failure.runs[-1])
    for run in failure.runs[:-1]:
        if run.evidence == "removed":
            yield "Removed from the store", run_link(run)
    for told in failure.disclosures:
        yield "What happened", ListEntry(told.what_happened)
        yield "Root cause", ListEntry(told.root_cause)
        if told.resolved_in is None:
            yield "Resolved in", ListEntry("no release yet")
        elif proof := failure.proof(told.resolved_in):
            yield (
                "Resolved in",
                ListEntry(f"{told.resolved_in}, as run {proof.run_id} shows", href=link(proof)),
            )
        else:
            doubt = f"{told.resolved_in}, but no later run of that release has passed"
            yield "Said to be resolved in", ListEntry(doubt, tone=Verdict.FAIL)
    if not failure.disclosures and failure.recovery:
        yield "Next pass", run_link(failure.recovery)
    proofs = (failure.proof(told.resolved_in) for told in failure.disclosures if told.resolved_in)
    if passed := next(filter(None, proofs), failure.recovery):
        yield from _differences(failure.runs[-1], passed)


def _differences(failed: Listing, passed: Listing) -> Iterator[tuple[str, ListEntry]]:
    """A case also turns green when its check is taken out, or when something else is tested."""
    if unproven := [check for check in failed.failed_checks if check not in passed.passed_checks]:
        text = f"{listed(unproven)} did not pass in the later run either: left out, or declared to fail"
        yield "Not shown to be fixed", ListEntry(text, tone=Verdict.FAIL, href=link(passed))
    if gone := [name for name in failed.tested if name not in passed.tested]:
        text = f"the later run tested {listed(passed.tested)}, and not {listed(gone)}"
        yield "Something else passed", ListEntry(text, href=link(passed))
