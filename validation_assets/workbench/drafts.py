"""The draft: all that has been chosen or typed on any step, in one file of the store.

Pages are drawn from it and send only what was changed on them. So no page has to carry another's fields, and
an old page overwrites nothing that it did not touch.
"""

import secrets
import threading
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import parse_qsl

from validation_assets.config.files import write_atomically
from validation_assets.records.hashing import fingerprint
from validation_assets.records.model import Model
from validation_assets.workbench.form import Form
from validation_assets.workbench.visit import Visit, not_found

FOLDER = "drafts"
_SETS = ("drop", "categorical", "keep", "backends", "slices", "protected", "reviewed", "accepted", "removed")
_NOT_KEPT = ("draft", "edition", "was", "change", "step", "consent", "afresh")
_EDITING = threading.Lock()


class DraftFile(Model):
    home: str
    """The address of its first page."""
    title: str
    fields: tuple[tuple[str, str], ...]
    changed: datetime
    unfinished: bool = False
    """It holds changes that no experiment or saved scenario has."""


@dataclass(frozen=True)
class Draft:
    path: Path
    saved: DraftFile

    @classmethod
    def create(cls, store: Path, home: str, title: str, form: Form, name: str = "") -> "Draft":
        saved = DraftFile(home=home, title=title, fields=form.pairs, changed=datetime.now(UTC))
        return cls(store / FOLDER / f"{name or secrets.token_hex(6)}.json", saved)._written()

    @property
    def id(self) -> str:
        return self.path.stem

    @property
    def form(self) -> Form:
        return Form(self.saved.fields)

    @property
    def edition(self) -> str:
        """Tells whether a page still shows this draft."""
        return fingerprint(sorted(pair for pair in self.saved.fields if pair[1]))[:12]

    def address(self, step: str = "") -> str:
        """`step` is `configure`, or anything else for the first page. It may end in `#field`."""
        name, mark, field = step.partition("#")
        return f"{self.saved.home}{'/configure' * (name == 'configure')}?draft={self.id}{mark}{field}"

    def edit(self, sent: Form) -> "Draft":
        """`was` holds what the page showed, each as `name=value`."""
        shown = Form((name, value) for name, _, value in (pair.partition("=") for pair in sent.every("was")))
        pressed = _pressed(sent).without("step")
        with _EDITING:
            now = _read(self.path) or self
            form = now.form.merged(shown, sent.without(*_NOT_KEPT), _SETS).merged(Form(), pressed, _SETS)
            if form.pairs == now.saved.fields:
                return now
            return now._written(fields=form.pairs, changed=datetime.now(UTC), unfinished=True)

    def mark(self, *, unfinished: bool) -> "Draft":
        with _EDITING:
            return (_read(self.path) or self)._written(unfinished=unfinished)

    def _written(self, **changes: object) -> "Draft":
        draft = replace(self, saved=self.saved.model_copy(update=changes))
        write_atomically(self.path, draft.saved.model_dump_json(indent=1))
        return draft


def drafts(store: Path) -> list[Draft]:
    """The one changed last comes first."""
    found = filter(None, map(_read, _files(store).values()))
    return sorted(found, key=lambda draft: draft.saved.changed, reverse=True)


def draft_named(store: Path, name: str) -> Draft | None:
    return _read(path) if (path := _files(store).get(name)) else None


def named_in(visit: Visit, home: str | None = None) -> Draft:
    draft = draft_named(visit.store, visit.form["draft"])
    if draft is None or home not in (None, draft.saved.home):
        raise not_found("draft")
    return draft


def draft_of(visit: Visit, home: str, title: str, usual: Form, defaults: Form | None = None) -> Draft:
    """The draft that a request names. Without one, its own fields begin a new draft, or the latest goes on.

    The first draft of a page, and one asked for `afresh`, begin with `usual`.
    `defaults` complete any new one that has no name yet.
    """
    if visit.form["draft"]:
        return named_in(visit, home)
    given = visit.form.without(*_NOT_KEPT)
    if not (given.pairs or visit.form["afresh"]) and (
        own := [each for each in drafts(visit.store) if each.saved.home == home]
    ):
        return own[0]
    form = given if given.pairs else usual
    return Draft.create(
        visit.store, home, title, form if form.every("name") else form.over(defaults or Form())
    )


def next_step(sent: Form) -> str:
    return sent["step"] or _pressed(sent)["step"]


def _pressed(sent: Form) -> Form:
    """A button has one name, so one that sets several fields holds them as a query in `change`."""
    return Form(parse_qsl(sent["change"], keep_blank_values=True))


def _files(store: Path) -> dict[str, Path]:
    return {path.stem: path for path in (store / FOLDER).glob("[!.]*.json") if not path.is_symlink()}


def _read(path: Path) -> Draft | None:
    try:
        return Draft(path, DraftFile.model_validate_json(path.read_bytes()))
    except (OSError, ValueError):
        return None
