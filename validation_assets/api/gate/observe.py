"""Takes the gate's steps in order, and returns an ordinary case with its evidence."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from validation_assets.api.gate import history
from validation_assets.capabilities.gate.observations import STEPS, CommitBinding, Observations, Step
from validation_assets.capabilities.gate.steps.binding import bind, clean_commit
from validation_assets.capabilities.gate.steps.calls import call_functions
from validation_assets.capabilities.gate.steps.definition import Definition, locate
from validation_assets.capabilities.gate.steps.git import Git
from validation_assets.capabilities.gate.steps.inspection import inspect_code
from validation_assets.capabilities.gate.steps.scratch import Scratch, snapshot
from validation_assets.capabilities.gate.steps.target import Target
from validation_assets.capabilities.gate.steps.trials import run_guard_experiment, run_required_tests
from validation_assets.case.case import Case
from validation_assets.pipeline.assess import evidence_for
from validation_assets.records.errors import InputError, listed
from validation_assets.records.evidence import Evidence
from validation_assets.records.model import as_name
from validation_assets.store.store import Store


@dataclass(frozen=True)
class Examination:
    target: Target
    store: Store
    python: str
    timeout: float
    outputs: Sequence[Path] = ()
    """Files that the command writes beside the store."""

    def of_the_commit(self, base_ref: str | None) -> tuple[Case, Evidence]:
        target, ours = self.target, [self.store.root, *self.outputs]
        binding = bind(target.git, base_ref, target.configured.gate.base_ref, self.python, ours)
        case, evidence = self._observe(STEPS, binding)
        hashes = list(Observations.of(evidence.tables).hashes)
        if clean_commit(target.git, ours) != binding.commit or target.hashes() != hashes:
            raise InputError("The repository changed while the gate ran. Run it again.")
        return case, evidence

    def of_the_working_tree(self, step: Step) -> tuple[Case, Evidence]:
        """Bound to no commit, so its verdict can never be a PASS."""
        return self._observe([step], None)

    def _observe(self, steps: Collection[Step], binding: CommitBinding | None) -> tuple[Case, Evidence]:
        target, configured = self.target, self.target.configured
        hashes, dataset = target.hashes(), configured.data.unsplit(target.folder)
        roots, declared = self._located()
        found = {
            "binding": [binding] if binding else [],
            "hashes": hashes,
            "requirements": target.requirements(),
            "comparisons": history.compare_with_base(target, binding.base)
            if binding and binding.base
            else [],
            "earlier_runs": [
                *history.runs_in_manifests(target, dataset),
                *history.runs_in_store(self.store, configured),
            ],
        }
        with TemporaryDirectory(prefix="assay-gate-", ignore_cleanup_errors=True) as home:
            inner = target.folder.relative_to(target.git.top)
            pristine = Scratch(Path(home).resolve(), inner, roots, self.python, self.timeout)
            snapshot(target.git, pristine.tree, [self.store.root])
            with pristine.copy() as scratch:
                called = call_functions(
                    scratch, configured.data, dataset, configured.gate.preprocess_function
                )
            definition = called.definition or declared
            key = dataset.facts.group if configured.gate.unseen else None
            inspection, indicators = inspect_code(pristine.folder, definition, key or str(dataset.facts.time))
            tested = Observations()
            if {"regression_tests", "find_invariant_tests"} & set(steps):
                tested = run_required_tests(pristine, configured.gate.regression_tests)
            if "find_invariant_tests" in steps:
                tested = run_guard_experiment(pristine, configured, definition, tested)
        found |= {"calls": called.calls, "perturbations": called.perturbations}
        found |= {"inspections": [inspection], "indicators": indicators}
        seen = Observations.model_validate(dict(tested) | found)
        # The run may be published, so of the metadata it keeps only the columns that were checked.
        keys = [configured.data.id, dataset.facts.group, dataset.facts.time]
        examples = dataset.examples[list(dict.fromkeys(filter(None, keys)))]
        tables = {"examples": examples, "rows": dataset.rows, "splits": called.splits, **seen.tables()}
        name = configured.name or as_name(target.folder.name)
        case = Case.model_validate(dict(configured) | {"name": name, "backends": ()})
        facts = dataset.facts.model_copy(update=self._described(seen))
        return case, evidence_for(case, facts, tables)

    def _located(self) -> tuple[tuple[Path, ...], Definition]:
        """The folders to import from, and the module of the split function."""
        configured, git = self.target.configured, Git(self.target.folder)
        files = git.entries("ls-files", "--recurse-submodules") + git.untracked()
        root, definition = locate(configured.data.split_function, files)
        roots = [root, Path(), Path("src")]
        if configured.gate.preprocess_function:
            roots.append(locate(configured.gate.preprocess_function, files)[0])
        return tuple(dict.fromkeys(roots)), definition

    def _described(self, seen: Observations) -> dict[str, object]:
        source = self.target.configured.data
        design = (
            f"{source.split_function} splits {source.metadata}, with the seeds {listed(source.seeds, 10)}."
        )
        scope = {"Design": design}
        for bound in seen.binding:
            scope |= {"Commit": bound.commit, "Base": bound.base and f"{bound.base} ({bound.base_ref})"}
        sources = {os.path.normpath(self.target.folder / each.path): each.sha256 for each in seen.hashes}
        return {"scope": scope, "sources": sources}
