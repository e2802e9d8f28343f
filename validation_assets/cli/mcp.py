"""`assay mcp`."""

from pathlib import Path

from validation_assets.cli import gate, options
from validation_assets.records.errors import import_extra


def command(
    repository: gate.Repository = Path(),
    config: gate.Config = None,
    base: gate.Base = None,
    python: gate.Python = None,
    timeout: gate.Timeout = None,
    out: options.Out = None,
) -> None:
    """Serve the gate to a coding agent over MCP, on standard input and output."""
    import_extra("mcp", "mcp")
    from validation_assets.api.gate.agent_server import build_server
    from validation_assets.case.profile import load_execution
    from validation_assets.store.store import Store

    store = Store.of(load_execution(out=out))
    build_server(repository.resolve(), store, base, config=config, python=python, timeout=timeout).run(
        "stdio"
    )
