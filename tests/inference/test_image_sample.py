import numpy as np
import pytest
from scipy import stats

from benchmarks.population import crossed
from heatdash.inference.conditions import compare_conditions
from heatdash.inference.image_sample import ImageSample
from heatdash.inference.permanova import compare
from heatdash.inference.repeated import fit_conditions
from heatdash.inference.scheme_choice import TooFewImagesError, scheme_for
from heatdash.inference.slope import slope
from heatdash.inference.term import encode_term

PEOPLE, EACH = 20, 8


def study(seed, tastes):
    """(people, levels, images of a level), in which people differ in the effect by `tastes`."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(PEOPLE, 2, EACH)) + 3 * rng.normal(size=(PEOPLE, 1, 1))
    values += rng.normal(size=(2, EACH)) + tastes * rng.normal(size=(PEOPLE, 2, 1)) + [[0], [1]]
    table = crossed(PEOPLE, a=2, image=EACH)
    return values, encode_term(table.a, table.person, images=table.a * EACH + table.image)


def test_the_error_is_that_of_clarks_quasi_f():
    values, term = study(0, tastes=2)
    cells, images, levels = values.mean(axis=2), values.mean(axis=0), values.mean(axis=(0, 2))
    of_images = PEOPLE * images.var(axis=1, ddof=1).mean()
    of_people = EACH * np.diff(cells).var(ddof=1) / 2
    left = values - cells[..., None] - images + levels[:, None]
    of_trials = np.sum(left**2) / (2 * (PEOPLE - 1) * (EACH - 1))
    quasi_f = PEOPLE * EACH * levels.var(ddof=1) / (of_images + of_people - of_trials)
    found = slope(values.reshape(-1, 1), scheme_for(term))
    assert found.value == pytest.approx(np.diff(levels))
    assert (found.value / found.error) ** 2 == pytest.approx([quasi_f], rel=0.03)


def test_maps_on_a_line_get_the_same_test_as_numbers():
    values, term = study(1, tastes=1)
    flat, sample = values.ravel(), ImageSample(scheme_for(term))
    shrunk = sample.values(flat[:, None])
    assert sample.products(np.outer(flat, flat)) == pytest.approx(shrunk @ shrunk.T)
    as_maps = compare(np.abs(flat[:, None] - flat), term.codes, term.people, images=term.images)
    as_numbers = compare_conditions(flat, term, scheme_for(term)).overall
    assert as_maps.f == pytest.approx(as_numbers.f, rel=1e-4)
    assert as_maps.p_value == pytest.approx(as_numbers.p_value, abs=0.02)


def test_where_each_person_sees_one_image_it_is_the_t_test_of_the_images_means():
    rng, images = np.random.default_rng(2), np.repeat(np.arange(10), 6)
    values = 2 * rng.normal(size=10)[images] + rng.normal(size=60)
    means = values.reshape(2, 5, 6).mean(axis=2)
    found = slope(values[:, None], scheme_for(encode_term(images // 5, images=images)))
    assert found.p_values() == pytest.approx([stats.ttest_ind(*means).pvalue])


def test_three_images_against_three_are_too_few():
    table = crossed(30, image=6)
    with pytest.raises(TooFewImagesError, match="These 6 images"):
        scheme_for(encode_term(table.image % 2, table.person, images=table.image))


def test_a_held_factor_of_very_many_levels_is_still_allowed_for():
    rng, table = np.random.default_rng(3), crossed(20, image=100)
    level = (rng.random(len(table)) < 0.2 + 0.6 * (table.image % 2)).to_numpy() * 1
    values = 5.0 * (table.image % 2).to_numpy() + level + rng.normal(size=len(table))
    found = fit_conditions(
        values, level, table.person.to_numpy(), {"image": table.image.to_numpy()}
    )
    assert found.differences.value == pytest.approx([-1], abs=0.15)
