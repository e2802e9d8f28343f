"""What `workspace.yaml` and `assay ui` load.

`ASSAY_PACKS` lists the packs, parted as in `PATH`; by default they are the bundled ones. Cases that commands
ran into the store (`ASSAY_STORE`) are added. `ASSAY_PROFILE` configures the resources.
"""

import json
import os

from validation_assets.assets.graph import build_definitions
from validation_assets.loading.pack import bundled_packs, load_cases
from validation_assets.loading.profile import load_execution
from validation_assets.loading.translate import build_case
from validation_assets.resources.catalog import Catalog

_execution = load_execution()
_packs = [pack for pack in os.environ.get("ASSAY_PACKS", "").split(os.pathsep) if pack] or bundled_packs()
_cases = {
    path.stem: build_case(json.loads(path.read_bytes())) for path in (_execution.out / "cases").glob("*.json")
}
_cases |= {case.name: case for case in load_cases(_packs).cases}

defs = build_definitions(Catalog(list(_cases.values()), _execution))
