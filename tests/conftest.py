import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
for name in ("DAGSTER_HOME", "ASSAY_STORE", "ASSAY_PACKS", "ASSAY_PROFILE"):
    os.environ.pop(name, None)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("ASSAY_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("the public tables are absent: set ASSAY_TEST_DATA to their folder")
    return Path(folder).resolve()
