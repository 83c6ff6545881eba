import pytest

from heatdash.analyses.plan.power import power
from heatdash.analyses.plan.steadiness import growing_mean, steadiness
from heatdash.analyses.selection import Selection
from heatdash.analyses.settings import Settings
from heatdash.core.mean import karcher_mean
from heatdash.core.sphere import distance
from heatdash.errors import HeatdashError
from heatdash.simulation import simulate_waterpipe


def brass(**options):
    return Selection(simulate_waterpipe(**options), {"pipe": ("Brass",)}, Settings(grid=50))


@pytest.fixture(scope="module")
def pilot():
    return brass()


def test_a_pilot_with_no_effect_promises_nothing_and_rules_nothing_out():
    plan = power(brass(participants=20, effects=False), "label")
    assert plan.needed is None
    assert plan.curve["Power"].isna().all()
    assert plan.curve["Low"].to_numpy() == pytest.approx(0.05)
    assert "too small to tell whether label has an effect" in plan.sentence


def test_harder_goals_take_more_people(pilot):
    usual = power(pilot, "label")
    assert usual.sentence.startswith(f"{usual.needed} people give 80% power")
    assert usual.table.set_index("People")["Power"][usual.needed] >= 0.8
    assert power(pilot, "label", target=0.95).needed > usual.needed
    assert power(pilot, "label", alpha=0.01).needed > usual.needed
    assert power(pilot, "label", effect_share=0.5).needed == pytest.approx(
        4 * usual.needed, rel=0.15
    )


def test_the_mean_steadies_with_the_root_of_the_number_of_people(pilot):
    found = steadiness(pilot, "placement")
    errors = found.curves.set_index(["Level", "People"])["Distance"]
    assert errors["Stem", 50] / errors["Stem", 200] == pytest.approx(2, rel=0.1)
    tolerance = errors[:, 20].max()
    assert steadiness(pilot, "placement", tolerance=tolerance + 1e-9).sentence.startswith(
        "About 20 people"
    )


def test_the_growing_mean_ends_at_the_mean_of_everyone(pilot):
    one_image = pilot.where({"label": "Text", "placement": "Stem"})
    found = growing_mean(one_image)
    assert (found.people[0], found.people[-1]) == (1, len(one_image))
    assert distance(found.means[-1], karcher_mean(one_image.maps).density) < 1e-5


def test_impossible_goals_and_tiny_pilots_are_refused(pilot):
    with pytest.raises(HeatdashError, match="below the power"):
        power(pilot, "label", target=1)
    with pytest.raises(HeatdashError, match="4 people or more"):
        steadiness(pilot.where({"participant": ["P01", "P02"]}))
