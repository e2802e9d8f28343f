"""The case that judges one new version: the watched case, with that version as the model under test."""

from collections.abc import Mapping
from typing import Any

from validation_assets.case.case import Case
from validation_assets.case.translate import build_case
from validation_assets.case.watch import Watch

CANDIDATE = "new_version"
IN_USE = "in_use"


def version_case(case: Case, watch: Watch, name: str, saved: Mapping[str, dict[str, Any]]) -> Case:
    """`saved` holds the settings of the backend `CANDIDATE`, and of `IN_USE` if a registry decides that."""
    settings = case.model_dump(mode="json")
    swap = case.swap.model_dump(exclude_none=True) if case.swap else {}
    swap |= watch.thresholds.model_dump(exclude_unset=True) if watch.thresholds else {}
    incumbent = IN_USE if IN_USE in saved else watch.incumbent or swap["incumbent"]
    under_test = swap.get("candidate", incumbent)
    replaced = swap.get("incumbent", incumbent)
    swap |= {"incumbent": incumbent, "candidate": CANDIDATE, "attempts": swap.get("attempts") or "counted"}

    # A rule or check that is aimed at one of the case's own backends would never look at the version.
    if case.rules:
        settings["rules"]["backends"] = [CANDIDATE]
    for check in settings["checks"]:
        check |= {key: CANDIDATE for key in ("backend", "candidate") if check.get(key)}
        check |= {"backends": [CANDIDATE]} if check.get("backends") else {}
        check |= {"incumbent": incumbent} if check.get("incumbent") == replaced else {}
    kept = {each.get(role) for each in (swap, *settings["checks"]) for role in ("incumbent", "baseline")}
    for when in filter(None, (check.get("when") for check in settings["checks"])):
        if when["backend"] and (when["backend"] == under_test or when["backend"] not in kept):
            when["backend"] = CANDIDATE

    for bounds in settings["require"].values():
        bounds["backends"] = []
    if isinstance(cuts := (settings["decision"] or {}).get("threshold"), dict):
        heirs = {CANDIDATE: under_test, incumbent: incumbent if incumbent in cuts else replaced}
        owners = {name: name for name in kept} | heirs
        settings["decision"]["threshold"] = {name: cuts[own] for name, own in owners.items() if own in cuts}
        settings["decision"] = settings["decision"] if any(settings["decision"].values()) else None

    backends = [*(backend for backend in case.backends if backend.name in kept), *saved.values()]
    # What the case expects of its own backends must not excuse a new version.
    own = {"name": name, "backends": backends, "swap": swap, "watch": None, "expect": None}
    return build_case(settings | own)
