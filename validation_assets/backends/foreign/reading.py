"""Finds and reads a saved model."""

import re
from pathlib import Path
from typing import Any

from validation_assets.config.user_code import import_object, search_working_directory
from validation_assets.records.errors import InputError

_TEXT_STARTS = (b"tree\n", b"tree\r", b"\xef\xbb\xbftree")


def is_import_path(reference: str) -> bool:
    return re.fullmatch(r"\w+(\.\w+)*:\w+(\.\w+)*", reference) is not None


def check_file(path: Path) -> None:
    """What can be told without running any of the file's code."""
    if not path.is_file():
        raise InputError(f"There is no model file {path}. An import path is written package.module:name.")
    if not path.stat().st_size:
        raise InputError(f"The model file {path} is empty.")
    # LightGBM aborts the process on half a file.
    if _is_text(path) and not _is_whole(_text(path)):
        raise InputError(f"The LightGBM model in {path} is cut short.")


def load_model(reference: str) -> Any:
    """The object in a LightGBM text file, in a joblib or pickle file, or at an import path."""
    if is_import_path(reference):
        return import_object(reference)
    path = Path(reference)
    check_file(path)
    try:
        if _is_text(path):
            import lightgbm

            return lightgbm.Booster(model_str=_text(path))
        import joblib

        search_working_directory()
        return joblib.load(path)
    except MemoryError:
        raise
    except Exception as error:
        raise InputError(
            f"Cannot read {path} as a LightGBM text model, a joblib file or a pickle: "
            f"{type(error).__name__}: {error}"
        ) from error


def _is_text(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(8).startswith(_TEXT_STARTS)


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _is_whole(text: str) -> bool:
    _, found, rest = text.rpartition("\nend of parameters")
    # Python adds the categories' levels as a last line. LightGBM's other interfaces end before it.
    if rest.strip():
        return bool(found) and re.search(r"pandas_categorical:(null|\[\]|\[\[.*\]\])\s*$", rest) is not None
    return bool(found)
