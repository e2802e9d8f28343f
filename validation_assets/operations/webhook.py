"""Posts a message to a team's webhook."""

import os
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from validation_assets.records.errors import InputError


def call_webhook(variable: str, payload: Mapping[str, Any]) -> None:
    """Returns only if it was accepted. A redirect, as to a login page, is not that."""
    if not (url := os.environ.get(variable)):
        raise InputError(f"The profile names {variable} for its webhook, but that variable is not set.")
    status = _post(url, variable, payload)
    if status == HTTPStatus.BAD_REQUEST:  # Google Chat refuses keys that it does not know
        status = _post(url, variable, {"text": payload["text"]})
    if not 200 <= status < 300:
        raise ConnectionError(f"The webhook in {variable} answered with the status {status}.")


def _post(url: str, variable: str, payload: Mapping[str, Any]) -> int:
    import requests

    try:
        return requests.post(url, json=payload, timeout=10, allow_redirects=False).status_code
    except requests.RequestException as error:
        # The URL of a webhook is its secret, and the error would quote it.
        raise ConnectionError(f"The webhook in {variable} failed: {type(error).__name__}.") from None
