"""A document pack, and each of its batteries as a case."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, TypeVar

from validation_assets.capabilities.documents.bank import BankCase, Element, as_text
from validation_assets.capabilities.documents.live import Live
from validation_assets.capabilities.documents.pack import schema, systems
from validation_assets.capabilities.documents.pack.bank import read_cases
from validation_assets.capabilities.documents.pack.files import PackFiles
from validation_assets.capabilities.documents.pack.grid import chosen, distortions
from validation_assets.capabilities.documents.section import Acceptance
from validation_assets.config.yaml_file import shown_path
from validation_assets.records.errors import InputError, listed
from validation_assets.records.model import as_name


class _Identified(Protocol):
    @property
    def id(self) -> str: ...


Entry = TypeVar("Entry", bound=_Identified)


def is_document_pack(path: Path) -> bool:
    return (path / "manifest.yaml").is_file() and any(
        (path / part).exists() for part in ("casebank", "battery.yaml")
    )


class DocumentPack:
    """Reads every file at once. Raises `InputError`."""

    def __init__(self, folder: Path) -> None:
        self.files = files = PackFiles(folder)
        self.manifest = files.parse(files.yaml("manifest.yaml"), schema.Manifest)
        self.elements = files.parse(files.yaml("casebank/schema.yaml"), schema.Elements).elements
        self.rubric = files.parse(files.yaml("rubric/rubric.yaml"), schema.Rubric).items
        self.systems = _by_id(files.parse(files.yaml("suts.yaml"), schema.Systems).suts, "suts.yaml")
        judge = files.parse(files.yaml("judge.yaml"), schema.Judges)
        self.judges = _by_id([judge, *judge.alternates], "judge.yaml")
        self.battery_file = files.yaml("battery.yaml")
        self.batteries = _by_id(files.parse(self.battery_file, schema.Batteries).batteries, "battery.yaml")

        file = files.yaml("perturbations.yaml", optional=True)
        self.axes = files.parse(file, schema.Perturbations).axes
        self.axis_order = [name for name in file.data.get("axes") or () if name in schema.Axes.model_fields]
        file = files.yaml("acceptance.yaml", optional=True)
        self.acceptance = files.parse(file, schema.AcceptanceFile)
        known = Acceptance.model_fields
        self.unread = [str(name) for name in file.data.get("thresholds") or () if name not in known]
        self.unread += [name for name in file.data if name in known]  # it lost its indentation

        items = list(_by_id(self.rubric, "rubric/rubric.yaml"))
        self.cases = read_cases(files, self.elements, items)
        self.adjudications = [
            files.parse(each, schema.Adjudication) for each in files.json_files("rubric/adjudication")
        ]
        for each in self.judges.values():
            steps = each.grading.evaluation_steps
            files.warnings += [
                f'judge.yaml: "{item}" is no rubric item.' for item in steps if item not in items
            ]
            if each.binding.system_prompt:
                files.warnings.append(
                    "judge.yaml: the judge's prompt is pinned, so system_prompt is ignored."
                )
        files.warnings += systems.oddities(self.systems.values(), self.axes, self.cases.values())
        self.warnings = list(dict.fromkeys(files.warnings))
        for warning in self.warnings:
            logging.getLogger("assay").warning("Warning: %s: %s", shown_path(folder), warning)

    def case_name(self, battery: str) -> str:
        return as_name(f"{self.manifest.id}-{battery}")

    def origin(self, battery: str) -> str:
        """The file and line of a battery."""
        return self.battery_file.where(["batteries", list(self.batteries).index(battery)])

    def case_settings(self, name: str, live: Live) -> dict[str, Any]:
        """A battery, as a case file would hold it."""
        battery, manifest = self.batteries[name], self.manifest
        # Recordings that another battery read must not enter this one's run id.
        files = replace(self.files, hashes=dict(self.files.hashes))
        cases = [self.cases[name] for name in chosen(battery.cases, self.cases, "a case of this pack")]
        tested = [self.systems[name] for name in chosen(battery.suts, self.systems, "in suts.yaml")]
        judge = self.judges[chosen([battery.judge] if battery.judge else ["all"], self.judges, "a judge")[0]]
        if live.models:
            backends, swap = systems.live_backends(tested[0], live), None
        else:
            backends = [systems.backend_settings(system, files, cases) for system in tested]
            roles = ("incumbent", "candidate", "baseline")
            swap = battery.swap and {k: as_name(str(v)) if k in roles else v for k, v in battery.swap.items()}
        # What a pack declares of its own stand-ins must not excuse a real model.
        expect = [] if live.is_given else [*self.acceptance.expect, *battery.expect]
        if not all(each["backend"] in systems.STAND_INS for each in backends):
            expect = [each for each in expect if each.check != "judge_agreement"]
        return {
            "name": self.case_name(battery.id),
            "origin": self.origin(name),
            "pack": manifest.id,
            "description": manifest.description,
            "out_of_scope": manifest.out_of_scope,
            "signatures": manifest.signatures,
            "data": self._data(battery, cases) | {"read_from": files.hashes},
            "backends": backends,
            "swap": swap,
            "grading": {
                "rubric": self.rubric,
                "judge": systems.judge_settings(judge, live),
                "thresholds": self.acceptance.thresholds,
                "unread_thresholds": self.unread,
            },
            "expect": expect,
        }

    def _data(self, battery: schema.Battery, cases: Sequence[schema.CaseFile]) -> dict[str, Any]:
        grid = distortions(self.axes, self.axis_order, battery, [element.name for element in self.elements])
        spoken = {element.language for element in self.elements} | {None}
        spoken |= {language for case in cases for language in case.translations}
        untranslated = sorted(str(language) for language in {each.lang for each in grid} - spoken)
        return {
            "casebank": [case.model_dump(include=set(BankCase.model_fields)) for case in cases],
            "elements": [element.model_dump(include=set(Element.model_fields)) for element in self.elements],
            "distortions": grid,
            "samples": battery.n_samples,
            "scope": self._scope(battery),
            "notes": [*self.warnings, *(f'No case is translated into "{name}".' for name in untranslated)],
            "synthetic": self.manifest.synthetic,
        }

    def _scope(self, battery: schema.Battery) -> dict[str, str]:
        manifest = self.manifest
        marks = [[word for word in ("critical", "pii") if getattr(each, word)] for each in self.elements]
        documents = [
            each.name + (f" ({', '.join(own)})" if own else "")
            for each, own in zip(self.elements, marks, strict=True)
        ]
        scope = {
            "Intended use": as_text(manifest.intended_use),
            "Device status": as_text(manifest.device_status_rationale),
            "Population": as_text(manifest.population),
            "Languages": ", ".join(manifest.languages),
            "Pack": f"{manifest.id} {manifest.version}".strip() + f", battery {battery.id} {battery.version}",
            "Documents": ", ".join(documents),
            "Gold answers set by": listed(
                sorted({name for each in self.adjudications for name in each.adjudicated_by}), 30
            ),
        }
        return {heading: text.strip() for heading, text in scope.items() if text}


def _by_id(entries: Sequence[Entry], file: str) -> dict[str, Entry]:
    if twice := [name for name, count in Counter(entry.id for entry in entries).items() if count > 1]:
        raise InputError(f'{file} lists "{twice[0]}" twice.')
    return {entry.id: entry for entry in entries}
