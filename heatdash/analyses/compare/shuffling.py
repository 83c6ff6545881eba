"""What the tests of maps share."""

from heatdash.analyses.design import Design
from heatdash.analyses.estimation import coordinates_of, distances_of, is_comparable
from heatdash.core.coordinates import Products
from heatdash.core.scaling import gower
from heatdash.errors import HeatdashError

MOST_SAMPLED = 6000  # people, or images: every two of them are compared
PERMUTATIONS = 9999
QUICK_TRIALS = 1500  # up to these, a test takes less time than starting a job


def draws(permutations: int, seed: int) -> str:
    return f"{permutations:,} permutations, seed {seed}"


def centred_products(design: Design) -> Products:
    """Of Fisher–Rao distances or, where the maps are too many to pair, of the chords under them."""
    sources = design.selection.sources
    if is_comparable(sources):
        return gower(distances_of(sources))
    for count, what in (design.sample().people, "people"), (design.sampled_images(), "images"):
        if count > MOST_SAMPLED:
            raise HeatdashError(
                f"A test of maps takes up to {MOST_SAMPLED:,} {what}, and here are {count:,}. "
                "Narrow the filter."
            )
    roots = coordinates_of(sources)
    roots.values[:] -= roots.values.mean(axis=0, dtype=float).astype(roots.values.dtype)
    return roots


def permanova_method(design: Design, subject: str, permutations: int, seed: int) -> str:
    distances, large = "Fisher–Rao distances", ""
    if not is_comparable(design.selection.sources):
        distances = (
            "Hellinger distances, from the leading cosine coefficients of the root densities"
        )
        large = " Where thousands of maps would change places, the shuffles’ normal limit was used."
    return (
        f"The effect of {subject} on the heat maps was tested by PERMANOVA (Anderson, 2001) on "
        f"{distances} ({draws(permutations, seed)}).{large} R² was corrected for chance, and its "
        "interval found by inverting the test, with its sampling variance from resampling."
    )


def size_note(design: Design) -> str:
    return (
        "These maps are too many to compare two by two, so the test measures the straight line "
        "between maps where it would measure the arc."
    ) * (not is_comparable(design.selection.sources))
