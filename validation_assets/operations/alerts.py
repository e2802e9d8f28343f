"""What unattended work has to tell: bad verdicts, and troubles that kept it from reaching one.

A message waits in `outbox/` until the webhook has accepted it. A trouble stays in `troubles/`, and so on the
hub, until it is cleared, and is told only once.
"""

import json
import logging
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from validation_assets.config.files import write_atomically
from validation_assets.operations.alarm_news import KnownAlarms, standing_beside_alarms
from validation_assets.operations.webhook import call_webhook
from validation_assets.records.errors import InputError, listed
from validation_assets.records.execution import Execution
from validation_assets.records.hashing import fingerprint
from validation_assets.records.result import CaseResult
from validation_assets.records.trouble import Trouble
from validation_assets.records.verdict import Verdict
from validation_assets.store.store import Store

_MOST_FINDINGS = 10
_MOST_CHARACTERS = 500


def turned_bad(now: Verdict, before: Verdict | None) -> bool:
    """True for a case that stops passing or starts failing, and not again while it stays so."""
    return now is not Verdict.PASS and before not in (now, Verdict.FAIL)


def _fit_to_send(cause: str) -> str:
    """An error may quote the address of a database, with its password."""
    return re.sub(r"://[^/\s]*@", "://***@", cause)[:_MOST_CHARACTERS]


def _known_of(result: CaseResult) -> dict[str, Any]:
    checks = list(dict.fromkeys(each.check for each in result.findings if each.is_open))[:_MOST_FINDINGS]
    return result.model_dump(mode="json", include={"complete", "run_id", "dossier"}) | {"checks": checks}


@dataclass(frozen=True)
class Alerts:
    store: Store
    variable: str | None = None
    """The environment variable that holds the webhook's URL."""

    @classmethod
    def of(cls, execution: Execution) -> "Alerts":
        return cls(Store.of(execution), execution.webhook_env)

    def result(self, result: CaseResult, release: str | None) -> None:
        """Sends the names of open checks but none of their messages, which may quote the data."""
        failed = (cell for cell in (*result.cells, *result.extra_cells) if cell.failed)
        cause = next((f"{cell.backend}: {cell.outcome}. {cell.reason}" for cell in failed), None)
        known = _known_of(result)
        said = f"is {result.standing} ({', '.join(known['checks']) or 'not as declared'})"
        self._send(result.case, release, result.standing, said, cause, known)

    def nightly_result(self, pack: str | None, result: CaseResult, release: str | None) -> None:
        """Compares with what was last told, so that a run by hand swallows no alert."""
        note = self.store.root / "nightly" / f"{fingerprint(pack, result.case)[:16]}.txt"
        before, standing = self._last_told(note), result.standing
        if result.as_expected is None and any("alarms" in each.details for each in result.findings):
            self._alarms(note.with_suffix(".json"), result, release)
            standing = standing_beside_alarms(result)
        if turned_bad(standing, Verdict(before) if before else None):
            self.result(result, release)
        self.store.write_note(note, standing.value)

    def _last_told(self, note: Path) -> str | None:
        with suppress(OSError):  # an object store that is down is a reason to call, too
            return self.store.read_note(note)
        return None

    def _alarms(self, note: Path, result: CaseResult, release: str | None) -> None:
        before = KnownAlarms.model_validate_json(told) if (told := self._last_told(note)) else None
        now = KnownAlarms.of(result.findings, before)
        for event, alarms in now.news_since(before):
            named = listed(f"{name} since {first}" for name, first in alarms.items())
            said = f"has {'an' if event == 'alarm_began' else 'ended its'} alarm: {named}"
            more = _known_of(result) | {"event": event, "alarms": alarms}
            self._send(result.case, release, result.standing, said, None, more)
        self.store.write_note(note, now.model_dump_json())

    def trouble(self, trouble: Trouble) -> None:
        note = self._note(trouble.pack, trouble.case, trouble.subject)
        trouble = trouble.model_copy(update={"cause": _fit_to_send(trouble.cause)})
        if not note.exists():
            nothing: dict[str, Any] = {"complete": False, "run_id": None, "dossier": None, "checks": []}
            release = trouble.subject or None
            self._send(trouble.case, release, Verdict.INCONCLUSIVE, "has no verdict", trouble.cause, nothing)
        write_atomically(note, trouble.model_dump_json())

    def clear(self, pack: str | None, case: str, subject: str = "") -> None:
        self._note(pack, case, subject).unlink(missing_ok=True)

    def troubles(self) -> Iterator[Trouble]:
        for note in sorted((self.store.root / "troubles").glob("*.json")):
            with suppress(FileNotFoundError):
                yield Trouble.model_validate_json(note.read_bytes())

    def deliver(self) -> None:
        """Oldest first. Raises if the webhook refused any; those wait for the next call."""
        outbox = self.store.root / "outbox"
        if self.variable is None or not outbox.is_dir():
            return
        refusal = None
        with suppress(Timeout), FileLock(outbox / ".lock", blocking=False):
            for message in sorted(outbox.glob("*.json")):
                try:
                    call_webhook(self.variable, json.loads(message.read_bytes()))
                    message.unlink()
                except (ConnectionError, InputError) as error:
                    refusal = error
                    # To the back, or a message that is refused for good would hold up the others.
                    message.rename(outbox / f"{time.time_ns()}-{message.name.partition('-')[2]}")
                    break
        if refusal:
            raise refusal

    def _send(
        self,
        case: str,
        release: str | None,
        verdict: Verdict,
        said: str,
        cause: str | None,
        more: dict[str, Any],
    ) -> None:
        if self.variable is None:
            return
        cause = cause and _fit_to_send(cause)
        text = " ".join(filter(None, ["Assay:", case, release and f"({release})", f"{said}.", cause]))
        payload = {
            "text": text,
            "case": case,
            "verdict": verdict.value,
            "release": release,
            "cause": cause,
        } | more
        outbox, name = self.store.root / "outbox", f"{fingerprint(payload)[:16]}.json"
        if not any(outbox.glob(f"*-{name}")):
            write_atomically(outbox / f"{time.time_ns()}-{name}", json.dumps(payload))
        try:
            self.deliver()
        except (ConnectionError, InputError) as error:
            logging.getLogger("assay").warning("%s It will be tried again.", error)

    def _note(self, pack: str | None, case: str, subject: str) -> Path:
        return self.store.root / "troubles" / f"{fingerprint(pack, case, subject)[:16]}.json"
