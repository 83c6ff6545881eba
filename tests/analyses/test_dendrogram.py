from base64 import b64decode
from itertools import pairwise

import numpy as np
from scipy.cluster.hierarchy import dendrogram

import heatdash as hd


def ink(lines):
    """The upright strokes of these lines, and how far the level ones reach at each height."""
    upright, level = set(), {}
    for line in lines:
        for (x0, y0), (x1, y1) in pairwise(map(tuple, np.array(line, np.float32).tolist())):
            assert x0 == x1 or y0 == y1
            if y0 != y1:
                upright.add((x0, min(y0, y1), max(y0, y1)))
            elif x0 != x1:
                level.setdefault(y0, []).extend([x0, x1])
    return upright, {y: (min(xs), max(xs)) for y, xs in level.items()}


def test_the_branches_are_scipys(empty_home):
    found = hd.open_study().select(stimulus="brass-mouth-bowl").clusters(3, "average")
    branches = found.chart.data[0]
    x, y = (np.frombuffer(b64decode(branches[axis]["bdata"]), "<f4") for axis in "xy")
    theirs = dendrogram(found.tree, no_plot=True)
    arches = np.stack([(np.array(theirs["icoord"]) - 5) / 10, theirs["dcoord"]], axis=-1)
    assert ink([np.c_[x, y]]) == ink(arches)
