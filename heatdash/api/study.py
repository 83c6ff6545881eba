"""`hd.open_study`."""

from pathlib import Path
from typing import Any

from heatdash import catalog
from heatdash.analyses.selection import Selection
from heatdash.api.comparing import Comparisons
from heatdash.api.correcting import Corrections
from heatdash.api.data import DataQuality
from heatdash.api.history import StudyHistory
from heatdash.api.maps import MapAnalyses
from heatdash.api.regions import RegionAnalyses
from heatdash.api.strategies import StrategyAnalyses
from heatdash.api.time import TimeAnalyses


class OpenStudy(
    MapAnalyses,
    Comparisons,
    Corrections,
    DataQuality,
    RegionAnalyses,
    TimeAnalyses,
    StrategyAnalyses,
    StudyHistory,
):
    """A study with every analysis. Each base class is the interface of one or two pages."""


def open_study(name_or_folder: str | Path = catalog.DEFAULT, **settings: Any) -> OpenStudy:
    """Open a built-in or imported study by name, or a plain study folder."""
    study = catalog.locate(name_or_folder).open()
    return OpenStudy(Selection(study).with_settings(**settings))
