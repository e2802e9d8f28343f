"""The base of every record and setting, and the field types that case files share."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ModelWrapValidatorHandler,
    ValidationError,
    ValidationInfo,
    model_validator,
)
from pydantic_core import InitErrorDetails, PydanticCustomError

from validation_assets.records.errors import unknown_name

_NAME = re.compile(r"\w[\w.-]{0,99}")


class Model(BaseModel):
    """Frozen, and strict about unknown keys: a mistyped setting must not be ignored."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        defer_build=True,
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        protected_namespaces=(),
    )

    @model_validator(mode="wrap")
    @classmethod
    def _suggest_keys(cls, value: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        # Only here is it known which keys were valid, so only here can the error name the nearest.
        try:
            return validate(value)
        except ValidationError as error:
            keys = [field.alias or name for name, field in cls.model_fields.items()]
            problems = []
            for problem in error.errors():
                kind, text = problem["type"], problem["msg"]
                if kind == "extra_forbidden":
                    kind, text = "unknown_key", unknown_name(problem["loc"][-1], "a setting here", keys)
                reworded = PydanticCustomError(kind, "{text}", {"text": text})
                problems.append(InitErrorDetails(type=reworded, loc=problem["loc"], input=problem["input"]))
            raise ValidationError.from_exception_data(cls.__name__, problems) from None


def skip_field_descriptions() -> None:
    """For classes yet to load, in a process that shows no schema. Pydantic parses their source for these."""
    Model.model_config["use_attribute_docstrings"] = False


def _beside_the_file(path: Path, info: ValidationInfo) -> Path:
    folder = (info.context or {}).get("folder", Path.cwd())
    with suppress(RuntimeError):  # "~" before something that names no user, as in Excel's "~$book.xlsx"
        path = path.expanduser()
    return Path(folder, path).resolve()


def _valid_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise ValueError(
            f'"{name}" cannot be a name. Use up to 100 letters, digits, "_", "-" and ".", '
            "starting with a letter or digit."
        )
    return name


def as_name(text: str) -> str:
    """The nearest valid `Name` to any text, such as a file's stem."""
    return re.sub(r"[^\w.-]+", "-", text).strip(".-")[:100] or "case"


UserPath = Annotated[Path, AfterValidator(_beside_the_file)]
"""A path made absolute against the folder of the file that names it (validation context `folder`)."""

Label = Annotated[str, BeforeValidator(lambda value: str(value) if isinstance(value, bool) else value)]
"""A class's name, which YAML may have read as a truth value."""
Name = Annotated[str, AfterValidator(_valid_name)]
"""Text that is safe as a folder name and as part of a partition key."""
Texts = Annotated[
    tuple[str, ...],
    BeforeValidator(lambda value: [value] if isinstance(value, str | int | float) else value or ()),
]
"""A list of texts, which may be written as one."""
