"""The limits of a swap, and the file that holds them."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, ValidationError, create_model

from validation_assets.capabilities.swap.checks.calibration import CalibrationMeasure
from validation_assets.capabilities.swap.limits import SWAP_LIMITS
from validation_assets.checks.paired import Limit, Positive, Share
from validation_assets.config.json_file import read_json
from validation_assets.config.messages import dotted, explain
from validation_assets.config.yaml_file import read_yaml, shown_path
from validation_assets.records.errors import InputError
from validation_assets.records.model import Model
from validation_assets.stats.metrics import MetricName

_KINDS = {"difference": Limit, "share": Share, "ratio": Positive}

if TYPE_CHECKING:
    Limits = Model
else:
    Limits = create_model(
        "Limits",
        __base__=Model,
        **{
            limit.key: (_KINDS[limit.kind] | None, Field(None, description=limit.help))
            for limit in SWAP_LIMITS
        },
    )


class Thresholds(Limits):
    """A limit that is set must be met. One that is left out blocks by a clear failure at most."""

    primary: MetricName | None = None
    """The deciding metric. By default log loss, RMSE or the mean score."""
    slices: tuple[str, ...] = ()
    """Columns whose every slice must pass."""
    min_slice_n: Annotated[int, Field(ge=2)] | None = None
    """The fewest rows that make a slice. By default 30."""
    regression_gap_std: Positive | None = None
    """Two values differ beyond this many standard deviations of the target. By default 0.25."""
    confident_prob: Share | None = None
    """The probability from which a model counts as sure. By default 0.9."""
    near_margin: Share | None = None
    """The gap between the two likeliest classes under which a row is near the boundary. By default 0.2."""
    calibration: CalibrationMeasure | None = None
    """The measure that `max_ece_increase` limits. By default `ece`."""
    attempts: Annotated[int, Field(strict=True, ge=1, le=10_000)] | Literal["counted"] | None = None
    """So many candidates are tried on these rows, and the error rate holds for all together. With `counted`,
    the store counts them, as it does for a watched case."""

    @property
    def limits(self) -> dict[str, float | None]:
        """By the name of the check that each one binds."""
        return {limit.check: getattr(self, limit.key) for limit in SWAP_LIMITS}


def thresholds_from(given: Mapping[str, Any] | str | Path | None) -> dict[str, Any]:
    """The keys that a mapping, or a JSON or YAML file, sets. Raises `InputError`."""
    source = ""
    if isinstance(given, str | Path):
        if (path := Path(given).expanduser()).suffix.lower() != ".json":
            return read_yaml(path).parse(Thresholds).model_dump(exclude_defaults=True)
        source, given = f"{shown_path(path)}  ", read_json(path)
    try:
        return Thresholds.model_validate(given if source or given is not None else {}).model_dump(
            exclude_defaults=True
        )
    except ValidationError as error:
        problems = explain(error, given)
        raise InputError(
            *(f"{source}{dotted(at) or 'thresholds'}: {text}" for at, text in problems)
        ) from None
