"""`gate`: whether a repository's split leaks, and whether its tests would notice if it did."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from validation_assets.api.gate.observe import Examination
from validation_assets.capabilities.gate.observations import Explanation, Observations, Step
from validation_assets.capabilities.gate.result import GateResult
from validation_assets.capabilities.gate.section import LONGEST_TIMEOUT
from validation_assets.capabilities.gate.steps.target import Target
from validation_assets.case.profile import load_execution
from validation_assets.pipeline.conclude import conclude, reopen
from validation_assets.records.errors import InputError
from validation_assets.records.finding import Finding
from validation_assets.store.run import Run
from validation_assets.store.store import Store

_EXPLANATION_CHARACTERS = 4000
_CHECKS_OF: dict[Step, tuple[str, ...]] = {
    "inspect_split": ("inspect_split",),
    "verify_split_overlap": (
        "split_returned",
        "valid_partition",
        "group_overlap",
        "trained_on_future",
        "preprocessing_train_only",
    ),
    "find_invariant_tests": ("guard_catches_leak",),
    "regression_tests": ("regression_tests",),
}


def gate(
    repository: str | Path = ".",
    *,
    config: str | Path | None = None,
    base: str | None = None,
    python: str | None = None,
    timeout: float | None = None,
    out: str | Path | None = None,
    outputs: Sequence[Path] = (),
) -> GateResult:
    """Examine the repository's commit and freeze a run. This runs the repository's code.

    `base`, `python` and `timeout` override the configuration. `outputs` are files that the caller will write
    from the result, which do not make the tree dirty. A dirty tree or bad input raises `InputError`.
    """
    examination = replace(_examination(repository, config, python, timeout, out), outputs=outputs)
    case, evidence = examination.of_the_commit(base)
    _hide_from_git(examination)
    return GateResult(cases=(conclude(case, evidence, examination.store),))


def preview(
    step: Step,
    repository: str | Path = ".",
    *,
    config: str | Path | None = None,
    python: str | None = None,
    timeout: float | None = None,
    out: str | Path | None = None,
) -> list[Finding]:
    """The findings of one step on the working tree as it is. There is no status, and nothing is saved."""
    case, evidence = _examination(repository, config, python, timeout, out).of_the_working_tree(step)
    return [finding for finding in conclude(case, evidence).findings if finding.check in _CHECKS_OF[step]]


def explain(run_dir: str | Path, text: str, *, author: str, out: str | Path | None = None) -> GateResult:
    """A new run with the same evidence and findings, and `text` labelled as explanation.

    It goes beside the first run unless `out` names another store.
    """
    run = Run.open_verified(Path(run_dir))
    if not (seen := Observations.of(run.tables)).binding:
        raise InputError(f"{run_dir} is not a report of the gate.")
    text, author = (each.strip().encode(errors="replace").decode() for each in (text, author))
    if not (text and author):
        raise InputError("An explanation needs some text and an author.")
    if len(text) > _EXPLANATION_CHARACTERS:
        raise InputError(
            f"An explanation may have {_EXPLANATION_CHARACTERS:,} characters, not {len(text):,}."
        )
    case, evidence = reopen(run)
    added = Observations(explanations=(*seen.explanations, Explanation(author=author, text=text)))
    evidence.tables = {**evidence.tables, **added.tables()}
    if conclude(case, evidence).findings != run.result.findings:
        raise InputError("This Assay draws other findings from that evidence. Run the gate again first.")
    beside = run.path.parents[2] if run.path.parent.parent.name == "runs" else None
    return GateResult(cases=(conclude(case, evidence, Store.of(load_execution(out=out or beside))),))


def _examination(
    repository: str | Path,
    config: str | Path | None,
    python: str | None,
    timeout: float | None,
    out: str | Path | None,
) -> Examination:
    if timeout is not None and not (0 < timeout <= LONGEST_TIMEOUT):
        raise InputError(
            f"timeout: should be a number of seconds above 0 and up to a week, but is {timeout:g}."
        )
    target = Target.open(Path(repository), Path(config) if config else None)
    store = Store.of(load_execution(out=out))
    if store.root.is_relative_to(target.git.top) and _holds_other_files(target, store):
        raise InputError(
            f"The store {store.root} holds the repository's own files. Give --out a folder of its own."
        )
    return Examination(target, store, target.interpreter(python), timeout or target.configured.gate.timeout)


def _holds_other_files(target: Target, store: Store) -> bool:
    """Untracked files in the store are overlooked, so it must not be a folder of code."""
    names = target.git.entries(
        "ls-files", "--cached", "--others", "--exclude-standard", "--", str(store.root)
    )
    return target.folder.is_relative_to(store.root) or any(name.endswith(".py") for name in names)


def _hide_from_git(examination: Examination) -> None:
    """Unless its owner commits the store, a report must not leave the tree dirty."""
    root, git = examination.store.root, examination.target.git
    if root.is_relative_to(git.top) and not git.entries("ls-files", "--", str(root)):
        root.mkdir(parents=True, exist_ok=True)
        if not (ignore := root / ".gitignore").exists():
            ignore.write_text("*\n", encoding="utf-8")
