"""Live models that a command names in place of a document pack's own."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, ValidationError, model_validator

from validation_assets.config.messages import explain
from validation_assets.llm.endpoint import Prices
from validation_assets.records.errors import InputError
from validation_assets.records.model import Model, Texts


class Live(Model):
    endpoint: str | None = None
    models: Texts = ()
    api_key_env: str | None = None
    judge_model: str | None = None
    judge_endpoint: str | None = None
    judge_api_key_env: str | None = None
    params: dict[str, Any] = Field(default_factory=dict)
    concurrency: int | None = None
    call_timeout: float | None = None
    prices: dict[str, Prices] = Field(default_factory=dict)
    """By model."""

    @model_validator(mode="after")
    def _each_has_a_use(self) -> Self:
        shared = self.judge_model and not self.judge_endpoint
        if (self.models or shared) and not self.endpoint:
            raise ValueError("--model and --judge-model need the --endpoint that serves them.")
        if (self.endpoint or self.api_key_env) and not (self.models or shared):
            raise ValueError("--endpoint and --api-key-env would do nothing without --model.")
        if (self.judge_endpoint or self.judge_api_key_env) and not self.judge_model:
            raise ValueError("--judge-endpoint and its key would do nothing without --judge-model.")
        if (self.params or self._patience) and not self.is_given:
            raise ValueError("--param, --concurrency and --call-timeout need --model or --judge-model.")
        for name in self.prices.keys() - {*self.models, self.judge_model}:
            raise ValueError(f'--price names "{name}", which is neither a --model nor the --judge-model.')
        return self

    @property
    def is_given(self) -> bool:
        return bool(self.models or self.judge_model)

    @property
    def _patience(self) -> dict[str, float]:
        asked = {"concurrency": self.concurrency, "timeout": self.call_timeout}
        return {name: value for name, value in asked.items() if value is not None}

    def endpoint_settings(self, model: str, params: Mapping[str, Any]) -> dict[str, Any]:
        own: dict[str, Any] = {"url": self.endpoint, "model": model, "api_key_env": self.api_key_env}
        own |= {"prices": self.prices[model].model_dump()} if model in self.prices else {}
        return own | {"params": {**params, **self.params}} | self._patience

    def judge_settings(self, params: Mapping[str, Any]) -> dict[str, Any]:
        settings = self.endpoint_settings(str(self.judge_model), params)
        if self.judge_endpoint or self.judge_api_key_env:  # one service's key never goes to another
            settings |= {"url": self.judge_endpoint or self.endpoint, "api_key_env": self.judge_api_key_env}
        return settings


def live_from(arguments: Mapping[str, Any] | None) -> Live:
    settings = dict(arguments or {})
    try:
        return Live.model_validate(settings)
    except ValidationError as error:
        raise InputError(*(text for _, text in explain(error, settings))) from None
