"""Which of a monitored case's alarms have begun or ended since they were last told."""

from collections.abc import Iterator, Sequence

from validation_assets.records.finding import Finding
from validation_assets.records.model import Model
from validation_assets.records.result import CaseResult
from validation_assets.records.verdict import Verdict


class AlarmState(Model):
    """Of one check's alarms about one subject, the latest."""

    check: str
    first_period: str
    is_open: bool
    count: int


class KnownAlarms(Model):
    by_name: dict[str, AlarmState]

    @classmethod
    def of(cls, findings: Sequence[Finding], before: "KnownAlarms | None") -> "KnownAlarms":
        """An alarm stays as it was while its check can judge nothing, as on a log that has vanished."""
        unjudged = {each.check for each in findings if each.is_open and "alarms" not in each.details}
        states: dict[str, AlarmState] = {}
        for finding in findings:
            for alarm in finding.details.get("alarms", ()):
                earlier = states.get(name := f"{finding.check} ({alarm['subject']})")
                count = earlier.count + 1 if earlier else 1
                if not (earlier and earlier.is_open):
                    states[name] = AlarmState(
                        check=finding.check,
                        first_period=alarm["first_period"],
                        is_open=alarm["ended"] is None,
                        count=count,
                    )
        known = before.by_name if before else {}
        return cls(by_name={name: each for name, each in known.items() if each.check in unjudged} | states)

    def news_since(self, before: "KnownAlarms | None") -> Iterator[tuple[str, dict[str, str]]]:
        """Each event with its alarms' first periods. Labels in bulk can bring a whole alarm at once.

        What had ended before the first night is history, and no news.
        """
        known = before.by_name if before else {}
        was_open = {name: each.first_period for name, each in known.items() if each.is_open}
        still_open = {name for name, each in self.by_name.items() if each.is_open}
        began = {
            name: each.first_period
            for name, each in self.by_name.items()
            if name not in was_open
            if each.is_open or (before and each.count > (known[name].count if name in known else 0))
        }
        ended = {name: since for name, since in (was_open | began).items() if name not in still_open}
        yield from (news for news in (("alarm_began", began), ("alarm_ended", ended)) if news[1])


def standing_beside_alarms(result: CaseResult) -> Verdict:
    """What else must be told. To wait for labels is a monitor's usual state, and no news."""
    others = {each.verdict for each in result.findings if each.is_open and "alarms" not in each.details}
    if Verdict.FAIL in others:
        return Verdict.FAIL
    return Verdict.INCONCLUSIVE if Verdict.NOT_CHECKED in others or not result.complete else Verdict.PASS
