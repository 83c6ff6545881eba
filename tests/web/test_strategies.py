import json

import pytest

import heatdash as hd
from tests.browser import serving
from tests.strategy_study import PEOPLE, write_study


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_study(tmp_path_factory.mktemp("studies") / "turning")


@pytest.fixture(scope="module")
def served(folder, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served"), folder) as address:
        yield address


@pytest.fixture
def tab(visit, served):
    """Opens one of the page's tabs, on pooled images."""

    def opened(name, **view):
        state = {"study": "turning", "pool": "1", "strategies.tab": name}
        return visit(served).open("strategies", state | view)

    return opened


def lead(dashboard, panel):
    return dashboard.lead(f"strategies.{panel}")


def press(dashboard, name):
    with dashboard.page.expect_response("**/action/*"):
        dashboard.page.get_by_role("button", name=name, exact=True).click()
    dashboard.page.wait_for_timeout(200)
    return dashboard.settle()


def test_a_click_in_the_gallery_shows_that_persons_model(tab, folder):
    dashboard = tab("people")
    x, y, width, height = dashboard.result("strategies.gallery")["figure"]["layout"]["meta"][
        "tiles"
    ][6]["box"]
    dashboard.click_at("strategies.gallery", x + width / 2, y + height / 2)
    expected = hd.open_study(folder, pool_images=True).hmm("P7")
    assert expected.summary.startswith(lead(dashboard, "person"))
    assert "describes only these images" in dashboard.panel("strategies.person").inner_text()
    assert expected.paths["path"][0] in dashboard.panel("strategies.paths").inner_text()
    dashboard.set({"strategies.most": 2})
    assert "gaze has 2 states" in lead(dashboard, "person")


def test_named_groups_reach_the_other_pages_and_survive_a_file(tab):
    dashboard = tab("groups")
    page = dashboard.page
    page.on("dialog", lambda question: question.accept())
    assert "A (10) and B (10)" in lead(dashboard, "groups")
    page.get_by_label("Group 1").fill("holistic")
    page.get_by_label("Group 2").fill("<b>analytic")
    press(dashboard, "Use on every page")
    assert "holistic (10) and <b>analytic (10)" in lead(dashboard, "groups")
    assert "still differ" in lead(dashboard, "held_out")
    assert "There are two distinct strategies" in lead(dashboard, "count")
    assert "highest at 2 groups, of up to 5 tried" in lead(dashboard, "vbhem")

    page.get_by_role("button", name="Save and load").click()
    saved = dashboard.download(page.get_by_role("button", name="Download models"))
    assert len(json.loads(saved.read_text())["people"]["All images"]) == PEOPLE
    press(dashboard, "Remove kept groups")
    assert "A (10) and B (10)" in lead(dashboard, "groups")
    page.get_by_label("Saved models").set_input_files(saved)
    press(dashboard, "Load and use on every page")
    assert "loaded model that fits them best: holistic (10)" in lead(dashboard, "groups")

    dashboard.set({"page": "explore"})
    legend = page.locator(".legendtext").all_text_contents()
    assert {"holistic", "<b>analytic"} <= set(legend)


def test_strategies_are_related_to_attributes_scores_and_d_prime(tab):
    dashboard = tab("relations")
    assert "depends on cohort" in lead(dashboard, "membership")
    dashboard.choose("Attribute", "Hand")
    assert "does not clearly depend on hand" in lead(dashboard, "membership")
    assert lead(dashboard, "difference").startswith("Memory differs by strategy")
    dashboard.set({"strategies.first": ["hand"]})
    assert lead(dashboard, "regression").startswith("Beyond hand, A–B scale explains")
    dashboard.panel("strategies.d_prime")
    for label in "Old items", "New items":
        dashboard.page.get_by_role("textbox", name=label).fill("20")
    press(dashboard, "Add d′")
    assert lead(dashboard, "correlation").startswith("d′ ")


def test_known_groups_differ_in_their_moves(tab):
    dashboard = tab("known")
    assert "Gaze moves from state" in lead(dashboard, "moves")
    assert len(dashboard.result("strategies.shared")["figure"]["layout"]["meta"]["tiles"]) == 2
    dashboard.set({"strategies.regions": "drawn"})
    assert all("Draw some on the Regions page" in text for text in dashboard.problems())
    assert dashboard.problems()


def test_images_kept_apart_are_co_clustered_and_ranked(tab):
    dashboard = tab("groups", pool="0", **{"strategies.groups": "auto"})
    assert lead(dashboard, "groups").startswith("People fall into two distinct")
    dashboard.panel("strategies.images").get_by_role("cell", name="b.png").click()
    dashboard.settle()
    assert dashboard.result("strategies.groups")["figure"]["layout"]["meta"]["tiles"][0][
        "images"
    ] == ["b.png"]


def test_the_plan_page_says_how_many_trials_a_model_needs(visit, served):
    view = {"study": "turning", "pool": "1", "plan.tab": "models", "strategies.most": 3}
    dashboard = visit(served).open("plan", view)
    assert lead(dashboard, "data_needed").startswith("At 8 fixations a trial, a person needs about")
    dashboard.choose("Error in", "Whole model (KLD rate)")
    assert "0.05 nats a fixation" in lead(dashboard, "data_needed")


def test_one_person_gets_a_reason_in_place_of_groups(tab):
    dashboard = tab("groups", **{"f.participant": "P1", "strategies.groups": "auto"})
    assert "cannot tell" in lead(dashboard, "groups")
    dashboard.set({"strategies.groups": 2})
    assert "2 groups need at least 2 people" in dashboard.problems()[0]


def test_people_of_one_kind_open_as_one_group_and_a_split_is_not_called_types(tab):
    nearly_alike = [f"P{n}" for n in (2, 4, *range(1, PEOPLE, 2))]
    dashboard = tab("groups", **{"f.participant": nearly_alike, "strategies.groups": "auto"})
    assert lead(dashboard, "groups").startswith("No distinct strategies were found")
    dashboard.page.get_by_role("button", name="Show a split in two").click()
    assert "no evidence of two types" in lead(dashboard.settle(), "groups")
