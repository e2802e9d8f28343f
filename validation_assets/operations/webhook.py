"""Tells a team when an unattended verdict turns bad."""

import os

import requests

from validation_assets.records.errors import InputError
from validation_assets.records.result import CaseResult
from validation_assets.records.verdict import Verdict

_MOST_FINDINGS = 10


def turned_bad(now: CaseResult, before: CaseResult | None) -> bool:
    """True for a case that stops passing or starts failing, and not again while it stays so."""
    was = before.standing if before else Verdict.PASS
    return now.standing is not Verdict.PASS and was not in (now.standing, Verdict.FAIL)


def call_webhook(variable: str | None, result: CaseResult, release: str | None) -> None:
    """Sends names of checks but none of their messages, which may quote the data."""
    if variable is None:
        return
    if not (url := os.environ.get(variable)):
        raise InputError(f"The profile names {variable} for its webhook, but that variable is not set.")
    checks = list(dict.fromkeys(each.check for each in result.findings if each.is_open))[:_MOST_FINDINGS]
    why = ", ".join(checks) or ("not as declared" if result.run_id else "it could not run")
    payload = result.model_dump(mode="json", include={"case", "complete", "run_id", "dossier"}) | {
        "text": f"Assay: {result.case} is {result.standing} ({why}).",
        "verdict": result.standing.value,
        "release": release,
        "checks": checks,
    }
    try:
        requests.post(url, json=payload, timeout=30).raise_for_status()
    except requests.RequestException as error:
        # The URL of a webhook is its secret, and the error would quote it.
        raise ConnectionError(f"The webhook in {variable} failed: {type(error).__name__}.") from None
