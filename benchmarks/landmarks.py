"""What landmarks cost in accuracy, on the most maps that can also be done exactly.

python -m benchmarks.landmarks
"""

import secrets

import numpy as np
from scipy.spatial.distance import pdist, squareform

import heatdash as hd
from benchmarks.timing import empty_home
from heatdash.analyses.maps import similarity
from heatdash.analyses.selection import Selection
from heatdash.simulation import simulate_waterpipe


def main() -> None:
    selection = Selection(simulate_waterpipe(participants=165, seed=secrets.randbelow(10**6)))
    distances = selection.distances
    pairs = squareform(distances, checks=False)
    drawn = pdist(similarity.mds(selection).coordinates)
    stress = np.linalg.norm(drawn - pairs) / np.linalg.norm(pairs)
    print(f"{len(selection):,} maps: stress {stress:.4f}, exactly {hd.mds(distances).stress:.4f}")
    same = hd.agreement(similarity.clusters(selection, 3).labels, hd.cluster(distances, 3).labels)
    print(f"Three clusters: adjusted Rand index {same.adjusted_rand:.3f} against the exact ones")


if __name__ == "__main__":
    with empty_home():
        main()
