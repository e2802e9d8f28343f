"""`assay rules`."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import validation_assets as assay
from validation_assets.cli import options
from validation_assets.cli.deliver import deliver
from validation_assets.cli.groups import OptionGroup
from validation_assets.cli.options import comma_list
from validation_assets.records.errors import InputError

if TYPE_CHECKING:
    from validation_assets.records.result import Result


def _search(text: str, default: str | bool = False, *flags: str, **more: Any) -> Any:
    return Option(*flags, help=text, show_default=default, rich_help_panel="Search", **more)


def _table(text: str, metavar: str, *flags: str) -> Any:
    return Option(*flags, help=text, metavar=metavar, rich_help_panel="Model and table")


@dataclass(frozen=True)
class SearchOptions(OptionGroup):
    searcher: Annotated[str | None, _search("adaptive, PSO, GA or RS.", "adaptive")] = None
    param: Annotated[
        list[str] | None, _search("A searcher's parameter. Repeatable.", metavar="NAME=VALUE")
    ] = None
    pop_size: Annotated[int | None, _search("Points tried at a time from each row.", "50")] = None
    max_iters: Annotated[int | None, _search("Times --pop-size, the budget a row and rule.", "20")] = None
    seed_size: Annotated[int | None, _search("How many starting rows to draw.", "all")] = None
    seed_ratio: Annotated[float | None, _search("Their share, unless --seed-size is given.")] = None
    seed: Annotated[int | None, _search("Decides the rows drawn and the points tried.", "0")] = None
    proof_cells: Annotated[int | None, _search("The most cells to enumerate a rule; 0 proves nothing.")] = (
        None
    )
    share: Annotated[bool, _search("Try what one row finds on the others.", True)] = True
    replay: Annotated[bool, _search("First try the counterexamples of earlier runs.", True)] = True
    skip_mispredicted: Annotated[
        bool | None,
        _search("Do not start from rows that the model gets wrong.", False, "--skip-mispredicted"),
    ] = None


def command(
    domain: Annotated[Path, Argument(help="A YAML file of variables, constraints and rules.")],
    model: Annotated[str, Option(metavar="FILE", help="A file, an MLflow URI or package.module:name.")],
    data: Annotated[Path, Option(metavar="TABLE", help="The starting rows. The target may be absent.")],
    allow: Annotated[
        float | None, Option(help="The share of starting rows that may break a rule.", show_default="0")
    ] = None,
    name: Annotated[str | None, Option(help="The name of the case.", show_default="that of DOMAIN")] = None,
    precision: Annotated[
        int | None, Option(help="Significant digits in the dossier.", show_default="3")
    ] = None,
    out: options.Out = None,
    as_json: options.Json = False,
    *,
    search: SearchOptions,
    version: Annotated[str | None, _table("Your name for this version.", "TEXT", "--model-version")] = None,
    model_columns: Annotated[
        str | None, _table("For a model that does not know their names.", "COL,...")
    ] = None,
    classes: Annotated[str | None, _table("The labels, in the order of the model's answers.", "A,B")] = None,
    trained_on: Annotated[
        Path | None, _table("Parquet rows of its training frame, for their types.", "FILE")
    ] = None,
    task: Annotated[str | None, _table("classification or regression.", "TEXT")] = None,
    positive: Annotated[str | None, _table("The positive class.", "LABEL")] = None,
    row_id: Annotated[str | None, _table("Names each row.", "COL", "--id")] = None,
    drop: Annotated[str | None, _table("Columns that the model must not get.", "COL,...")] = None,
    keep: Annotated[str | None, _table("Use these even if they look like ids.", "COL,...")] = None,
    categorical: Annotated[str | None, _table("Read these as categories.", "COL,...")] = None,
    reading: options.ReadingOptions,
    running: options.RunOptions,
) -> None:
    """Search for inputs on which a saved model breaks your domain's rules."""
    arguments = running.arguments() | vars(search)
    arguments |= {"searcher": _searcher(search.searcher, arguments.pop("param") or [])}
    arguments |= {
        "allow": allow,
        "name": name,
        "precision": precision,
        "version": version,
        "trained_on": trained_on,
        "task": task,
        "positive": positive,
        "id": row_id,
        "read": reading.settings(),
        "columns": comma_list(model_columns),
        "classes": comma_list(classes),
        "drop": comma_list(drop),
        "keep": comma_list(keep),
        "categorical": comma_list(categorical),
    }

    def work() -> Result:
        from validation_assets.case.profile import load_execution

        # Unlike the function, the command always keeps its run.
        arguments["out"] = load_execution(running.profile, out=out).out
        result: Result = assay.check_rules(model, domain, data, **arguments)
        return result

    deliver(work, as_json=as_json)


def _searcher(name: str | None, parameters: list[str]) -> dict[str, str]:
    if odd := [text for text in parameters if "=" not in text]:
        raise InputError(f'--param takes NAME=VALUE, such as c_1=1.5, and got "{odd[0]}".')
    if parameters and name is None:
        raise InputError("The default searcher has no parameters. Add --searcher PSO or --searcher GA.")
    pairs = (text.split("=", 1) for text in parameters)
    return {key.strip(): value.strip() for key, value in pairs} | {"searcher": name or "adaptive"}
