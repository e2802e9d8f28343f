"""The judge: a probe that grades a model's saved outputs, one rubric item at a time."""

import unicodedata
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
from pydantic import Field

from validation_assets.capabilities.documents.grading import prompt
from validation_assets.capabilities.documents.grading.material import Material, materials
from validation_assets.capabilities.documents.grading.prompt import Briefing, Grade
from validation_assets.capabilities.documents.reply import DRY_RUN, NOTHING_WITHHELD
from validation_assets.capabilities.documents.rubric import RubricItem
from validation_assets.llm.chat import Chat
from validation_assets.llm.endpoint import Endpoint
from validation_assets.llm.usage import MEASURES
from validation_assets.records.hashing import fingerprint
from validation_assets.records.model import Model
from validation_assets.records.probe import Probe, Subject

Task = tuple[RubricItem, Material]
_KEYS = ("row", "output", "item", "critical", "max_score", "judge")
_MEASURES = ("score", "max_score", *MEASURES)


class Judge(Model):
    id: str = "judge"
    version: str = ""
    endpoint: Endpoint | None = None
    """Without one it is the offline stand-in, which looks for the gold answer's wording."""
    briefing: Briefing = Briefing()
    calibration_fraction: float = Field(0.1, ge=0, le=1)
    """The least share of outputs that `assay grade` samples."""

    def grade(self, tasks: Sequence[Task], journal: Path | None = None) -> list[Grade]:
        if self.endpoint is None:
            return [_matched(*task) for task in tasks]
        with Chat(self.endpoint, journal) as chat, ThreadPoolExecutor(self.endpoint.concurrency) as pool:
            return list(pool.map(lambda task: self._asked(chat, *task), tasks))

    def _asked(self, chat: Chat, item: RubricItem, material: Material) -> Grade:
        reply = chat.complete(
            prompt.messages(item, material, self.briefing),
            temperature=0,
            response_format=prompt.reply_format(item),
            optional=["response_format"],
        )
        if reply.status == "ok":
            grade = prompt.read_grade(reply.text, item, material)
        else:
            status = "error" if reply.status == "error" else "ungraded"
            grade = Grade(status=status, reason=f"Judge {reply.status}: {reply.reason}")
        kept = reply.model_dump(include={"thinking", "raw", "served_by", *MEASURES})
        asked = "response_format" not in (*reply.declined, *chat.endpoint.params)
        return grade.model_copy(update=kept | {"structured": asked and reply.status != "error"})


def _matched(item: RubricItem, material: Material) -> Grade:
    gold = material.reference(item)
    if item.target == "trace":
        worked = {step.tool for step in material.trace or () if not step.error}
        met = bool(gold.required_tools) and worked >= set(gold.required_tools)
        return Grade(score=item.max_score * met, reason=f"{'Every' if met else 'Not every'} tool answered.")
    found = next((text for text in gold.evidence if text and _folded(text) in _folded(material.output)), "")
    reason = "The output holds the gold wording." if found else "The output holds none of the gold wordings."
    return Grade(score=item.max_score * bool(found), reason=reason, quote=found)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


class Judging(Probe):
    """Writes `grades`, and as `predictions` each baseline output's share of its full marks."""

    probe: str = "judge"
    rubric: tuple[RubricItem, ...]
    judge: Judge

    every_cell = True

    @property
    def key(self) -> str:
        """Names the rubric, the prompt and the judge's model. Human grades count only under it."""
        model = self.judge.endpoint and self.judge.endpoint.identity()
        wording = model and (prompt.INSTRUCTIONS, prompt.STEPS, list(prompt.QUOTES.values()))
        return "j" + fingerprint(self.rubric, self.judge.version, self.judge.briefing, model, wording)[:16]

    @property
    def live(self) -> bool:
        return self.judge.endpoint is not None

    @property
    def stamps(self) -> tuple[str, ...]:
        return () if self.live else (DRY_RUN,)

    def identity(self) -> object:
        if self.judge.endpoint:
            self.judge.endpoint.require_usable()
        return self.key

    def run(self, subject: Subject) -> dict[str, pd.DataFrame]:
        examples = subject.dataset.examples
        shown = list(materials(subject.tables["outputs"], examples, subject.dataset.tables["cases"]))
        tasks = {(each.key, item.id): (item, each) for _, each in shown for item in each.items(self.rubric)}
        given = dict(zip(tasks, self.judge.grade(list(tasks.values()), subject.journal), strict=True))
        key = self.key
        rows = [
            (
                row,
                each.key,
                item.id,
                item.critical,
                item.max_score,
                key,
                *vars(given[each.key, item.id]).values(),
            )
            for row, each in shown
            for item in each.items(self.rubric)
        ]
        kinds = dict.fromkeys(_MEASURES, "float64") | {"row": "int64"}
        kinds |= dict.fromkeys(("critical", "unquoted", "structured"), "bool")
        grades = pd.DataFrame(rows, columns=[*_KEYS, *Grade.model_fields]).astype(kinds)
        baseline = grades["row"].isin(examples.index[examples["withheld"] == NOTHING_WITHHELD])
        sums = grades[baseline & (grades["status"] == "graded")].groupby("row")[["score", "max_score"]].sum()
        shares = (sums["score"] / sums["max_score"]).rename("prediction")
        return {"grades": grades, "predictions": shares.reset_index()}
