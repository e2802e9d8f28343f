"""A scenario: a described prediction task, exact enough for the planted-truth generator to sample it."""

import math
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, ValidationError, model_validator

from validation_assets.capabilities.truth.generators.feature import Feature
from validation_assets.capabilities.truth.generators.outcome import PlantedOutcome
from validation_assets.capabilities.truth.generators.table import EntityTable
from validation_assets.config.messages import argument_error, explain
from validation_assets.config.yaml_file import read_yaml
from validation_assets.records import limits
from validation_assets.records.errors import InputError, unknown_name
from validation_assets.records.model import Model, Name, Texts

FEWEST_OF_A_CLASS = 10
"""Enough for each of three folds to test on a few."""

Sentence = Annotated[str, Field(min_length=1)]


class Specification(Model):
    """The part of a scenario that may be drafted. Its sentences are recorded, and change no value."""

    entity: str = Field("row", min_length=1)
    """A noun for one row. The table's id column is `<entity>_id`."""
    row: Sentence
    """What one row is."""
    features: dict[Sentence, Feature] = Field(min_length=1)
    """The predictors by column name, with their units and relationships."""
    known_at_decision: Sentence
    """When the prediction is made, and why each predictor is known by then."""
    mechanism: Sentence
    """How the outcome arises, in words that agree with its effects."""
    outcome: PlantedOutcome
    assumptions: Texts = ()
    """What the scenario takes for granted or leaves out."""


class Scenario(Specification):
    name: Name = "scenario"
    description: str = ""
    """The task, in your words."""
    rows: int = Field(ge=50, le=limits.SCENARIO_ROWS)
    predictors: int = Field(ge=1, le=limits.SCENARIO_PREDICTORS)
    """Exactly how many the table has. Any beyond `features` are pure noise: `noise_1` and so on."""
    seed: int = Field(0, ge=0)
    drafted_by: str = "the user"

    @model_validator(mode="after")
    def _can_be_sampled(self) -> Self:
        limits.refuse_above(limits.SCENARIO_VALUES, self.rows * self.predictors, "values (rows x predictors)")
        if len(self.features) > self.predictors:
            raise ValueError(
                f"{len(self.features)} fields are described, but {self.predictors} predictors are asked for. "
                "Remove a field, or ask for more."
            )
        for label, share in self.outcome.shares.items():
            if round(share * self.rows) < FEWEST_OF_A_CLASS:
                raise ValueError(
                    f'the class "{label}" would have {round(share * self.rows)} of {self.rows:,} rows, and a '
                    f"split needs {FEWEST_OF_A_CLASS}. Raise its share or the number of rows."
                )
        try:
            self.generator()
        except ValidationError as error:
            raise ValueError(" ".join(text for _, text in explain(error, {}))) from None
        return self

    @classmethod
    def of(cls, settings: dict[str, Any]) -> Self:
        """Raises `InputError`."""
        try:
            return cls.model_validate(settings)
        except ValidationError as error:
            raise argument_error(error, settings) from None

    def generator(self) -> EntityTable:
        return EntityTable(
            entity=self.entity,
            rows=self.rows,
            features=self.features,
            irrelevant=self.predictors - len(self.features),
            outcome=self.outcome,
        )

    def sample(self, rows: int) -> Self:
        """The same with at most about `rows` rows, but enough for its rarest class."""
        needed = [math.ceil(FEWEST_OF_A_CLASS / share) for share in self.outcome.shares.values()]
        return self.model_copy(update={"rows": min(self.rows, max([rows, *needed]))})

    def resized(self, rows: Any, predictors: Any) -> dict[str, Any]:
        """Its settings at another size. With fewer predictors it keeps the first, and their effects."""
        settings = self.model_dump(mode="json", exclude_defaults=True)
        kept = list(self.features)[: predictors if isinstance(predictors, int) and predictors > 0 else None]
        settings["features"] = {name: settings["features"][name] for name in kept}
        for feature in settings["features"].values():
            feature["correlated"] = {k: v for k, v in feature.get("correlated", {}).items() if k in kept}
        effects = zip(self.outcome.effects, settings["outcome"].get("effects", ()), strict=True)
        settings["outcome"]["effects"] = [said for each, said in effects if set(each.features) <= set(kept)]
        return settings | {"rows": rows, "predictors": predictors}


def starters() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).with_name("starters").glob("*.yaml"))}


def load_scenario(place: str | Path) -> Scenario:
    """`place` is a YAML or JSON file, or the name of a starter. Raises `InputError`."""
    path = Path(place) if Path(place).is_file() else starters().get(str(place))
    if path is None:
        raise InputError(unknown_name(place, "a file or a starter scenario", starters()))
    return read_yaml(path.resolve()).parse(Scenario)
