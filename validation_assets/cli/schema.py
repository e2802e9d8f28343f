"""`assay schema`."""

import typer


def command() -> None:
    """Print the JSON Schema of a case file, for your editor."""
    from validation_assets.case.scaffold import case_schema

    typer.echo(case_schema())
