"""`assay demo`."""

import validation_assets as assay
from validation_assets.cli import options
from validation_assets.cli.deliver import deliver

_NEXT = """
Next: open a dossier in your browser, or try
  assay audit your.csv --target COLUMN    your own table
  assay workbench                         the same, in the browser
  assay ui                                these runs in Dagster"""


def command(
    out: options.Out = None,
    as_json: options.Json = False,
    *,
    workers: options.WorkerOptions,
) -> None:
    """Run the bundled quickstart pack."""
    from validation_assets.config.bundled import PACKS

    execution = workers.arguments() | {"out": out}
    deliver(lambda: assay.run(PACKS / "quickstart", **execution), as_json=as_json, afterword=_NEXT)
