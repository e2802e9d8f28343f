import pytest

from tests.workbench.support import client_of


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def client(store):
    return client_of(store)
