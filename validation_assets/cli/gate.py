"""`assay gate`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo

from validation_assets.cli import options
from validation_assets.cli.deliver import deliver
from validation_assets.records.errors import InputError

if TYPE_CHECKING:
    from validation_assets.capabilities.gate.result import GateResult

Repository = Annotated[Path, Argument(metavar="[REPO]", help="A git repository, or a folder in one.")]
Config = Annotated[
    Path | None,
    Option(metavar="FILE", help="Its configuration.", show_default="invariant.toml or assay-gate.yaml"),
]
Base = Annotated[str | None, Option(metavar="REF", help="The branch or commit that the change will join.")]
Python = Annotated[
    str | None, Option(help="The interpreter for the repository's code.", show_default="Assay's")
]
Timeout = Annotated[float | None, Option(help="Seconds that one subprocess may take.", show_default="600")]


def command(
    repository: Repository = Path(),
    config: Config = None,
    base: Base = None,
    python: Python = None,
    timeout: Timeout = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Write the findings as JUnit XML.")] = None,
    summary: Annotated[Path | None, Option(metavar="FILE", help="Append the report as Markdown.")] = None,
    install: Annotated[
        str | None, Option(metavar="WHAT", help="Only add a file to the repository: workflow or reviewer.")
    ] = None,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Check that a repository's split does not leak, and that its tests would notice if it did."""
    if install is not None:
        from validation_assets.api.gate import starters

        if config or base or python or timeout or junit or summary or out or as_json:
            raise InputError("--install only writes a file, so the other options would do nothing.")
        echo(f"Wrote {starters.install(install, repository)}. Commit it.")
        return

    def work() -> GateResult:
        from validation_assets.api.gate.examine import gate

        outputs = [_writable(path) for path in (junit, summary) if path]
        result = gate(
            repository, config=config, base=base, python=python, timeout=timeout, out=out, outputs=outputs
        )
        _write(result, junit, summary)
        return result

    deliver(work, as_json=as_json, afterword=lambda result: f"Status: {result.to_dict()['status']}")


def _writable(path: Path) -> Path:
    if path.is_dir() or not next(folder for folder in path.resolve().parents if folder.exists()).is_dir():
        raise InputError(f"{path} cannot be written as a file.")
    return path.resolve()


def _write(result: GateResult, junit_file: Path | None, summary: Path | None) -> None:
    from validation_assets.dossier.junit import junit

    for path in filter(None, (junit_file, summary)):
        path.parent.mkdir(parents=True, exist_ok=True)
    if junit_file:
        junit_file.write_bytes(junit(result))
    if summary and (run_dir := result.cases[0].run_dir):
        with summary.open("ab") as file:
            file.write(
                f"**Assay gate: `{result.status}`**\n\n".encode() + (run_dir / "dossier.md").read_bytes()
            )
