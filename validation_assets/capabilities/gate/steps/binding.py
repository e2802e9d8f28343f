"""Ties a report to one commit of the repository and one of Assay, or refuses."""

from collections.abc import Sequence
from pathlib import Path

from validation_assets import __version__
from validation_assets.capabilities.gate.observations import CommitBinding
from validation_assets.capabilities.gate.steps.git import Git
from validation_assets.config.bundled import PACKAGE
from validation_assets.config.own_code import all_code
from validation_assets.records.errors import InputError, listed

_MAIN_BRANCHES = ("origin/HEAD", "origin/main", "main", "origin/master", "master")


def bind(
    git: Git, asked: str | None, configured: str | None, python: str, outputs: Sequence[Path]
) -> CommitBinding:
    """The base is the one `asked` for by the caller, else the `configured` one, else the main branch."""
    commit = clean_commit(git, outputs)
    base_ref, base = _base(git, commit, asked or configured)
    # A change must not escape comparison by naming itself as its base.
    if base == commit and not asked and (main := _base(git, commit, None))[1] not in ("", commit):
        base_ref, base = main
    return CommitBinding(
        commit=commit,
        base=base,
        base_ref=base_ref,
        assay_version=__version__,
        assay_commit=own_commit(PACKAGE),
        assay_code=all_code(),
        python=python,
    )


def clean_commit(git: Git, outputs: Sequence[Path]) -> str:
    """`outputs` are what the gate itself writes. Untracked, they do not make the tree dirty."""
    if (commit := git.commit()) is None:
        raise InputError(f"{git.top} has no commit for a report to be bound to.")
    ours = [path for path in outputs if path.is_relative_to(git.top)]
    strays = [name for name in git.untracked() if not any(map((git.top / name).is_relative_to, ours))]
    if changes := git.modified() + strays:
        raise InputError(
            f"The tree of {git.top} is dirty: {listed(changes)}. A report is bound to a commit, "
            "so commit, stash or ignore these changes first."
        )
    return commit


def own_commit(package: Path) -> str:
    """Empty for an installed Assay, which its version and the hash of its code identify."""
    if not (package.parent / ".git").exists():
        return ""
    git = Git(package.parent)
    strays = [name for name in git.untracked() if name.startswith(f"{package.name}/")]
    if changes := git.modified() + strays:
        raise InputError(
            f"Assay's own checkout, {git.top}, is dirty: {listed(changes)}. A report names the commit of "
            "Assay that made it, so commit or stash these changes, or use an installed Assay."
        )
    return git.commit() or ""


def _base(git: Git, commit: str, named: str | None) -> tuple[str, str]:
    # A checkout in CI has only the remote's branches.
    for ref in (named, f"origin/{named}") if named else _MAIN_BRANCHES:
        if tip := git.commit(ref):
            try:
                return ref, git.text("merge-base", commit, tip)
            except InputError:
                raise InputError(
                    f'The base "{ref}" shares no history with this commit. In CI, use fetch-depth: 0.'
                ) from None
    if named:
        raise InputError(
            f'The base "{named}" is not in {git.top}. Fetch it (in CI, fetch-depth: 0), or use --base.'
        )
    return "", ""
