"""The ways in which one gate configuration asks less than another."""

from collections.abc import Iterator, Sequence

from validation_assets.capabilities.gate.configuration.gate_case import GateCase
from validation_assets.records.errors import listed


def weakenings(before: GateCase, after: GateCase) -> Iterator[str]:
    """Pointing the gate at something else counts, since what it examined before is no longer examined."""
    old, new = _aims(before), _aims(after)
    for what, was in old.items():
        if was and not new[what]:
            yield f"the {what} ({was}) was removed"
        elif was and was != new[what]:
            yield f"the {what} changed from {was} to {new[what]}"
    if before.data.read != after.data.read:
        yield "the metadata is read with other options"
    if before.gate.unseen and not after.gate.unseen:
        yield "test groups no longer have to be unseen"
    tests = after.gate.regression_tests
    dropped: dict[str, Sequence[str]] = {
        "required steps": [step for step in before.gate.required if step not in after.gate.required],
        "required tests": [test for test in before.gate.regression_tests if not _is_among(test, tests)],
        "seeds": [str(seed) for seed in before.data.seeds if seed not in after.data.seeds],
        "manifests": [path for path in before.gate.manifests if path not in after.gate.manifests],
        "invariants": [
            name for name, label in before.gate.invariants.items() if after.gate.invariants.get(name) != label
        ],
        "signatures": [role for role in before.signatures if role not in after.signatures],
    }
    yield from (f"the {what} lost {listed(items)}" for what, items in dropped.items() if items)


def _is_among(test: str, paths: tuple[str, ...]) -> bool:
    """Whether pytest runs `test` when given `paths`."""
    return any(
        path in (".", test) or test.startswith((f"{path}/", f"{path}::", f"{path}[")) for path in paths
    )


def _aims(case: GateCase) -> dict[str, str | None]:
    group = case.data.grouping
    return {
        "split function": case.data.split_function,
        "metadata": case.data.metadata,
        "row id": case.data.id,
        "group": " by the pattern ".join(filter(None, [group.column, group.pattern])) if group else None,
        "time column": case.data.time,
        "preprocessing function": case.gate.preprocess_function,
        "protocol": case.gate.protocol,
        "interpreter": case.gate.python,
    }
