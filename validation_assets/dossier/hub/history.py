"""Runs in order of time: each case's history, its failures, and what needs attention."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from validation_assets.dossier.hub.disclosures import Disclosure
from validation_assets.dossier.hub.listing import Listing
from validation_assets.records.hashing import fingerprint
from validation_assets.records.model import as_name


@dataclass(frozen=True)
class FailureStreak:
    """Runs of one case that failed the same checks, with no pass between them."""

    runs: Sequence[Listing]
    later: Sequence[Listing]
    disclosures: Sequence[Disclosure]

    @property
    def recovery(self) -> Listing | None:
        return next((run for run in self.later if run.passed), None)

    def proof(self, release: str) -> Listing | None:
        """The run that bears out a claim to have fixed it in `release`."""
        return next((run for run in self.later if run.passed and run.release == release), None)

    @property
    def flags(self) -> list[str]:
        """What it is still owed, a sentence each."""
        run = self.runs[-1]
        if not self.disclosures:
            what = {"intact": "failed", "altered": "was altered", "removed": "failed and was removed"}
            return [f"{run.case}: run {run.run_id} {what[run.evidence]}, and has no disclosure."]
        return [
            f"{run.case}: run {run.run_id} is said to be fixed in {release}, which has no later pass."
            for release in (told.resolved_in for told in self.disclosures)
            if release and not self.proof(release)
        ]


@dataclass(frozen=True)
class History:
    runs: Sequence[Listing]
    """Oldest first."""
    disclosures: Mapping[str, Disclosure]

    @property
    def latest(self) -> Listing:
        return self.runs[-1]

    @cached_property
    def failures(self) -> list[FailureStreak]:
        streaks: list[list[int]] = []
        current: object = None
        for position, run in enumerate(self.runs):
            if run.failed:
                # Each altered run is a failure of its own, since what it says cannot be compared.
                kind = run.folder if run.problems else run.failed_checks
                if kind != current:
                    streaks.append([])
                streaks[-1].append(position)
                current = kind
            elif run.passed:
                current = None
        return [self._failure([self.runs[at] for at in streak], streak[-1]) for streak in streaks]

    def _failure(self, runs: list[Listing], last: int) -> FailureStreak:
        told = dict.fromkeys(self.disclosures[run.folder] for run in runs if run.folder in self.disclosures)
        return FailureStreak(runs, self.runs[last + 1 :], list(told))


@dataclass(frozen=True)
class Hub:
    cases: Sequence[History]
    smoke: Sequence[Listing]
    last: int
    """How many of a case's runs its recent rate covers."""

    @cached_property
    def runs(self) -> list[Listing]:
        return _by_time(run for case in self.cases for run in case.runs)

    @cached_property
    def failures(self) -> list[FailureStreak]:
        """Newest first."""
        failures = (failure for case in self.cases for failure in case.failures)
        return sorted(failures, key=lambda failure: failure.runs[-1].created, reverse=True)

    @cached_property
    def flags(self) -> list[str]:
        return [flag for failure in self.failures for flag in failure.flags]


def hub_of(listings: Iterable[Listing], disclosures: Mapping[str, Disclosure], last: int) -> Hub:
    cases: dict[tuple[str, str], list[Listing]] = {}
    runs = _by_time(listings)
    for run in runs:
        if not run.smoke:
            cases.setdefault((run.pack or "", run.case), []).append(run)
    histories = [History(cases[key], disclosures) for key in sorted(cases)]
    return Hub(histories, [run for run in runs if run.smoke], last)


def by_release(runs: Iterable[Listing]) -> dict[str | None, list[Listing]]:
    """Each case's last run in each release, newest release first."""
    releases: dict[str | None, dict[str, Listing]] = {}
    for run in runs:
        releases.setdefault(run.release, {})[case_page(run)] = run
    return {name: [cases[page] for page in sorted(cases)] for name, cases in reversed(releases.items())}


def case_page(run: Listing) -> str:
    """The hash keeps apart names that differ only in their pack, or in case on a disk that ignores it."""
    readable = as_name(run.case).encode("ascii", "ignore").decode()
    return f"case-{readable}-{fingerprint(run.pack, run.case)[:8]}.html"


def dossier_page(run: Listing) -> str:
    return f"run-{as_name(run.run_id)}-{fingerprint(run.folder)[:8]}.html"


def _by_time(runs: Iterable[Listing]) -> list[Listing]:
    # Of two runs at one moment the failure is the later, so that a tie never hides it.
    return sorted(runs, key=lambda run: (run.created, not run.passed, run.folder))
