"""A case's `rules` section."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import GetJsonSchemaHandler, TypeAdapter, ValidationInfo, field_validator, model_validator
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema

from validation_assets.capabilities.rules.checks.rule_holds import RuleHolds
from validation_assets.capabilities.rules.domain.file import Problem, misfits, read_domain
from validation_assets.capabilities.rules.domain.schema import Domain, Fraction
from validation_assets.capabilities.rules.probe import RuleSearch
from validation_assets.capabilities.rules.search.settings import Search
from validation_assets.checks.base import Check
from validation_assets.checks.section import Section
from validation_assets.config.messages import dotted
from validation_assets.records.dataset import Dataset
from validation_assets.records.errors import InputError, unknown_name
from validation_assets.records.model import UserPath
from validation_assets.records.probe import Probe


class Rules(Section, Search):
    """Domain rules that every fitted backend must obey. The path of a domain file alone will do."""

    domain: Domain
    """The path of a domain file, or its `variables`, `constraints` and `rules`."""
    allow: Fraction | dict[str, Fraction] | None = None
    """The share of starting rows that may have a counterexample, for all rules or by rule. By default 0."""
    backends: tuple[str, ...] = ()
    """Those to search. By default all but the constant baseline."""

    @model_validator(mode="before")
    @classmethod
    def _from_a_path(cls, settings: Any) -> Any:
        if isinstance(settings, dict) and "domain" not in settings and "variables" in settings:
            raise ValueError('Put "variables", "constraints" and "rules" under the key "domain".')
        return {"domain": settings} if isinstance(settings, str | Path) else settings

    @field_validator("domain", mode="before", json_schema_input_type=str | Domain)
    @classmethod
    def _inlined(cls, domain: Any, info: ValidationInfo) -> Any:
        if not isinstance(domain, str | Path):
            return domain
        return read_domain(TypeAdapter(UserPath).validate_python(domain, context=info.context))

    @field_validator("allow", mode="before")
    @classmethod
    def _is_a_share(cls, allow: Any) -> Any:
        if isinstance(allow, int | float) and not 0 <= allow <= 1:
            raise ValueError(f"is a share from 0 to 1, such as 0.05 for 5%, but is {allow:g}.")
        return allow

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        _refuse(self.domain.problems())
        for name in self.allow if isinstance(self.allow, dict) else ():
            if name not in self.domain.rules:
                raise ValueError(f"allow: {unknown_name(name, 'a rule', self.domain.rules)}")
        return self

    @classmethod
    def __get_pydantic_json_schema__(
        cls, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        return {"anyOf": [{"type": "string"}, handler(schema)]}

    def checks(self) -> Sequence[Check]:
        allow = dict.fromkeys(self.domain.rules, self.allow) if isinstance(self.allow, float) else self.allow
        return [RuleHolds(domain=self.domain, allow=allow or {}, backends=self.backends)]

    def probes(self) -> Sequence[Probe]:
        search = Search(**{name: getattr(self, name) for name in Search.model_fields})
        return [RuleSearch(domain=self.domain, search=search, backends=self.backends)]

    def backends_named(self) -> Sequence[str]:
        return self.backends

    def validate_against(self, dataset: Dataset) -> None:
        _refuse(misfits(self.domain, dataset))
        if self.skip_mispredicted and dataset.rows["y"].isna().all():
            raise InputError(f'skip_mispredicted would do nothing: the table has no "{self.domain.target}".')


def _refuse(problems: Iterable[Problem]) -> None:
    if found := [f"{dotted(('domain', *at))}: {text}" for at, text in problems]:
        raise InputError(*found)
