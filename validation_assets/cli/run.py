"""`assay run`."""

from typing import Annotated

from typer import Argument, Option

import validation_assets as assay
from validation_assets.cli import options
from validation_assets.cli.deliver import deliver
from validation_assets.cli.document_options import DocumentOptions


def command(
    packs: Annotated[
        list[str], Argument(metavar="PATH_OR_PACK...", help="Case files, folders or bundled packs.")
    ],
    case: Annotated[
        list[str] | None, Option(metavar="NAME", help="Run only this case. May be repeated.")
    ] = None,
    prepare: Annotated[
        str | None,
        Option(metavar="MODULE:FUNCTION", help="Your function from source tables to the training table."),
    ] = None,
    backend: Annotated[
        str | None,
        Option(
            metavar="NAME|MODULE:ESTIMATOR", help="Test this backend or estimator in place of the cases'."
        ),
    ] = None,
    regressor: Annotated[
        str | None,
        Option(metavar="NAME|MODULE:ESTIMATOR", help="The same for regression cases, if it is another."),
    ] = None,
    out: options.Out = None,
    as_json: options.Json = False,
    *,
    documents: DocumentOptions,
    smoke: options.Smoke = None,
    running: options.RunOptions,
) -> None:
    """Run cases and write their dossiers."""
    execution = running.arguments() | documents.arguments() | {"out": out, "smoke": smoke}
    own = {"prepare": prepare, "backend": backend, "regressor": regressor}
    deliver(lambda: assay.run(packs, case=case, **own, **execution), as_json=as_json)
