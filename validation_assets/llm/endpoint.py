"""An OpenAI-compatible service, and the one place where a client for it is built."""

from __future__ import annotations

import ipaddress
import os
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import parse_qsl, urlsplit

from pydantic import Field, PrivateAttr, field_validator

from validation_assets.records.errors import InputError, import_extra
from validation_assets.records.model import Model

if TYPE_CHECKING:
    from openai import OpenAI

CONSENT_VARIABLE = "ASSAY_ALLOW_REMOTE"
_ENTRA_SCOPE = "https://cognitiveservices.azure.com/.default"
_OURS = ("model", "messages", "tools", "stream", "n")
_SECRET = re.compile(r"(.*[-_])?(api[-_]?key|authorization|access[-_]token)", re.IGNORECASE)
_LIKE_A_KEY = re.compile(r"[a-zA-Z0-9]{28}")
"""Names have underscores between their words. Keys run on without."""


class Prices(Model):
    """For a million tokens, in any one currency. No discount for cached input is assumed."""

    input: float = Field(ge=0, allow_inf_nan=False)
    output: float = Field(ge=0, allow_inf_nan=False)

    def of(self, prompt_tokens: int | None, completion_tokens: int | None) -> float | None:
        if prompt_tokens is None or completion_tokens is None:
            return None
        return (prompt_tokens * self.input + completion_tokens * self.output) / 1e6


class Endpoint(Model):
    """Consent to leave this machine is no setting, so that no file can give it on the user's behalf."""

    url: str
    """With or without `/chat/completions`. For Azure, the deployment's URL with its `?api-version=`."""
    model: str = Field(min_length=1)
    version: str = ""
    """Your name for the model's version. It is recorded, not sent."""
    params: dict[str, Any] = Field(default_factory=dict)
    """Merged into each request, such as `temperature`. A null leaves its key out."""
    api_key_env: str | None = None
    """The environment variable that holds the key. A local server needs none."""
    entra_id: bool = False
    """Sign in to Azure with Microsoft Entra ID in place of a key."""
    concurrency: int = Field(8, ge=1, le=512)
    """Calls in flight at a time."""
    timeout: float = Field(120, gt=0, allow_inf_nan=False)
    """Seconds that one attempt may take."""
    retries: int = Field(4, ge=0, le=20)
    """Further attempts after a 429, a 5xx, a timeout or a broken reply. They wait out Retry-After."""
    prices: Prices | None = None
    """With them, each call's cost is recorded."""

    _consent: bool = PrivateAttr(False)

    def model_post_init(self, context: Any) -> None:
        self._consent = bool((context or {}).get("allow_remote"))

    @field_validator("url")
    @classmethod
    def _plain_url(cls, url: str) -> str:
        # The messages never repeat the URL, since what is wrong with it may be a key.
        parts = urlsplit(url := url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or re.search(r"[\s\\]", url):
            raise ValueError("is not a URL. Write it as http://127.0.0.1:8000/v1.")
        if "@" in parts.netloc or any(key != "api-version" for key, _ in parse_qsl(parts.query, True)):
            raise ValueError(
                'may hold no password, and no query but "api-version", since it is saved with the run. '
                "Put a key in an environment variable and name that in api_key_env."
            )
        _ = parts.port  # raises ValueError unless it is a port
        return url

    @field_validator("params")
    @classmethod
    def _leave_ours_alone(cls, params: dict[str, Any]) -> dict[str, Any]:
        if secret := next(_secrets_in(params), None):
            raise ValueError(f'"{secret}" would be saved with the run. Use api_key_env.')
        for key, value in params.items():
            if key in _OURS and (key, value) not in (("stream", False), ("n", 1)):
                raise ValueError(f'"{key}" is set by Assay.')
        return params

    @field_validator("api_key_env")
    @classmethod
    def _names_a_variable(cls, name: str | None) -> str | None:
        if name and (not re.fullmatch(r"[A-Za-z_]\w*", name) or _LIKE_A_KEY.search(name)):
            raise ValueError("should be the name of an environment variable, not the key itself.")
        return name or None

    def with_consent(self) -> Self:
        """The same endpoint, after the user has agreed that data may be sent to it."""
        return self.model_validate(self.model_dump(), context={"allow_remote": True})

    @property
    def host(self) -> str:
        return str(urlsplit(self.url).hostname)

    @property
    def is_local(self) -> bool:
        """Decided from the URL alone: looking a name up would already tell someone about it."""
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    @property
    def key(self) -> str:
        return os.environ.get(self.api_key_env or "", "").strip()

    def identity(self) -> dict[str, Any]:
        """What decides a reply, as opposed to how patiently it is asked for."""
        return self.model_dump(mode="json", include={"url", "model", "version", "params"})

    def require_usable(self) -> None:
        """Raises `InputError` where consent or a key is missing. It opens no connection."""
        if not (self.is_local or self._consent or os.environ.get(CONSENT_VARIABLE) == "1"):
            with_key = f", with the key in {self.api_key_env}" if self.api_key_env else ""
            raise InputError(
                f"{self.model} is served by {self.host}, which is not this machine. Nothing was sent. "
                f"To send your data there{with_key}, pass --allow-remote."
            )
        if self.entra_id:
            if self.api_key_env:
                raise InputError(f"{self.model}: api_key_env would do nothing beside entra_id.")
            import_extra("azure.identity", "azure")
        elif self.api_key_env and not self.key and not self.is_local:
            raise InputError(f"The key for {self.host} is missing: {self.api_key_env} is not set.")
        elif not (self.key.isascii() and self.key.isprintable()):
            raise InputError(f"{self.api_key_env} holds characters that cannot be part of a key.")

    def client(self) -> OpenAI:
        """Follows no redirect, and uses a proxy only for a remote host, which needs consent anyway."""
        self.require_usable()
        import openai

        parts = urlsplit(self.url)
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        is_azure = bool(parts.query) or self.host.endswith((".azure.com", ".azure.us", ".azure-api.net"))
        headers = {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "assay"}
        headers |= {"api-key": self.key} if is_azure and self.key else {}

        class Client(openai.OpenAI):
            @property
            def default_headers(self) -> dict[str, str | openai.Omit]:
                # The usual ones describe this machine, and take in what OPENAI_* holds for another service.
                return {**headers, **self.auth_headers}

        return Client(
            base_url=f"{parts.scheme}://{parts.netloc}{path}",
            # Without a placeholder the client would send whatever OPENAI_API_KEY holds.
            api_key=_entra_tokens() if self.entra_id else self.key or "none",
            default_query=dict(parse_qsl(parts.query)),
            timeout=self.timeout,
            max_retries=0,
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not self.is_local),
        )


def _secrets_in(params: dict[str, Any]) -> Iterator[str]:
    """At any depth, since people try `extra_headers: {Authorization: ...}`."""
    for key, value in params.items():
        if isinstance(value, dict):
            yield from _secrets_in(value)
        elif _SECRET.fullmatch(str(key)):
            yield key


def _entra_tokens() -> Callable[[], str]:
    identity = import_extra("azure.identity", "azure")
    tokens: Callable[[], str] = identity.get_bearer_token_provider(
        identity.DefaultAzureCredential(), _ENTRA_SCOPE
    )
    return tokens
