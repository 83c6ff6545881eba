import pytest

from tests.browser import serving
from tests.command_line import run
from tests.shaped_studies import shaped

STUDIES = {"wide": 134, "upright": 12, "tall": 1}


@pytest.fixture(scope="session")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("shaped")
    return {shape: shaped(root / shape, shape, images) for shape, images in STUDIES.items()}


@pytest.fixture(scope="session")
def shaped_address(folders, tmp_path_factory):
    home = tmp_path_factory.mktemp("shaped-home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HEATDASH_HOME", str(home))
        for shape, folder in folders.items():
            assert run("import", folder, "--name", shape) == 0
    with serving(home) as address:
        yield address


@pytest.fixture
def tab(visit, shaped_address):
    return visit(shaped_address, width=1280, height=800)
