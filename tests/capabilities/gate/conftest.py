import pytest

from validation_assets.capabilities.gate.steps import binding


@pytest.fixture(autouse=True, scope="module")
def _as_if_installed(tmp_path_factory):
    """The gate refuses to run from a checkout with edits, which is where these tests usually run."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(binding, "PACKAGE", tmp_path_factory.mktemp("site-packages") / "validation_assets")
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        yield
