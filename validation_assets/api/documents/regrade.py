"""A case whose models are replaced by the outputs that an earlier run saved."""

from pathlib import Path

from validation_assets.capabilities.documents.backends.replay import Replay
from validation_assets.capabilities.documents.reply import Request
from validation_assets.case.case import Case
from validation_assets.case.translate import build_case
from validation_assets.records.errors import InputError, listed
from validation_assets.store.run import Run


def with_saved_outputs(case: Case, run_dir: Path) -> Case:
    """The rubric, gold answers, judge and thresholds are the case's; the models are the run's."""
    run = Run.open_verified(run_dir)
    if "outputs" not in run.tables:
        raise InputError(f"{run_dir} holds no outputs of a document pack.")
    outputs, asked = run.tables["outputs"], case.data.load()
    requests = map(Request.model_validate, asked.examples[list(Request.model_fields)].to_dict("records"))
    answered = set(outputs["request"])
    if new := [
        name for name, each in zip(asked.rows["id"], requests, strict=True) if each.key not in answered
    ]:
        raise InputError(
            f"{case.name} makes {len(new):,} requests that the run did not, such as {listed(new, 2)}. "
            "Use the run's own battery and documents."
        )
    backends = [
        Replay(
            name=backend.name,
            outputs=run.path / "evidence" / "outputs.parquet",
            run_id=run.result.run_id or "",
            original=next(cell.settings for cell in run.result.cells if cell.backend == backend.name),
            original_stamps=backend.stamps,
        )
        for backend in build_case(run.case_settings).backends
        if backend.name in set(outputs["backend"])
    ]
    names = {backend.name for backend in backends}
    swap = case.swap if case.swap and names >= set(case.swap.backends_named()) else None
    return case.model_copy(update={"backends": tuple(backends), "swap": swap, "expect": ()})
