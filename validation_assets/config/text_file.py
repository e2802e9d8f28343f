"""Reads a small text file that a person wrote."""

from pathlib import Path

from validation_assets.config.yaml_file import shown_path
from validation_assets.records import limits
from validation_assets.records.errors import InputError


def read_text(path: Path) -> str:
    name = shown_path(path)
    try:
        limits.refuse_above(limits.YAML_BYTES, path.stat().st_size, f"bytes in {name}")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
