"""The options that name fitted models."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from validation_assets.cli.groups import OptionGroup
from validation_assets.cli.options import comma_list
from validation_assets.records.errors import InputError, unknown_name


def _model(text: str, metavar: str) -> Any:
    return Option(help=text, metavar=metavar, rich_help_panel="Fitted models")


@dataclass(frozen=True)
class ModelOptions(OptionGroup):
    model: Annotated[list[str] | None, _model("A file, folder or MLflow URI. Repeatable.", "NAME=FILE")] = (
        None
    )
    model_columns: Annotated[
        list[str] | None, _model("For a model that does not know their names.", "NAME=COL,...")
    ] = None
    model_classes: Annotated[
        list[str] | None, _model("The labels, in the order of its answers.", "NAME=A,B")
    ] = None
    trained_on: Annotated[
        Path | None, _model("Parquet rows of the training frame, for their types.", "FILE")
    ] = None

    def models(self) -> dict[str, dict[str, Any]] | None:
        """As `audit` takes them."""
        files = _by_name(self.model, "--model")
        models: dict[str, dict[str, Any]] = {
            name: {"model": file, "trained_on": self.trained_on} for name, file in files.items()
        }
        for key, texts in (("columns", self.model_columns), ("classes", self.model_classes)):
            for name, text in _by_name(texts, f"--model-{key}").items():
                if name not in models:
                    raise InputError(f"--model-{key}: {unknown_name(name, 'the name of a --model', models)}")
                models[name][key] = comma_list(text)
        if self.trained_on and not models:
            raise InputError("--trained-on would do nothing without a --model.")
        return models or None


def _by_name(texts: list[str] | None, flag: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in texts or ():
        name, _, value = text.partition("=")
        if not (name and value):
            raise InputError(f"{flag} needs a name for the model, as in {flag} production={text.strip('=')}")
        if name in found:
            raise InputError(f'{flag} names "{name}" twice.')
        found[name] = value
    return found
