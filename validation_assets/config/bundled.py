"""The files that ship with Assay."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]

# A wheel carries them inside the package; a checkout keeps them beside it.
BUNDLED = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent
PACKS = BUNDLED / "packs"
PROFILES = BUNDLED / "resources"
DAGSTER_SETTINGS = BUNDLED / "dagster_home" / "dagster.yaml"
