"""A workflow of the user's own, called as a Python function."""

import inspect
import json
import os
import re
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from validation_assets.capabilities.documents.backends.base import Reader
from validation_assets.capabilities.documents.backends.toolbox import Toolbox
from validation_assets.capabilities.documents.reply import Reply, Request
from validation_assets.config.user_code import ImportPath, code_identity, import_object
from validation_assets.llm.chat import now, without_keys
from validation_assets.llm.completion import storable_text
from validation_assets.llm.journal import Journal

_HOLDS_A_KEY = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)


class PythonFunction(Reader):
    """Calls `function(prompt)` for a text. If it names them, it also gets `documents`, `case_id` and
    `call_tool(name, arguments)`; the last makes it an agent.
    """

    backend: Literal["callable"] = "callable"
    function: ImportPath
    concurrency: int = Field(1, ge=1, le=512)
    """Threads that call it at a time."""

    @property
    def live(self) -> bool:
        return True  # it may well call a service

    def identity(self) -> object:
        import_object(self.function)
        return self.function, code_identity(self.function)

    def answer(self, requests: Sequence[Request], journal: Path) -> list[Reply]:
        function, finished = import_object(self.function), Journal(journal)

        def reply_to(request: Request) -> Reply:
            if saved := finished.get(request.key):
                return Reply.model_validate(saved)
            if (reply := _called(function, request)).status == "ok":
                finished.put(request.key, reply.model_dump(mode="json"))
            return reply

        with ThreadPoolExecutor(self.concurrency) as pool:
            return list(pool.map(reply_to, requests))


def _called(function: Callable[..., Any], request: Request) -> Reply:
    toolbox, started = Toolbox(request), time.monotonic()
    offered = {"documents": json.loads(request.documents), "case_id": request.case, "call_tool": toolbox.call}
    wanted = {name: offered[name] for name in inspect.signature(function).parameters if name in offered}
    try:
        text = function(request.prompt, **wanted)
        if not isinstance(text, str):
            raise TypeError(f"it returned {type(text).__name__}, and not text")
    except Exception as error:
        # A client's error often quotes the request, with its key.
        keys = [value for name, value in os.environ.items() if _HOLDS_A_KEY.search(name)]
        reason = without_keys(f"{type(error).__name__}: {error}", keys)
        return Reply(status="error", reason=storable_text(reason[:300]))
    trace = tuple(toolbox.steps) if "call_tool" in wanted else None
    return Reply(text=storable_text(text), trace=trace, seconds=time.monotonic() - started, received=now())
