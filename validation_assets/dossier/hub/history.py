"""Runs in order of time: each case's history, its failures, and what needs attention."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from validation_assets.dossier.hub.disclosures import Disclosure, RetirementRecord
from validation_assets.dossier.hub.listing import Listing
from validation_assets.dossier.wording import Ruling
from validation_assets.records.hashing import fingerprint
from validation_assets.records.model import as_name
from validation_assets.records.trouble import Trouble
from validation_assets.records.verdict import Verdict


@dataclass(frozen=True)
class FailureStreak:
    """Runs of one case that failed the same checks, with no pass between them."""

    runs: Sequence[Listing]
    later: Sequence[Listing]
    disclosures: Sequence[Disclosure]

    @property
    def recovery(self) -> Listing | None:
        """Another version that passes does nothing for one that was rejected."""
        last = self.runs[-1]
        own = (run for run in self.later if not last.is_version or run.release == last.release)
        return next((run for run in own if run.passed), None)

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
    obstacle: str | None = None
    """What keeps the case from running today."""
    retirement: RetirementRecord | None = None
    """As the disclosures give it today."""
    retirements: Sequence[RetirementRecord] = ()
    """All that were ever published."""

    @property
    def latest(self) -> Listing:
        return self.runs[-1]

    @property
    def is_retired(self) -> bool:
        return self.retirement is not None and self.retirement.last_run == self.latest.folder

    @property
    def status(self) -> Ruling:
        """The latest run's, as long as that run speaks for the case."""
        last = self.latest.status
        if self.retirement and self.is_retired:
            why = f"{self.retirement.reason} Its last run: {last.word}."
            return Ruling("RETIRED", Verdict.NOT_APPLICABLE, why)
        if self.obstacle:
            tone = Verdict.FAIL if self.latest.failed else Verdict.INCONCLUSIVE
            return Ruling("CANNOT RUN", tone, f"{self.obstacle} Its last run: {last.word}.")
        return last

    @cached_property
    def failures(self) -> list[FailureStreak]:
        streaks: list[list[int]] = []
        current: object = None
        for position, run in enumerate(self.runs):
            if run.failed:
                # Each altered run is a failure of its own, since what it says cannot be compared.
                kind = run.folder if run.problems else (run.failed_checks, run.is_version and run.release)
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
    troubles: Sequence[Trouble] = ()

    @cached_property
    def active(self) -> list[History]:
        return [case for case in self.cases if not case.is_retired]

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
        retired = {(case.latest.pack, case.latest.case) for case in self.cases if case.is_retired}
        return [
            *(_trouble_flag(each) for each in self.troubles if (each.pack, each.case) not in retired),
            *(
                f"{case.latest.case} was retired, but has run since."
                for case in self.active
                if case.retirement
            ),
            *(flag for failure in self.failures for flag in failure.flags),
        ]


def _trouble_flag(trouble: Trouble) -> str:
    what = f"{trouble.case} ({trouble.subject})" if trouble.subject else trouble.case
    return f"{what} has no verdict: {trouble.cause}"


def hub_of(
    listings: Iterable[Listing],
    disclosures: Mapping[str, Disclosure],
    last: int,
    troubles: Sequence[Trouble] = (),
    retired: Sequence[RetirementRecord] = (),
    ever_retired: Sequence[RetirementRecord] = (),
) -> Hub:
    cases: dict[tuple[str, str], list[Listing]] = {}
    runs = _by_time(listings)
    for run in runs:
        if not run.smoke:
            cases.setdefault((run.pack or "", run.case), []).append(run)
    obstacles = {(each.pack or "", each.case): each.cause for each in troubles if not each.subject}
    retiring = {(each.pack or "", each.case): each for each in retired}
    histories = [
        History(
            cases[key],
            disclosures,
            obstacles.get(key),
            retiring.get(key),
            [each for each in ever_retired if (each.pack or "", each.case) == key],
        )
        for key in sorted(cases)
    ]
    return Hub(histories, [run for run in runs if run.smoke], last, troubles)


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
