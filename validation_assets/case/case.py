"""The case: the one thing that every command builds and the pipeline runs."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, ValidationError, ValidationInfo, field_validator, model_validator
from pydantic.json_schema import SkipJsonSchema
from pydantic_core import InitErrorDetails

from validation_assets.backends.base import BACKENDS, Backend
from validation_assets.backends.metered import MeteredBackend
from validation_assets.capabilities.decisions.checks.metric_limit import MetricBounds
from validation_assets.capabilities.decisions.floors import Floors
from validation_assets.capabilities.decisions.section import Decision
from validation_assets.capabilities.documents.bank import CaseBank
from validation_assets.capabilities.documents.section import Grading
from validation_assets.capabilities.fairness.section import FairTreatment
from validation_assets.capabilities.gate.section import Gate
from validation_assets.capabilities.leakage.population.section import PopulationSample
from validation_assets.capabilities.monitor.section import Monitoring
from validation_assets.capabilities.monitor.source import ProductionLog
from validation_assets.capabilities.rules.section import Rules
from validation_assets.capabilities.swap.section import Swap
from validation_assets.case.watch import Watch
from validation_assets.checks.base import CHECKS, Check
from validation_assets.checks.declarations import Expectation, Review
from validation_assets.checks.fairness import Fairness
from validation_assets.checks.section import Section
from validation_assets.data.base import SOURCES, Source
from validation_assets.data.split import Split
from validation_assets.records import limits
from validation_assets.records.errors import unknown_name
from validation_assets.records.model import Model, Name
from validation_assets.records.probe import Probe
from validation_assets.stats.metrics import METRICS, MetricName
from validation_assets.stats.metrics.expected_cost import NO_COSTS
from validation_assets.variants.base import PROBES

DEFAULT_BACKENDS = ("dummy", "linear", "histgb", "lightgbm")


class Case(Model):
    """Examples, how to split them, the backends to try, and what must be true."""

    name: Name
    """By default the name of the file."""
    description: str = ""
    """Stands under the dossier's title."""
    out_of_scope: tuple[str, ...] = ()
    """What a pass does not show, a sentence each, for the dossier and the hub."""
    data: Annotated[Source, SOURCES]
    """Where the examples come from, and which column is the target, the group and the time."""
    split: Split = Field(default_factory=Split, validate_default=True)
    """How rows go to the training and test sides. By default it follows the declared time or group."""
    seeds: tuple[Annotated[int, Field(ge=0, lt=2**31)], ...] = Field((0,), min_length=1)
    """Model seeds. They never move a row."""
    backends: tuple[Annotated[Backend, BACKENDS], ...] = Field(DEFAULT_BACKENDS, validate_default=True)
    """The models under test, each by name or with settings."""
    checks: tuple[Annotated[Check, CHECKS], ...] = ()
    """Checks beyond the defaults, or defaults with other settings. A check named here is required."""
    grading: Grading | None = None
    """The rubric and the judge that score the outputs of a `casebank`."""
    swap: Swap | None = None
    """Asks whether a candidate may replace an incumbent, and under which limits."""
    decision: Decision | None = None
    """The threshold at which a probability becomes a decision, and what each kind of error costs."""
    require: dict[MetricName, MetricBounds] = Field(default_factory=dict)
    """Absolute limits by metric, such as `auc: {at_least: 0.75}`. In a swap they bind the candidate."""
    fairness: Fairness | None = None
    """Protected columns, whose groups a swap must not treat worse, and limits on how they may differ."""
    weight: str | None = Field(None, exclude=True)
    """The column of row weights. The same as `weight` under `data`."""
    monitor: Monitoring | None = Field(None, validate_default=True)
    """What counts as harm, where the data is a `production` log."""
    rules: Rules | None = None
    """Domain rules that the backends must obey: a domain file, or one with settings for the search."""
    gate: Gate | None = None
    """What `assay gate` requires of a repository's split and tests."""
    default_checks: bool = True
    """Whether a table gets the data, split and leak checks without naming them."""
    unavailable: tuple[str, ...] = ()
    """Columns that are unknown at prediction time. A model that uses one fails the case."""
    population: PopulationSample | None = None
    """An unlabelled sample of the rows that the model will meet, which the test rows must resemble."""
    watch: Watch | None = None
    """A folder or registry whose new model versions are validated as they arrive."""
    reviewed: tuple[Review, ...] = ()
    """Suspicions that a person has settled, each with the reason."""
    expect: tuple[Expectation, ...] = ()
    """Checks that must fail, warn or stay unchecked, as for a planted fault."""
    resampling_seed: int = Field(0, ge=0)
    """Seeds the random draws that checks make. It moves no row and refits nothing."""
    precision: int = Field(3, ge=1, le=15)
    """Significant digits in the dossier."""
    signatures: tuple[str, ...] = ()
    """Roles that get a blank signature line in the dossier."""
    pack: SkipJsonSchema[str | None] = None
    origin: SkipJsonSchema[str] = Field("", exclude=True)
    """The file and line that a problem with the data is reported against."""
    places: SkipJsonSchema[dict[str, str]] = Field(default_factory=dict, exclude=True, repr=False)
    """The file and line of each setting, by its dotted key."""
    loaded_from: SkipJsonSchema[Path | None] = Field(None, exclude=True, repr=False)
    """Its file, or the folder of its document pack. None for a case that a command built."""

    @model_validator(mode="before")
    @classmethod
    def _weight_goes_with_the_data(cls, settings: Any) -> Any:
        if not isinstance(settings, dict) or (weight := settings.get("weight")) is None:
            return settings
        data = settings.get("data")
        if not isinstance(data, dict) or data.get("weight") not in (None, weight):
            raise ValueError('"weight" must name one column, here or under "data".')
        return settings | {"data": data | {"weight": weight}}

    @field_validator("require")
    @classmethod
    def _can_be_met(cls, require: dict[str, MetricBounds]) -> dict[str, MetricBounds]:
        for name, bounds in require.items():
            if problem := bounds.impossible_for(METRICS[name]):
                raise ValueError(problem)
        return require

    @field_validator("monitor")
    @classmethod
    def _watches_a_log(cls, monitor: Monitoring | None, info: ValidationInfo) -> Monitoring | None:
        if not isinstance(log := info.data.get("data"), ProductionLog):
            if monitor and log:
                raise ValueError('needs a "reference" and a "production" log under "data".')
            return monitor
        if info.data.get("swap"):
            raise ValueError('a "swap" would judge the reference alone. Name a "challenger" under "data".')
        costs = decision.costs if (decision := info.data.get("decision")) else None
        amounts = [cost for cost in dict(costs or {}).values() if isinstance(cost, str)]
        return (monitor or Monitoring()).within(
            log, info.data.get("require", {}), amounts, info.data.get("fairness")
        )

    @field_validator("population")
    @classmethod
    def _read_as_the_data(
        cls, sample: PopulationSample | None, info: ValidationInfo
    ) -> PopulationSample | None:
        return sample and sample.read_like(info.data.get("data"))

    @field_validator("split")
    @classmethod
    def _follows_the_data(cls, split: Split, info: ValidationInfo) -> Split:
        return split.resolved(info.data["data"]) if "data" in info.data else split

    @field_validator("backends", mode="before")
    @classmethod
    def _none_beside_predictions(cls, backends: Any, info: ValidationInfo) -> Any:
        if "data" not in info.data or not info.data["data"].own_backends():
            return backends
        if backends and backends != DEFAULT_BACKENDS:
            raise ValueError("would do nothing: the data brings its own predictions.")
        return ()

    @field_validator("watch")
    @classmethod
    def _can_judge_a_version(cls, watch: Watch | None, info: ValidationInfo) -> Watch | None:
        if watch and not watch.incumbent and info.data.get("swap", True) is None:
            raise ValueError('needs an "incumbent", unless the case has a swap.')
        if (
            watch
            and {"split", "data"} <= info.data.keys()
            and len(info.data["split"].names(info.data["data"])) > 1
        ):
            raise ValueError(
                "a new version may have been trained on any fold, so it needs rows that are held out: "
                'use "split: {by: none}" for a table of such rows, a "test_file", or "cv: holdout".'
            )
        return watch

    @field_validator("seeds", "backends")
    @classmethod
    def _each_once(cls, items: tuple[Any, ...]) -> tuple[Any, ...]:
        for name, count in Counter(str(getattr(item, "name", item)).casefold() for item in items).items():
            if count > 1:
                hint = ' Give each its own "name".' if isinstance(items[0], Backend) else ""
                raise ValueError(f'"{name}" is listed {count} times.{hint}')
        return items

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        if isinstance(self.data, CaseBank) != (self.grading is not None):
            raise ValueError('"grading" and a "casebank" under "data" go together: one is missing.')
        names = [*(backend.name for backend in self.backends), *self.data.own_backends()]
        conditions = [check.when for check in self.checks if check.when]
        named = {key: each.backends_named() for key, each in self.sections_by_key.items()}
        named["decision"] = self.decision.backends_cut() if self.decision else []
        named["checks"] = [when.backend for when in conditions if when.backend]
        for key, backends in named.items():
            for name in (name for name in backends if name not in names):
                raise _fault_in(key, unknown_name(name, "a backend of this case", names))
        for name in (when.check for when in conditions if when.check):
            if name not in CHECKS.classes:
                raise _fault_in("checks", unknown_name(name, "a check", CHECKS.classes))
        if "expected_cost" in self.metrics_named and not (self.decision and self.decision.costs):
            raise _fault_in("decision", f"expected_cost is named, but {NO_COSTS}.")
        if self.decision and self.decision.goal and (self.data.own_backends() or self.split.by == "none"):
            raise _fault_in(
                "decision", 'a "goal" needs training rows, and there are none. Set a "threshold".'
            )
        if (
            self.fairness
            and self.fairness.max_harm is not None
            and not (self.swap or self.watch or self.monitor)
        ):
            raise _fault_in("fairness", '"max_harm" would do nothing: it limits a swap, and there is none.')
        cells = len(self.split.names(self.data)) * len(self.seeds) * len(self.backends)
        limits.refuse_above(limits.CELLS, cells, "cells (splits x seeds x backends)")
        return self

    @property
    def sections_by_key(self) -> dict[str, Section]:
        found = {key: value for key, value in vars(self).items() if isinstance(value, Section)}
        if self.require and not self.monitor:
            found["require"] = Floors(
                bounds=self.require, candidate=self.swap.candidate if self.swap else None
            )
        if self.fairness and not self.monitor:
            pair = (self.swap.incumbent, self.swap.candidate) if self.swap else None
            found["fairness"] = FairTreatment(settings=self.fairness, pair=pair)
        return found

    @property
    def sections(self) -> list[Section]:
        return list(self.sections_by_key.values())

    @property
    def metrics_named(self) -> list[str]:
        of_checks = [
            name for check in self.checks if (name := getattr(check, "metric", None)) and name in METRICS
        ]
        return [
            *(name for section in self.sections for name in section.metrics_named()),
            *map(str, of_checks),
        ]

    @property
    def slots(self) -> list[tuple[str, int]]:
        """Each split with each seed. A cell is a backend in a slot."""
        return [(split, seed) for split in self.split.names(self.data) for seed in self.seeds]

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        copy = super().model_copy(update=update, deep=deep)
        vars(copy).pop("_checks", None)  # they follow from the settings, which may have changed
        return copy

    def all_checks(self) -> list[Check]:
        """The source's, the defaults, the sections', then those named, which replace their defaults."""
        return list(self._checks)

    @cached_property
    def _checks(self) -> list[Check]:
        named = {check.check for check in self.checks}
        asked = [check for section in self.sections for check in section.checks()]
        if self.swap:
            asked += self.swap.item_checks(has_rubric=self.grading is not None)
        if self.grading:
            asked = list(map(self.grading.corrected, asked))
        metered = [backend for backend in self.backends if isinstance(backend, MeteredBackend)]
        asked += [CHECKS.parse(settings) for backend in metered for settings in backend.own_checks()]
        if self.unavailable:
            asked.append(CHECKS.parse({"check": "unavailable_column", "columns": self.unavailable}))
        defaults = [
            CHECKS.parse(name)
            for name, check in CHECKS.classes.items()
            if check.default and self.default_checks and self.data.tabular
            if name not in named and all(name != other.check for other in asked)
        ]
        own = self.data.own_checks()
        defaults += [] if "plausible_answers" in named else self._plausibility()
        first = [
            check
            for name in own
            for check in [c for c in self.checks if c.check == name] or [CHECKS.parse(name)]
        ]
        return [*first, *defaults, *asked, *(check for check in self.checks if check.check not in own)]

    def _plausibility(self) -> list[Check]:
        """Whatever rests on a model's answers waits for a look at them, even without the default checks."""
        pair = [self.swap.incumbent, self.swap.candidate] if self.swap else []
        ruled = (self.rules.backends or [each.name for each in self.backends]) if self.rules else []
        trained = self.monitor or any(each.takes_given and not each.learns for each in self.backends)
        if self.grading or not (pair or ruled or trained):
            return []
        return [CHECKS.parse({"check": "plausible_answers", "learners": [*pair, *ruled]})]

    def all_probes(self) -> list[Probe]:
        own = {probe.probe: probe for section in self.sections for probe in section.probes()}
        own |= (
            {probe.probe: probe for probe in self.decision.probes_of(self.backends)} if self.decision else {}
        )
        wanted = dict.fromkeys(name for check in self.all_checks() for name in check.probes)
        return [*own.values(), *(PROBES.parse(name) for name in wanted if name not in own)]


def _fault_in(key: str, text: str) -> ValidationError:
    """A fault that only the whole case shows, placed at the key to mend, so that it gets that key's line."""
    problem = InitErrorDetails(type="value_error", loc=(key,), input=None, ctx={"error": text})
    return ValidationError.from_exception_data("Case", [problem])
