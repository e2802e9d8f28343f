"""The outputs of an earlier run, to be graded again without calling its model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from pydantic import Field

from validation_assets.capabilities.documents.backends.base import Reader
from validation_assets.capabilities.documents.reply import Reply, Request
from validation_assets.records.errors import InputError
from validation_assets.records.hashing import file_hash
from validation_assets.records.model import UserPath


class Replay(Reader):
    """Answers a request only with the reply to that very request. `assay run --outputs-from` builds it."""

    backend: Literal["replay"] = "replay"
    outputs: UserPath
    """The run's `evidence/outputs.parquet`. This backend's name picks the model in it."""
    run_id: str = ""
    original: dict[str, Any] = Field(default_factory=dict)
    """The settings of the model that gave them."""
    original_stamps: tuple[str, ...] = ()

    @property
    def stamps(self) -> tuple[str, ...]:
        return self.original_stamps

    def identity(self) -> object:
        if not self.outputs.is_file():
            raise InputError(f"{self.outputs} does not exist.")
        return self.model_dump(mode="json", exclude={"outputs"}), file_hash(self.outputs)

    def answer(self, requests: Sequence[Request], journal: Path) -> list[Reply]:
        table = pd.read_parquet(self.outputs)
        saved = {row["request"]: row for row in table[table["backend"] == self.name].to_dict("records")}
        absent = Reply(status="error", reason=f"Run {self.run_id} did not make this request.")
        return [Reply.of_row(row) if (row := saved.get(request.key)) else absent for request in requests]
