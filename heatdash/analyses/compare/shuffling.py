"""What the tests of maps share."""

PERMUTATIONS = 9999
QUICK_TRIALS = 1500  # up to these, a test takes less time than starting a job


def draws(permutations: int, seed: int) -> str:
    return f"{permutations:,} permutations, seed {seed}"


def permanova_method(subject: str, permutations: int, seed: int) -> str:
    return (
        f"The effect of {subject} on the heat maps was tested by PERMANOVA (Anderson, 2001) on "
        f"Fisher–Rao distances ({draws(permutations, seed)}). R² was corrected for chance, and its "
        "interval found by inverting the test, with its sampling variance from resampling."
    )
