"""Asks the endpoint for each row, and turns the replies into predictions."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from validation_assets.capabilities.llm_predictor.answers import answer_in, probabilities_in
from validation_assets.capabilities.llm_predictor.prompt import Serialisation, answer_format, serialised
from validation_assets.llm.chat import Chat
from validation_assets.llm.completion import Completion
from validation_assets.llm.endpoint import Endpoint
from validation_assets.llm.usage import MEASURES
from validation_assets.records import limits
from validation_assets.records.dataset import Array, Schema
from validation_assets.records.metered import Asked, MeteredPredictor

_OPTIONAL = ("response_format", "logprobs", "top_logprobs")
_MALFORMED = {"status": "malformed", "reason": "The reply is not a JSON object with an allowed answer."}


@dataclass(frozen=True)
class PromptedPredictor(MeteredPredictor):
    endpoint: Endpoint
    schema: Schema
    prompt: pd.DataFrame
    serialisation: Serialisation
    sampling: dict[str, Any]
    fallback: Array
    """The training rows' class shares, or their mean target."""
    max_calls: int
    described: dict[str, Any]
    journal: Path | None

    @property
    def settings(self) -> dict[str, Any]:
        return self.described

    def __getstate__(self) -> dict[str, Any]:
        """A saved model has no journal, and no consent: whoever loads it must give their own."""
        return vars(self) | {"journal": None, "endpoint": Endpoint.model_validate(self.endpoint.model_dump())}

    def ask(self, features: pd.DataFrame) -> Asked:
        limits.refuse_above(self.max_calls, len(features), f"calls to {self.endpoint.model}")
        questions = list(serialised(features, self.schema, self.serialisation))
        replies, classes = self._replies(questions), len(self.schema.classes)
        if replies and all(reply.status == "error" for reply in replies):
            raise ConnectionError(replies[0].reason)
        answers = {
            row: answer
            for row, reply in enumerate(replies)
            if reply.status == "ok" and (answer := answer_in(reply, classes)) is not None
        }
        values, labels_only = self._values(replies, answers)
        calls = pd.DataFrame(
            reply.model_dump(exclude={"tool_calls"})
            | {"question": questions[row], "declined": ", ".join(reply.declined)}
            | (_MALFORMED if reply.status == "ok" and row not in answers else {})
            for row, reply in enumerate(replies)
        )
        return Asked(values, labels_only, calls.astype(dict.fromkeys(MEASURES, "float64")), self.prompt)

    def _replies(self, questions: list[str]) -> list[Completion]:
        shared = self.prompt[["role", "content"]].to_dict("records")
        fields = self.sampling | {"response_format": answer_format(self.schema)}
        with Chat(self.endpoint, self.journal) as chat, ThreadPoolExecutor(self.endpoint.concurrency) as pool:

            def reply_to(row: int) -> Completion:
                messages = [*shared, {"role": "user", "content": questions[row]}]
                return chat.complete(messages, label=str(row), optional=_OPTIONAL, **fields)

            return list(pool.map(reply_to, range(len(questions))))

    def _values(self, replies: list[Completion], answers: dict[int, float]) -> tuple[Array, bool]:
        """The predictions, and whether they are only labels, as they are if any lacks probabilities."""
        if not (classes := len(self.schema.classes)):
            return np.array([answers.get(row, self.fallback[0]) for row in range(len(replies))]), False
        stated = {
            row: probabilities_in(replies[row], int(answer), classes) for row, answer in answers.items()
        }
        labels_only = not stated or any(each is None for each in stated.values())
        rows = range(len(replies))
        if labels_only:
            values = np.eye(classes)[[int(answers.get(row, self.fallback.argmax())) for row in rows]]
        else:
            values = np.array([stated.get(row, self.fallback) for row in rows])
        return values[:, 1] if self.schema.task == "binary" else values, labels_only
