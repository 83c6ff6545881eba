import pytest


@pytest.fixture
def files(tmp_path):
    return tmp_path / "files"
