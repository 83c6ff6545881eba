import pytest

import heatdash as hd


@pytest.fixture(autouse=True)
def _own_home(empty_home):
    pass


@pytest.fixture
def files(tmp_path):
    return tmp_path / "files"


@pytest.fixture
def imported(files):
    """Imports a folder under a new name, and opens it."""
    names = (f"study {number}" for number in range(100))

    def open_import(folder=files, **answers):
        return hd.open_study(hd.import_study(folder, next(names), **answers).name)

    return open_import
