"""The backend `llm`."""

import logging
from typing import Any, Literal

import numpy as np
from pydantic import Field

from validation_assets.backends.base import Training
from validation_assets.backends.metered import MeteredBackend
from validation_assets.capabilities.llm_predictor.predictor import PromptedPredictor
from validation_assets.capabilities.llm_predictor.prompt import (
    EXAMPLE_CHOICE,
    LETTERS,
    Serialisation,
    shared_messages,
)
from validation_assets.llm.endpoint import Endpoint
from validation_assets.records import limits
from validation_assets.records.dataset import Schema
from validation_assets.records.errors import InputError
from validation_assets.records.hashing import table_hash
from validation_assets.records.predictor import Predictor


class LanguageModel(MeteredBackend):
    """A language model behind an OpenAI-compatible endpoint, asked for one row at a time."""

    backend: Literal["llm"] = "llm"
    endpoint: Endpoint
    task: str = ""
    """What the model should know of the table and the target, in your words."""
    examples: int = Field(8, ge=0, le=1000)
    """Training rows that are shown with their labels before each row."""
    serialisation: Serialisation = "json"
    """A row as one JSON object, or as a line `column: value` for each feature."""
    top_logprobs: int = Field(20, ge=0, le=20)
    """Alternatives to ask for at each token. With 0 it is compared on labels."""
    max_calls: int = Field(2000, ge=1, le=limits.REQUESTS)
    """A case that needs more, over all its splits and seeds, is refused before any is made."""
    max_unanswered: float = Field(0, ge=0, lt=1)
    """The share of rows that may go without an answer."""

    libraries = ("openai",)
    devices = ("cpu", "cuda")  # it computes nothing itself, so no device policy should exclude it

    def identity(self) -> object:
        self.endpoint.require_usable()
        own = self.model_dump(mode="json", exclude={"name", "endpoint", "max_calls", "max_unanswered"})
        return own, self.endpoint.identity(), self.endpoint.retries, self.endpoint.timeout

    def own_checks(self) -> list[dict[str, Any]]:
        return [{"check": "answer_coverage", "backend": self.name, "at_most": self.max_unanswered}]

    def announce(self, schema: Schema, test_rows: int) -> None:
        if schema.task == "generation":
            raise InputError('llm predicts the rows of a table. For documents, use the backend "chat".')
        limits.refuse_above(len(LETTERS), len(schema.classes), f"classes for {self.name}")
        calls = f"{test_rows:,} calls to {self.endpoint.model} at {self.endpoint.host}"
        if test_rows > self.max_calls:
            raise InputError(
                f"{self.name} would make {calls}, and max_calls is {self.max_calls:,}. Nothing was sent. "
                'Raise it, or test fewer rows, as with "split: {cv: holdout}".'
            )
        logging.getLogger("assay").warning(
            "%s takes %s, one for each test row, with %d training rows in each.",
            self.name,
            calls,
            self.examples,
        )

    def fit(self, training: Training) -> Predictor:
        prompt = shared_messages(training, self.task, self.examples, self.serialisation)
        sampling: dict[str, Any] = {"temperature": 0}
        if classes := len(training.schema.classes):
            fallback = np.bincount(training.y, minlength=classes) / len(training.y)
            sampling |= {"logprobs": True, "top_logprobs": self.top_logprobs} if self.top_logprobs else {}
        else:
            fallback = np.array([training.y.mean()])
        described = self.model_dump(mode="json", exclude={"name"}) | {
            "instructions": prompt["content"].iloc[0],
            "examples_chosen": EXAMPLE_CHOICE,
            "prompt_hash": table_hash(prompt),
            "sampling": sampling | self.endpoint.params,
        }
        return PromptedPredictor(
            endpoint=self.endpoint,
            schema=training.schema,
            prompt=prompt,
            serialisation=self.serialisation,
            sampling=sampling,
            fallback=fallback,
            max_calls=self.max_calls,
            described=described,
            journal=training.journal,
        )
