"""The three questions that a draft can ask, and the case that each makes of it."""

import filecmp
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import quote

from validation_assets.capabilities.swap.limits import SWAP_LIMITS
from validation_assets.case.case import DEFAULT_BACKENDS
from validation_assets.records.errors import InputError, unknown_name
from validation_assets.records.model import as_name
from validation_assets.workbench import choices, shelf
from validation_assets.workbench.form import Form, as_number, filled
from validation_assets.workbench.shelf import ShelvedTable

_SIDES = ("incumbent", "candidate")
_LIMITS = tuple(limit.key for limit in SWAP_LIMITS)
MONITOR_LIMITS = ("max_quality_drop", "max_label_delay", "max_shift")


@dataclass(frozen=True)
class Question(ABC):
    store: Path

    kind: ClassVar[str]
    """The name of its first page's template."""
    table_fields: ClassVar[tuple[str, ...]] = ()
    required: ClassVar[tuple[str, ...]]

    @property
    def home(self) -> str:
        return f"/{self.kind}"

    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    def usual(self) -> Form:
        """What its first draft begins with."""
        return Form()

    @property
    def defaults(self) -> Form:
        return Form.of({"name": self.kind})

    def missing(self, form: Form) -> list[str]:
        return [name for name in self.required if not form[name]]

    def incumbent(self, form: Form) -> str:
        """Its name in the case, if there is one."""
        return ""

    def tables(self, form: Form) -> dict[str, ShelvedTable]:
        """Those that are chosen, by field."""
        return {name: shelf.chosen(self.store, name, form[name]) for name in self.table_fields if form[name]}

    @abstractmethod
    def data(self, form: Form) -> dict[str, Any]:
        """The case's `data`."""

    @abstractmethod
    def own_sections(self, form: Form) -> dict[str, Any]: ...

    def case_settings(self, form: Form) -> dict[str, Any]:
        """The content of the case file. Raises `InputError` with the problems of every section."""
        problems: list[str] = []

        def attempt(build: Callable[..., Any], *more: Any) -> Any:
            try:
                return build(form, *more)
            except InputError as error:
                problems.extend(error.problems)
                return {}

        own = attempt(self.own_sections)
        models = own.get("backends", _SIDES), self.incumbent(form)
        settings = {"name": as_name(form["name"].strip() or self.defaults["name"]), "data": self.data(form)}
        settings |= own | {
            "weight": form["weight"],
            "decision": attempt(choices.decision, *models),
            "require": attempt(choices.floor),
            "fairness": attempt(choices.fairness),
            "reviewed": attempt(choices.reviews),
        }
        if problems:
            raise InputError(*problems)
        return filled(settings)

    def _files(self, form: Form) -> dict[str, str]:
        return {
            name.removesuffix("_table"): table.source["file"] for name, table in self.tables(form).items()
        }


@dataclass(frozen=True)
class TableQuestion(Question):
    table: ShelvedTable

    kind = "table"
    required = ("target",)

    @property
    def home(self) -> str:
        return table_address(self.table.key)

    @property
    def title(self) -> str:
        return self.table.title

    @property
    def usual(self) -> Form:
        return self.table.usual

    @property
    def defaults(self) -> Form:
        return Form.of({"name": as_name(self.title), "backends": DEFAULT_BACKENDS})

    def incumbent(self, form: Form) -> str:
        return form["incumbent"]

    def tables(self, form: Form) -> dict[str, ShelvedTable]:
        return {"table": self.table}

    def data(self, form: Form) -> dict[str, Any]:
        return self.table.source | choices.roles(form)

    def own_sections(self, form: Form) -> dict[str, Any]:
        swap = filled({side: form[side] for side in _SIDES}) | choices.limits(form, _LIMITS)
        if absent := [side for side in _SIDES if swap and side not in swap]:
            raise InputError(f"{absent[0]}: A swap and its limits need both an incumbent and a candidate.")
        backends = list(dict.fromkeys([*form.every("backends"), *filter(None, map(swap.get, _SIDES))]))
        offered = choices.offered_backends()
        if unknown := [name for name in backends if name not in offered]:
            raise InputError(
                f"backends: {unknown_name(unknown[0], 'a backend that the workbench offers', offered)}"
            )
        if not backends:
            raise InputError("backends: Choose at least one backend.")
        gap = as_number(form["purge_gap"]) or None
        if gap and not (form["time"] and form["split"] in ("", "time")):
            raise InputError("purge_gap: It applies only to a split by time. Split by time, or clear it.")
        return {
            "description": self.table.description,
            "split": filled({"by": form["split"], "cv": form["cv"], "purge_gap": gap}),
            "seeds": [as_number(seed) for seed in form["seeds"].replace(",", " ").split()],
            "backends": backends,
            "swap": swap,
        }


class PredictionsQuestion(Question):
    kind = "predictions"
    table_fields = ("incumbent_table", "candidate_table", "labels_table")
    required = table_fields[:2]

    @property
    def title(self) -> str:
        return "Two sets of predictions"

    def incumbent(self, form: Form) -> str:
        return "incumbent"

    def data(self, form: Form) -> dict[str, Any]:
        if form["candidate_prediction"] and not form["prediction"]:
            raise InputError("prediction: Choose the incumbent’s column too.")
        files = self._files(form)
        answers = [form[name] for name in ("prediction", "candidate_prediction") if form[name]]
        columns = {"id": form["id"], "y": form["target"], "group": form["group"], "prediction": answers}
        return filled(
            {
                "predictions": {side: files[side] for side in _SIDES},
                "labels": files.get("labels"),
                "columns": filled(columns),
                "task": form["task"],
                "positive": form["positive"],
                "categorical": form.every("categorical"),
                "by_position": bool(form["by_position"]) or None,
                "read": choices.reading(form),
            }
        )

    def own_sections(self, form: Form) -> dict[str, Any]:
        return {"swap": {side: side for side in _SIDES} | choices.limits(form, _LIMITS)}


class LogQuestion(Question):
    kind = "log"
    table_fields = ("reference_table", "production_table", "labels_table")
    required = (*table_fields[:2], "target", "prediction", "time", "period")

    @property
    def title(self) -> str:
        return "A production log"

    @property
    def usual(self) -> Form:
        return Form.of({"period": "week"})

    def data(self, form: Form) -> dict[str, Any]:
        if form["labels_table"] and not form["id"]:
            raise InputError("id: Choose the column that joins the labels to the log.")
        if filecmp.cmp((files := self._files(form))["reference"], files["production"], shallow=False):
            raise InputError(
                "production_table: This is the reference again, and a table is never worse than itself. "
                "Choose the log of a later time."
            )
        own = {name: form[name] for name in ("prediction", "challenger", "period", "id")}
        return files | choices.roles(form) | filled(own)

    def own_sections(self, form: Form) -> dict[str, Any]:
        return {"monitor": choices.limits(form, MONITOR_LIMITS)}


def table_address(key: str) -> str:
    return f"/datasets/{quote(key)}"
