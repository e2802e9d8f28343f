"""From a pack's axes to a battery's distortions."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, combinations, islice, product
from typing import Any

from validation_assets.capabilities.documents.distortion import Distortion
from validation_assets.capabilities.documents.pack import schema
from validation_assets.records import limits
from validation_assets.records.errors import InputError, unknown_name

Level = tuple[str, dict[str, Any]]
"""An id without its axis, and what it sets in a `Distortion`."""


def chosen(asked: Sequence[str], known: Collection[str], noun: str) -> list[str]:
    """Those of `known` that were asked for, in their own order."""
    if tuple(asked) == ("all",):
        return list(known)
    if unknown := [name for name in asked if name not in known]:
        raise InputError(*(unknown_name(name, noun, known) for name in unknown))
    return [name for name in known if name in asked]


def distortions(
    axes: schema.Axes, file_order: Sequence[str], battery: schema.Battery, documents: Sequence[str]
) -> list[Distortion]:
    names = chosen(battery.axes, [name for name in file_order if getattr(axes, name)], "an axis of this pack")
    levels = [_of_axis(name, getattr(axes, name), documents) for name in names]
    limits.refuse_above(limits.REQUESTS, math.prod(map(len, levels)), "distortions")
    grid = {}
    for combination in product(*(each.items() for each in levels)):
        ids = {name: f"{name}:{own}" for name, (own, _) in zip(names, combination, strict=True)}
        distortion = Distortion(levels=ids, **{key: own[key] for _, own in combination for key in own})
        grid[distortion.id] = distortion
    return [grid[name] for name in chosen(battery.perturbations, grid, "a perturbation of this battery")]


def _of_axis(axis: str, entries: Sequence[object], documents: Sequence[str]) -> dict[str, dict[str, Any]]:
    levels: dict[str, dict[str, Any]] = {}
    for name, level in (level for entry in entries for level in _levels(entry, documents)):
        if levels.setdefault(name, level) != level:
            raise InputError(f'Two different levels would both be "{axis}:{name}". Rename what they name.')
    return levels


def _levels(entry: object, documents: Sequence[str]) -> Iterator[Level]:
    match entry:
        case schema.Ablation():
            yield from (
                (_joined(drop) or "none", {"drop": tuple(drop)}) for drop in _subsets(entry, documents)
            )
        case schema.Language():
            yield entry.lang, {"lang": entry.lang}
        case schema.Format():
            yield entry.style, {"style": entry.style}
        case schema.Order(order="shuffled"):
            yield f"shuffled:{entry.seed}", {"order": entry.order, "order_seed": entry.seed}
        case schema.Order():
            yield entry.order, {"order": entry.order}
        case schema.ToolAvailability():
            yield _joined(entry.remove) or "all", {"remove": sorted(set(entry.remove))}
        case schema.ToolResponse(mode="normal"):
            yield "normal", {}
        case schema.ToolResponse():
            if not entry.tool:
                raise InputError(f'A tool_response of mode "{entry.mode}" needs its "tool".')
            yield f"{entry.mode}:{entry.tool}", {"broken": {entry.tool: entry.mode}}


def _subsets(entry: schema.Ablation, documents: Sequence[str]) -> Iterator[Sequence[str]]:
    for name in (*entry.drop, *entry.elements):
        if name not in documents:
            raise InputError(f"ablation: {unknown_name(name, 'an element', documents)}")
    if not entry.powerset:
        return iter([sorted(set(entry.drop))])
    names = sorted(set(entry.elements or documents))
    return islice(
        chain.from_iterable(combinations(names, size) for size in range(len(names) + 1)), entry.budget
    )


def _joined(names: Sequence[str]) -> str:
    return "-".join(sorted(set(names)))
