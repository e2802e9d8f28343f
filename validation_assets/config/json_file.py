"""Reads a JSON file that a person may have typed."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from validation_assets.config.yaml_file import shown_path
from validation_assets.records import limits
from validation_assets.records.errors import InputError, listed


def read_json(path: Path, most_bytes: int = limits.YAML_BYTES) -> Any:
    """Raises `InputError`, also for a key that stands twice, of which the last would silently win."""
    name = shown_path(path)

    def each_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(mapping := dict(pairs)) < len(pairs):
            twice = [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]
            raise InputError(f"{name} sets {listed(twice)} more than once.")
        return mapping

    try:
        limits.refuse_above(most_bytes, path.stat().st_size, f"bytes in {name}")
        return json.loads(path.read_bytes(), object_pairs_hook=each_once)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    except json.JSONDecodeError as error:
        raise InputError(f"{name}:{error.lineno}  This is not valid JSON: {error.msg}.") from None
    except UnicodeError:
        raise InputError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise InputError(f"{name} is nested too deeply.") from None
