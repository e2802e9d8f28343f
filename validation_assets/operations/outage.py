"""Tells that no schedule or sensor runs, which none of them can."""

from contextlib import suppress

from validation_assets.operations.alerts import Alerts
from validation_assets.operations.publish import publish
from validation_assets.records.errors import InputError
from validation_assets.records.trouble import Trouble

OUTAGE = "unattended_runs"


def note_outage(alerts: Alerts, cause: str) -> None:
    """One alert and a flag on the hub, until it is called with an empty cause."""
    # The caller keeps Dagster running, and must outlive a webhook, a hub or a disk that fails.
    with suppress(InputError, OSError):
        if not cause:
            alerts.clear(None, OUTAGE)
            return
        is_new = all(each.case != OUTAGE for each in alerts.troubles())
        alerts.trouble(Trouble(case=OUTAGE, cause=f"No schedule or sensor runs. {cause}"))
        if is_new:
            publish(alerts.store.root, alerts.store.root / "hub")
        alerts.deliver()
