"""One image for each condition, for figures that cannot blend several."""

import numpy as np

from heatdash.analyses.design import Design


def counterparts(design: Design, image: str) -> list[str]:
    """For each level, this image if it was shown there, or else the one most like it."""
    factors, shown = design.selection.study.design, design.selection.trials["stimulus"]
    alike = (factors == factors.loc[image]).sum(axis=1) + (factors.index == image)
    return [
        alike[np.unique(shown.iloc[design.rows(code)].astype(str))].idxmax()
        for code in range(len(design.levels))
    ]
