"""Files that `assay gate --install` puts into a repository."""

from pathlib import Path

from validation_assets.records.errors import InputError, unknown_name

_PLACES = {
    "workflow": ("workflow.yml", ".github/workflows/assay-gate.yml"),
    "reviewer": ("reviewer.md", ".agents/skills/assay-review/SKILL.md"),
}


def starter(name: str) -> str:
    if name not in _PLACES:
        raise InputError(unknown_name(name, "something to install", _PLACES))
    return Path(__file__).with_name(_PLACES[name][0]).read_text(encoding="utf-8")


def install(name: str, repository: Path) -> Path:
    """Never overwrites a file that differs."""
    text, path = starter(name), repository / _PLACES[name][1]
    if not repository.is_dir():
        raise InputError(f"There is no folder {repository}.")
    if path.exists() and path.read_bytes() != text.encode():
        raise InputError(f"{path} is already there, with other content. Remove it to install it again.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path
