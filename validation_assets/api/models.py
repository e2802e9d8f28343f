"""The models and learners that a call names or holds in memory, as the backends of a case."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

from validation_assets.api.tables import as_file, as_pickle
from validation_assets.backends.base import Backend
from validation_assets.case.translate import given
from validation_assets.records.errors import InputError
from validation_assets.records.model import as_name
from validation_assets.store.store import Store


def saved_backends(models: Any, store: Store, kept: ExitStack) -> list[dict[str, Any]]:
    """`models` maps a name to a fitted model, to its path or URI, or to the settings of a `saved` backend."""
    if not isinstance(models, Mapping):
        raise InputError('`models` gives each fitted model a name, as in {"production": model}.')
    return [
        {"name": name} | saved_backend(each if isinstance(each, Mapping) else {"model": each}, store, kept)
        for name, each in models.items()
    ]


def saved_backend(settings: Mapping[str, Any], store: Store, kept: ExitStack) -> dict[str, Any]:
    """What is in memory goes to the store, where workers can read it."""
    model, classes = settings.get("model"), settings.get("classes")
    if type(model).__name__ == "TabularPredictor":
        model = model.path  # type: ignore[union-attr]
    elif model is not None and not isinstance(model, str | os.PathLike):
        model = kept.enter_context(as_pickle(model, store))
    files = {
        "model": model and os.fspath(model),
        "classes": None if classes is None else [str(label) for label in classes],
        "trained_on": kept.enter_context(as_file(settings.get("trained_on"), store, "trained_on")),
    }
    return given({"backend": "saved", **settings, **files})


def learner_backends(backends: Any, store: Store, kept: ExitStack) -> Any:
    """Backends by name or settings stay as they are. Estimators become `sklearn` backends."""

    def backend(each: Any, name: str | None = None) -> Any:
        if isinstance(each, Backend) or not hasattr(each, "fit"):
            if name is None:
                return each
            return {**({"backend": each} if isinstance(each, str) else _settings(each, name)), "name": name}
        if isinstance(each, type):
            raise InputError(f"{each.__name__} is a class. Pass an estimator: {each.__name__}().")
        file = kept.enter_context(as_pickle(each, store))
        name = name or as_name(type(each).__name__)
        return {"backend": "sklearn", "name": name, "file": file, "encoding": "auto"}

    if isinstance(backends, Mapping) and not isinstance(backends.get("backend"), str):
        return [backend(each, str(name)) for name, each in backends.items()]
    if isinstance(backends, str | Mapping) or hasattr(backends, "fit"):
        backends = [backends]
    return [backend(each) for each in backends] if isinstance(backends, list | tuple | set) else backends


def is_users_own(backend: Any) -> bool:
    kind = backend.get("backend") if isinstance(backend, Mapping) else getattr(backend, "backend", None)
    return kind in ("saved", "sklearn")


def _settings(backend: Any, name: str) -> dict[str, Any]:
    if isinstance(backend, Mapping | Backend):
        return dict(backend)
    raise InputError(f'backends: "{name}" has no fit method. A model that is fitted goes under `models`.')
