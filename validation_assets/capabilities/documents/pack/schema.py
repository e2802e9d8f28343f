"""The files of a document pack. Keys marked "ours" are Assay's additions to the format."""

from typing import Any, Literal

from pydantic import Field

from validation_assets.capabilities.documents.bank import BankCase, Element, ToolReply
from validation_assets.capabilities.documents.distortion import Style
from validation_assets.capabilities.documents.grading.prompt import Briefing
from validation_assets.capabilities.documents.rubric import RubricItem
from validation_assets.capabilities.documents.section import Acceptance
from validation_assets.checks.declarations import Expectation
from validation_assets.config.user_code import ImportPath
from validation_assets.llm.endpoint import Prices
from validation_assets.records.model import Model, Texts


class Manifest(Model):
    id: str
    version: str = ""
    intended_use: Any = ""
    device_status_rationale: Any = ""
    population: Any = ""
    languages: Texts = ()
    # Ours:
    description: str = ""
    synthetic: bool = False
    out_of_scope: Texts = ()
    signatures: Texts = ("Prepared by", "Reviewed by", "Approved by")


class DeclaredElement(Element):
    type: str = ""
    modality: str = "text"
    language: str = ""
    source_system: str = ""
    required: bool = False
    pii: bool = False


class Elements(Model):
    elements: tuple[DeclaredElement, ...] = Field(min_length=1)


class CaseFile(BankCase):
    references: dict[str, Any] = Field(default_factory=dict)


class Mocks(Model):
    tools: dict[str, dict[str, ToolReply]]


class Adjudication(Model):
    case_id: str = ""
    adjudicated_by: Texts = ()
    adjudicated_at: str = ""
    values: Any = None


class Rubric(Model):
    items: tuple[RubricItem, ...] = Field(min_length=1)


class Ablation(Model):
    drop: Texts = ()
    powerset: bool = False
    budget: int = Field(1, ge=1, le=10_000)
    elements: Texts = ()


class Language(Model):
    lang: str


class Format(Model):
    style: Style = "structured"


class Order(Model):
    order: Literal["original", "reversed", "shuffled"]
    seed: int = 0


class ToolAvailability(Model):
    remove: Texts = ()


class ToolResponse(Model):
    tool: str = ""
    mode: Literal["normal", "error", "empty"] = "normal"


class Axes(Model):
    ablation: tuple[Ablation, ...] = ()
    language: tuple[Language, ...] = ()
    format: tuple[Format, ...] = ()
    tool_availability: tuple[ToolAvailability, ...] = ()
    tool_response: tuple[ToolResponse, ...] = ()
    # Ours:
    order: tuple[Order, ...] = ()


class Perturbations(Model):
    axes: Axes = Axes()


class Battery(Model):
    id: str
    version: str = ""
    suts: Texts = Field(min_length=1)
    cases: Texts = ("all",)
    axes: Texts = ("all",)
    perturbations: Texts = ("all",)
    n_samples: int = Field(1, ge=1)
    judge: str | None = None
    # Ours:
    swap: dict[str, Any] | None = None
    expect: tuple[Expectation, ...] = ()


class Batteries(Model):
    batteries: tuple[Battery, ...] = Field(min_length=1)


class Binding(Model):
    model_id: str = ""
    model_version: str = ""
    endpoint: str = ""
    params: dict[str, Any] = Field(default_factory=dict)
    system_prompt: str = ""
    api_key_env: str | None = None
    # Ours:
    callable: ImportPath | None = None
    entra_id: bool | None = None
    concurrency: int | None = None
    timeout: float | None = None
    retries: int | None = None
    prices: Prices | None = None


class System(Model):
    id: str
    kind: Literal["llm_call", "agent", "external_api", "chain"] = "llm_call"
    tools: tuple[str | dict[str, Any], ...] = ()
    binding: Binding
    # Ours:
    max_turns: int | None = None


class Systems(Model):
    suts: tuple[System, ...] = Field(min_length=1)


class JudgeEntry(Model):
    id: str = "judge"
    version: str = ""
    kind: Literal["fake", "openai_compat"]
    binding: Binding = Binding()
    grading: Briefing = Briefing()
    calibration_fraction: float = Field(0.1, ge=0, le=1)


class Judges(JudgeEntry):
    alternates: tuple[JudgeEntry, ...] = ()


class AcceptanceFile(Model):
    thresholds: Acceptance = Acceptance()
    # Ours:
    expect: tuple[Expectation, ...] = ()
