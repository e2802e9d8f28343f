"""`assay run`."""

from typing import Annotated

from typer import Argument, Option

import validation_assets as assay
from validation_assets.cli import document_options, options
from validation_assets.cli.deliver import deliver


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
    battery: document_options.Battery = None,
    allow_remote: document_options.AllowRemote = False,
    endpoint: document_options.Endpoint = None,
    model: document_options.Model = None,
    api_key_env: document_options.KeyVariable = None,
    judge_model: document_options.JudgeModel = None,
    judge_endpoint: document_options.JudgeEndpoint = None,
    judge_api_key_env: document_options.KeyVariable = None,
    param: document_options.Param = None,
    concurrency: document_options.Concurrency = None,
    call_timeout: document_options.CallTimeout = None,
    outputs_from: document_options.OutputsFrom = None,
    out: options.Out = None,
    as_json: options.Json = False,
    smoke: options.Smoke = None,
    device: options.Device = None,
    jobs: options.Jobs = None,
    timeout: options.Timeout = None,
    memory_mb: options.Memory = None,
    retry_failed: options.RetryFailed = None,
    release: options.Release = None,
    profile: options.Profile = None,
) -> None:
    """Run cases and write their dossiers."""
    execution = options.execution(locals()) | document_options.documents(locals())
    own = {"prepare": prepare, "backend": backend, "regressor": regressor}
    deliver(lambda: assay.run(packs, case=case, **own, **execution), as_json=as_json)
