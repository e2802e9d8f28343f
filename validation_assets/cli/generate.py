"""`assay generate`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer


def command(
    scenario: Annotated[
        str,
        typer.Argument(metavar="FILE_OR_STARTER", help="A scenario file, or a starter such as churn."),
    ],
    to: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The dataset folder.", show_default="assay-evidence/datasets/NAME"),
    ] = None,
    rows: Annotated[int | None, typer.Option(help="In place of the scenario's own.")] = None,
    predictors: Annotated[
        int | None, typer.Option(help="Fewer keeps the first fields; more adds columns of noise.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Another seed gives other rows.")] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite an earlier generation in DIR.")
    ] = False,
) -> None:
    """Sample a synthetic table from a described scenario. Nothing is fitted."""
    from validation_assets.api.truth.generate import generate, generation_in
    from validation_assets.capabilities.truth.scenario import Scenario, load_scenario
    from validation_assets.case.profile import load_execution
    from validation_assets.config.yaml_file import shown_path
    from validation_assets.records.errors import InputError

    own = load_scenario(scenario)
    size = own.rows if rows is None else rows, own.predictors if predictors is None else predictors
    wanted = Scenario.of(own.resized(*size) | ({} if seed is None else {"seed": seed}))
    folder = (to or load_execution().out / "datasets" / wanted.name).resolve()
    try:
        done = "Reused" if generate(wanted, folder, replace=replace).reused else "Generated"
    except InputError as error:
        hint = ["Or pass --to DIR, or --replace."] if not replace and generation_in(folder) else []
        raise InputError(*error.problems, *hint) from None
    noise = wanted.predictors - len(wanted.features)
    typer.echo(
        f"{done} {wanted.rows:,} rows with {wanted.predictors:,} predictors"
        + (f", {noise:,} of them pure noise." if noise else ".")
    )
    typer.echo(f"Next: assay audit {shlex.quote(str(shown_path(folder)))}")
