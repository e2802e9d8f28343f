"""The templates that the dossier, the hub and the workbench share."""

from functools import cache
from typing import Any

from jinja2 import BaseLoader, ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from validation_assets.dossier import plots
from validation_assets.dossier.blocks import Room
from validation_assets.dossier.wording import printable


def environment(*loaders: BaseLoader, room: Room | None = None) -> Environment:
    """Escapes every value. Templates from `loaders` can extend `base.html` and import `blocks.html`."""
    most = room or Room()

    def finalize(value: object) -> object:
        plain = isinstance(value, str) and not isinstance(value, Markup)
        return printable(str(value), most.characters) if plain else value

    templates = Environment(
        loader=ChoiceLoader([*loaders, PackageLoader(__package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=finalize,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(room=most, plots=plots)
    return templates


@cache
def _shared(room: Room) -> Environment:
    return environment(room=room)


def page(template: str, room: Room, **values: Any) -> str:
    return _shared(room).get_template(template).render(values)
