"""The gate as an MCP server. An agent can run checks and ask for reports; no tool takes a verdict."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from validation_assets import __version__
from validation_assets.api.gate.examine import explain, gate, preview
from validation_assets.api.gate.starters import starter
from validation_assets.capabilities.gate.observations import Step
from validation_assets.capabilities.gate.result import GateResult
from validation_assets.dossier.side_by_side import differences
from validation_assets.records.errors import InputError
from validation_assets.records.finding import Finding
from validation_assets.store.run import Run
from validation_assets.store.store import Store

_SHOWN = {"check", "verdict", "required", "subject", "value", "message", "details"}


def build_server(repository: Path, store: Store, base: str | None = None, **settings: Any) -> MCPServer[Any]:
    """The repository, its base and `settings` (those of `gate`) are fixed here; no tool changes them."""
    instructions = starter("reviewer").split("---\n", 2)[-1].strip()
    server = MCPServer("assay", instructions=instructions, version=__version__, log_level="WARNING")

    def reports() -> list[Path]:
        return [path for path in store.runs() if (path / "evidence" / "gate_binding.parquet").exists()]

    def opened(run_id: str) -> Run:
        if not (found := [path for path in reports() if path.name.partition("-")[2] == run_id]):
            raise InputError(f'No report has the run id "{run_id}". Call list_reports.')
        return Run.open_verified(found[-1])

    @server.tool()
    def run_check(step: Step) -> dict[str, Any]:
        """Try one step on the working tree, uncommitted edits included. It gives findings, but no status."""
        with _refusals():
            return {"findings": _findings(preview(step, repository, out=store.root, **settings))}

    @server.tool()
    def run_gate() -> dict[str, Any]:
        """Run every check on the current commit and write a report. The tree must be clean."""
        with _refusals():
            return _report(gate(repository, base=base, out=store.root, **settings))

    @server.tool()
    def list_reports() -> dict[str, Any]:
        """The gate's reports, oldest first."""
        with _refusals():
            runs = [Run.open_verified(path) for path in reports()]
        return {"reports": [_heading(GateResult(cases=(run.result,))) for run in runs]}

    @server.tool()
    def read_report(run_id: str) -> dict[str, Any]:
        """A report's status and findings, after verifying that none of its files has changed."""
        with _refusals():
            return _report(GateResult(cases=(opened(run_id).result,)))

    @server.tool()
    def compare_reports(before: str, after: str) -> dict[str, Any]:
        """Two reports side by side, by their run ids."""
        with _refusals():
            return differences(opened(before).report, opened(after).report)

    @server.tool()
    def attach_explanation(run_id: str, text: str) -> dict[str, Any]:
        """Write a copy of a report with your prose, labelled as explanation. It changes no figure."""
        with _refusals():
            return _report(explain(opened(run_id).path, text, author="a coding agent", out=store.root))

    @server.prompt()
    def review() -> str:
        """Find a leak in the split, fix it, add a guard and verify."""
        return instructions

    return server


@contextmanager
def _refusals() -> Iterator[None]:
    # The SDK hides the text of any other exception from the agent.
    try:
        yield
    except InputError as error:
        raise ToolError(str(error)) from None


def _heading(result: GateResult) -> dict[str, Any]:
    case = result.cases[0]
    commit = next(each.details["commit"] for each in case.findings if each.check == "bound_to_commit")
    return {"run_id": case.run_id, "status": result.status, "commit": commit, "dossier": str(case.dossier)}


def _report(result: GateResult) -> dict[str, Any]:
    return _heading(result) | {"complete": result.complete, "findings": _findings(result.findings)}


def _findings(findings: Sequence[Finding]) -> list[dict[str, Any]]:
    return [finding.model_dump(mode="json", include=_SHOWN) for finding in findings]
