import numpy as np
import pytest

import heatdash as hd
from tests.browser import serving

OPENING = {"pipe": "Brass", "label": "Mouth"}


def test_the_page_opens_on_the_answers_that_python_gives(dashboard):
    study = hd.open_study().select(OPENING)
    dashboard.open("compare")
    assert dashboard.lead("compare.test") == study.compare("placement").sentence
    assert dashboard.page.locator(".varies").inner_text() == "Varies within people"
    assert (
        dashboard.lead("compare.difference")
        == study.difference("placement", "Bowl", "Stem").sentence
    )
    assert dashboard.lead("compare.spread") == study.spread("placement").sentence
    assert dashboard.lead("compare.together") == study.compare(["placement", "gender"]).sentence
    assert dashboard.panel("compare.difference").locator(".contourlevel path").count() >= 4
    assert dashboard.problems() == []


def test_another_factor_changes_the_scheme_and_every_panel(dashboard):
    dashboard.open("compare").choose("Factor", "Gender")
    assert dashboard.page.locator(".varies").inner_text() == "Varies between people"
    assert "whole people were shuffled" in dashboard.panel("compare.test").inner_text()
    assert "between Female and Male" in dashboard.lead("compare.difference")


def test_a_design_that_cannot_be_tested_says_why_and_gives_no_p_value(dashboard):
    dashboard.open("compare").set({"f.participant": ["P01", "P02"], "by": "placement"})
    dashboard.set({"f.placement": ["Bowl", "Stem"]})
    assert "too few people" in dashboard.lead("compare.test")
    columns = dashboard.result("compare.test")["table"]["columns"]
    assert [column["name"] for column in columns] == ["Comparison", "Distance"]


def test_the_means_become_the_ends_of_the_geodesic(dashboard):
    dashboard.open("compare").panel("compare.difference").get_by_text("Fade between them").click()
    dashboard.settle()
    assert dashboard.view("page") == "explore"
    assert '"Bowl"' in dashboard.view("a")
    assert '"Stem"' in dashboard.view("b")
    assert dashboard.problems() == []


def test_the_slider_moves_the_fitted_map_by_keyboard_with_no_request(dashboard):
    dashboard.open("compare").set({"compare.tab": "regression"})
    for name in ("compare.prediction", "compare.pattern"):
        dashboard.panel(name)
    panel = dashboard.panel("compare.trend")
    asked = len(dashboard.requests)
    panel.get_by_role("slider").press("End")
    dashboard.settle()
    assert [url for url in dashboard.requests[asked:] if "/assets/" not in url] == []
    root = dashboard.page.evaluate(
        "() => [...heatdash.panels.get('compare.trend').plot.tiles.states[0].root]"
    )
    fitted = hd.open_study().select(OPENING).trend("age")
    assert np.allclose(root, np.sqrt(fitted.trend.at(fitted.span[1])).ravel(), atol=1e-3)

    panel.get_by_text("Set A").click()
    assert "fitted at age 29" in dashboard.set({"page": "explore"}).page.inner_text("body")


def test_every_image_together_predicts_recall_in_a_background_job(dashboard):
    dashboard.open("compare").set({"compare.tab": "regression", "grid": 32})
    dashboard.panel("compare.prediction").get_by_text("Use every image").click()
    assert dashboard.lead("compare.prediction").startswith("The maps predict recall")
    assert dashboard.lead("compare.pattern").endswith("goes with higher values of recall.")


@pytest.mark.parametrize(
    ("name", "says"),
    [("faces", "Each trial is its own map"), ("lund", "whole people were shuffled")],
)
def test_real_studies_get_the_test_that_fits_them(visit, shared, tmp_path, name, says):
    with serving(tmp_path, shared / "studies" / name) as address:
        dashboard = visit(address).open("compare")
        assert says in dashboard.panel("compare.test").inner_text()
