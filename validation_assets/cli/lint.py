"""`assay lint`."""

from typing import Annotated

import typer


def command(
    packs: Annotated[
        list[str], typer.Argument(metavar="PATH_OR_PACK...", help="Case files, folders or bundled packs.")
    ],
) -> None:
    """Report every error in cases, their data and their splits, without fitting.

    Exits 2 for errors, and 1 for a failed data or split check that the case did not declare.
    """
    from validation_assets.case.overrides import Overrides
    from validation_assets.case.pack import load_cases
    from validation_assets.pipeline.lint import undeclared_findings
    from validation_assets.records.errors import InputError
    from validation_assets.records.verdict import Verdict

    # It sends nothing, so it needs nobody's consent.
    loaded, failed = load_cases(packs, Overrides(allow_remote=True)), False
    for case in loaded.cases:
        try:
            findings = undeclared_findings(case)
        except InputError as error:
            loaded.problems += error.problems
            continue
        failed |= any(finding.verdict is Verdict.FAIL for finding in findings)
        lines = [
            f"{case.name}: {finding.verdict}  {finding.check}  {finding.message}" for finding in findings
        ]
        typer.echo(
            "\n".join(lines) or f"{case.name}: ready to run ({len(case.slots) * len(case.backends)} cells)."
        )
    loaded.or_raise()
    raise typer.Exit(1 if failed else 0)
