"""One short trial a person is the least data that a model is made from."""

from itertools import combinations

import numpy as np

import heatdash as hd
from heatdash.analyses.strategies.groups import find_groups
from heatdash.analyses.strategies.models import ModelOptions
from heatdash.analyses.strategies.scanpaths import scanpaths_of
from heatdash.hmm.priors import Priors


def has_twins(hmm):
    regions = np.column_stack([hmm.means, np.sqrt(np.einsum("kii->ki", hmm.covariances))])
    return any(np.abs(a - b).max() < 1 for a, b in combinations(regions, 2))


def test_no_model_collapses_on_any_photograph(shared):
    study = hd.open_study(shared / "studies/scenes")
    assert len(study.study.stimuli) == 40
    for image in study.study.stimuli:
        found = find_groups(scanpaths_of(study.select(stimulus=image).selection), ModelOptions(), 2)
        people, groups = found.models.on(image).values(), found.representatives[image]
        assert not any(map(has_twins, [*people, *groups])), image
        even = [hmm.states > 1 and np.ptp(hmm.chain) < 0.05 for hmm in [*people, *groups]]
        assert not any(even), image
        assert min(found.sizes) > 0, image


def test_one_cloud_of_fixations_is_not_given_copies_of_its_region():
    clouds = np.random.default_rng(0).normal([400, 300], 120, (40, 1, 10, 2))
    models = [hd.fit_hmm(cloud, priors=Priors.for_image(800, 600)) for cloud in clouds]
    assert not any(map(has_twins, models))
