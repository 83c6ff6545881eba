"""Trees of maps, as SciPy's linkage matrices."""

import numpy as np

from heatdash.core.arrays import Floats, Integers


def merge_tree(distances: Floats, method: str) -> Floats:
    """A row a merge, lowest first: the two nodes, the height, and the number of maps below."""
    if len(distances) == 1:
        return np.empty((0, 4))
    if method == "complete":
        return _complete_linkage(distances)
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    return linkage(squareform(distances, checks=False), method)


def cut(tree: Floats, clusters: int) -> Integers:
    """The node above each map after all but the last `clusters` − 1 merges, even tied ones."""
    count = len(tree) + 1
    tops = np.arange(2 * count - 1)
    for merge in reversed(range(count - clusters)):
        tops[tree[merge, :2].astype(int)] = tops[count + merge]
    return tops[:count]


def leaf_order(tree: Floats) -> Integers:
    """The maps from left to right, as a dendrogram draws them."""
    from scipy.cluster.hierarchy import leaves_list

    return leaves_list(tree) if len(tree) else np.zeros(1, np.intp)


def _complete_linkage(distances: Floats) -> Floats:
    """Complete linkage by nearest-neighbour chains, with ties going to the lower mean distance.

    Maps that do not overlap are all π/2 apart, so the top merges often tie. SciPy then follows
    the order of the rows, which would make the clusters depend on it.
    """
    count = len(distances)
    farthest, totals = np.maximum(distances, distances.T), (distances + distances.T) / 2
    np.fill_diagonal(farthest, np.inf)
    sizes = np.ones(count)
    merges: list[tuple[float, float, int, int, float]] = []
    chain: list[int] = []
    while len(merges) < count - 1:
        chain = chain or [int(np.argmax(sizes))]
        tip = chain[-1]
        tied = np.flatnonzero(farthest[tip] == farthest[tip].min())
        means = totals[tip, tied] / (sizes[tied] * sizes[tip])
        nearest = tied[means == means.min()]
        if len(chain) == 1 or chain[-2] not in nearest:
            chain.append(int(nearest[0]))
            continue
        gone, kept = chain.pop(), chain.pop()
        merges.append((farthest[gone, kept], means.min(), gone, kept, sizes[gone] + sizes[kept]))
        farthest[kept] = farthest[:, kept] = np.maximum(farthest[gone], farthest[kept])
        totals[kept] = totals[:, kept] = totals[gone] + totals[kept]
        farthest[:, gone] = np.inf
        sizes[kept], sizes[gone] = sizes[kept] + sizes[gone], 0

    nodes = np.arange(count)
    tree = np.empty((count - 1, 4))
    merges.sort(key=lambda merge: (merge[0], round(merge[1], 12)))
    for row, (height, _, gone, kept, size) in enumerate(merges):
        tree[row] = *sorted(nodes[[gone, kept]]), height, size
        nodes[kept] = count + row
    return tree
