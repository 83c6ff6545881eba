import numpy as np
import pytest

from heatdash import progress
from heatdash.hmm.guidance import Sufficiency
from heatdash.hmm.simulation import simulate_errors


def test_the_divergence_falls_as_theory_says(model):
    """A regular model with p free parameters is p / 2n nats a fixation from the truth."""
    found = simulate_errors([model()], [(10, 5), (60, 10)], repeats=20)
    assert found.mean("kld_rate")[1] == pytest.approx(23 / 2 / 600, rel=0.25)
    assert found.mean("true_count")[1] >= 0.9
    for measure in "kld_rate", "l1_regions", "l1_transitions", "l1_prior":
        assert found.mean(measure)[0] > 1.5 * found.mean(measure)[1]


def test_a_simulation_repeats_exactly_and_can_be_cancelled(model):
    def cancel(share, activity):
        raise progress.Cancelled

    first, second = (simulate_errors([model(), model(0)], [(5, 5)], 4) for _ in range(2))
    np.testing.assert_array_equal(first.errors, second.errors)
    with progress.listening(cancel), pytest.raises(progress.Cancelled):
        simulate_errors([model()], [(50, 10)], 5000)


@pytest.mark.parametrize(
    ("trials", "fixations", "sufficiency"),
    [
        (25, 250, Sufficiency.GENERAL),
        (24, 900, Sufficiency.ROUGH),
        (50, 249, Sufficiency.ROUGH),
        (9, 900, Sufficiency.THESE_IMAGES),
        (40, 149, Sufficiency.THESE_IMAGES),
    ],
)
def test_guidance_needs_both_trials_and_fixations(trials, fixations, sufficiency):
    assert Sufficiency.of(trials, fixations) is sufficiency
