from dataclasses import replace

import pytest

from heatdash.analyses.selection import Selection
from heatdash.analyses.settings import Settings
from heatdash.cache import digest
from heatdash.catalog import DEFAULT, locate


@pytest.fixture(scope="package")
def waterpipe():
    return Selection(locate(DEFAULT).open(), settings=Settings(grid=50))


@pytest.fixture
def brass_mouth(waterpipe):
    return waterpipe.where({"pipe": "Brass", "label": "Mouth"})


@pytest.fixture
def altered():
    """A selection whose study has other tables."""

    def alter(selection, **tables):
        study = replace(selection.study, **tables, fingerprint=digest(tables))
        return replace(selection, study=study)

    return alter


@pytest.fixture(scope="package")
def faces(shared):
    return Selection(locate(shared / "studies/faces").open(), settings=Settings(grid=32))
