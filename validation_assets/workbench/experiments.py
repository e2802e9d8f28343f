"""An experiment: a case file in the store's `experiments/`, and the process of its own that runs it.

All that is known about it is in its folder, so the server can stop and start at any time.
"""

import secrets
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeVar

import psutil

from validation_assets.config.files import write_atomically
from validation_assets.config.yaml_file import yaml_text
from validation_assets.records.errors import InputError, listed
from validation_assets.records.model import Model
from validation_assets.store.run import Run
from validation_assets.workbench.form import Form

FOLDER = "experiments"
Record = TypeVar("Record", bound=Model)
State = Literal["running", "finished", "failed", "cancelled", "interrupted"]


class Start(Model):
    name: str
    dataset: str
    title: str
    question: str = "table"
    fields: tuple[tuple[str, str], ...]
    """The form that it was started from."""
    smoke: bool
    created: datetime

    def uses(self, key: str) -> bool:
        return key == self.dataset or any(
            name.endswith("_table") and value == key for name, value in self.fields
        )

    @property
    def summary(self) -> str:
        form = Form(self.fields)
        if self.question != "table":
            return self.title
        swap = form["candidate"] and f"{form['candidate']} against {form['incumbent']}"
        what = swap or listed(form.every("backends"), 4)
        return f"{form['target']} in {self.title} · {what}" + " · smoke run" * self.smoke


class Process(Model):
    pid: int
    born: float


class Step(Model):
    stage: str = "start"
    done: int = 0
    total: int = 0


class Ending(Model):
    """A frozen run, or why there is none. The verdict is only ever read from the run itself."""

    run: str | None = None
    """Relative to the store."""
    problems: tuple[str, ...] = ()


@dataclass(frozen=True)
class Experiment:
    folder: Path

    @classmethod
    def create(cls, store: Path, settings: dict[str, Any], **start: Any) -> "Experiment":
        now = datetime.now(UTC)
        experiment = cls(store / FOLDER / f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}")
        write_atomically(experiment.case_file, yaml_text(settings))
        write_atomically(experiment.folder / "pack.yaml", "name: workbench\n")
        experiment.write(Start(name=settings["name"], created=now, **start))
        return experiment

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def store(self) -> Path:
        return self.folder.parents[1]

    @property
    def case_file(self) -> Path:
        return self.folder / "case.yaml"

    @cached_property
    def start(self) -> Start:
        return Start.model_validate_json(self._file(Start).read_bytes())

    @property
    def step(self) -> Step:
        return self.read(Step) or Step(stage="wait")

    @property
    def ending(self) -> Ending | None:
        return self.read(Ending)

    @property
    def state(self) -> State:
        # In this order: a process writes its ending before it goes.
        alive, ending = self._process() is not None, self.ending
        if ending:
            return "finished" if ending.run else "failed"
        if (self.folder / "cancelled").exists():
            return "cancelled"
        return "running" if alive else "interrupted"

    @property
    def is_queued(self) -> bool:
        return self.state == "running" and self.step.stage == "wait"

    def run(self) -> Run:
        """Raises `InputError` unless it finished, and its run is as it was frozen."""
        return Run.open_verified(self.run_folder())

    def run_folder(self) -> Path:
        if not ((ending := self.ending) and ending.run):
            raise InputError(f"{self.start.name} has not finished, so it has no results.")
        if not (path := (self.store / ending.run).resolve()).is_relative_to(self.store):
            raise InputError(f"The run of {self.start.name} lies outside the store.")
        return path

    def launch(self) -> None:
        """Also resumes: the store still holds every cell that finished."""
        if self._process():
            return
        for stale in (self._file(Ending), self._file(Step), self.folder / "cancelled"):
            stale.unlink(missing_ok=True)
        with (self.folder / "log.txt").open("ab") as log:
            child = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.runner", str(self.folder)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # so that Ctrl-C in the server's terminal does not reach it
            )
        self.write(Process(pid=child.pid, born=psutil.Process(child.pid).create_time()))
        threading.Thread(target=child.wait, daemon=True).start()

    def cancel(self) -> None:
        """Its workers die with it."""
        if self.state == "running" and (process := self._process()):
            (self.folder / "cancelled").touch()
            with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
                process.terminate()
                process.wait(2)

    def read(self, kind: type[Record]) -> Record | None:
        try:
            return kind.model_validate_json(self._file(kind).read_bytes())
        except (FileNotFoundError, ValueError):
            return None

    def write(self, record: Model) -> None:
        write_atomically(self._file(type(record)), record.model_dump_json(indent=1))

    def _file(self, kind: type[Model]) -> Path:
        return self.folder / f"{kind.__name__.lower()}.json"

    def _process(self) -> psutil.Process | None:
        if not (known := self.read(Process)):
            return None
        with suppress(psutil.Error):
            process = psutil.Process(known.pid)
            # Ids are reused. The time of birth moves when the clock is set, so the arguments count too.
            is_ours = process.create_time() == known.born or str(self.folder) in process.cmdline()
            return process if is_ours and process.status() != psutil.STATUS_ZOMBIE else None
        return None
