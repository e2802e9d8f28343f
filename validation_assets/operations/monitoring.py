"""A monitored case, as of a day or over some of its periods."""

from datetime import UTC, date, datetime, timedelta

from validation_assets.case.case import Case


def yesterday(now: datetime | None = None) -> date:
    """The last whole day, in UTC."""
    return (now or datetime.now(UTC)).astimezone(UTC).date() - timedelta(1)


def between(case: Case, start: date | None, as_of: date) -> Case:
    """Within the case's own dates. A case without a log is unchanged."""
    if not (case.monitor and (log := case.monitor.log)):
        return case
    dates = {
        "start": max(filter(None, (start, log.start)), default=None),
        "as_of": min(as_of, log.as_of or as_of),
    }
    log = log.model_copy(update=dates)
    return case.model_copy(update={"data": log, "monitor": case.monitor.model_copy(update={"log": log})})
