"""What `workspace.yaml` and `assay ui` load.

`ASSAY_PACKS` lists the packs, parted as in `PATH`. Cases that commands ran into the store (`ASSAY_STORE`)
are added. `ASSAY_PROFILE` configures the resources.
"""

import os
import sys

from validation_assets.assets.location import location
from validation_assets.case.profile import load_execution

defs = location(
    [pack for pack in os.environ.get("ASSAY_PACKS", "").split(os.pathsep) if pack],
    load_execution(out=os.environ.get("ASSAY_UI_STORE")),
    # This command refuses a selection, such as group:cells, whose assets differ in their partitions.
    shared_cells=sys.argv[1:3] == ["asset", "materialize"],
)
