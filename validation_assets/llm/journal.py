"""Paid-for answers, written down as they arrive so that a killed run need not ask again."""

import json
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any


class Journal:
    """One JSON line an answer, safe to share between threads. Without a folder it keeps nothing."""

    def __init__(self, folder: Path | None) -> None:
        self._path = folder / "answers.jsonl" if folder else None
        self._lock, self._has_folder = threading.Lock(), False
        self._earlier: dict[str, dict[str, Any]] = {}
        if self._path and self._path.exists():
            for line in self._path.read_bytes().split(b"\n"):
                with suppress(ValueError):  # a kill can cut a line short
                    key, answer = json.loads(line)
                    self._earlier[key] = answer

    def get(self, key: str) -> dict[str, Any] | None:
        return self._earlier.get(key)

    def put(self, key: str, answer: dict[str, Any]) -> None:
        if self._path is None:
            return
        # The line break comes first, so that a line cut short spoils no other.
        line = b"\n" + json.dumps([key, answer]).encode()
        with self._lock:
            if not self._has_folder:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._has_folder = True
            with self._path.open("ab") as file:
                file.write(line)
