from zipfile import ZipFile

import heatdash as hd

VIEW = {"study": "waterpipe-simulated", "f.pipe": "Brass"}


def test_a_model_is_built_by_picking_and_leaves_with_its_r_lines(dashboard):
    dashboard.open("regions", VIEW).page.get_by_role("button", name="Mixed model").click()
    card = dashboard.settle().panel("regions.model")
    dashboard.choose("Of", "Share of attention", card).choose("Covariates", "Age", card)
    dashboard.page.keyboard.press("Escape")
    dashboard.choose("Interactions", "Label × Age", card)
    found = (
        hd.open_study()
        .select(pipe="Brass")
        .region_model(measure="share", covariates=["age"], interactions=[("label", "age")])
    )
    assert dashboard.lead("regions.model") == found.sentence
    assert "by age" in found.sentence
    dashboard.page.keyboard.press("Escape")
    dashboard.choose("At each", "Placement")
    assert dashboard.lead("regions.contrasts") == found.contrasts(within="placement").sentence
    card.get_by_text("R lines that refit it").click()
    saved = ZipFile(dashboard.download(card.get_by_role("button", name="Save them")))
    assert saved.read("model.R").decode().strip() == found.r_code
    assert f'"{saved.namelist()[1]}"' in found.r_code
    assert dashboard.problems() == []


def test_recall_is_predicted_and_only_a_possible_mediation_is_offered(dashboard):
    dashboard.open("regions", VIEW | {"regions.tab": "outcomes"})
    assert "recall rises with the dwell time" in dashboard.lead("regions.outcome")
    assert "indirect effect of gender" in dashboard.lead("regions.mediation")


def test_plan_opens_on_the_region_and_takes_a_stated_difference(dashboard):
    dashboard.open("plan", VIEW).choose("Of", "Share of attention")
    dashboard.page.get_by_label("Difference").fill("5")
    dashboard.page.wait_for_function("() => heatdash.view.get('plan.difference.share') === '5'")
    found = (
        hd.open_study()
        .select(pipe="Brass")
        .region_power("placement", measure="share", difference=0.05)
    )
    assert dashboard.settle().lead("plan.region") == found.sentence
