"""A view that the tab has shown before comes back at once, and never stays out of date."""

import pytest

import heatdash as hd
from tests.browser import serving
from tests.plain_study import two_sided

_SHOWN = """() => document.querySelector("[data-panel='means.variances'][aria-busy=false] tbody")"""


@pytest.fixture
def study(tmp_path):
    return two_sided(tmp_path / "study")


@pytest.fixture
def tab(visit, empty_home, study):
    """It has been to the Means page, and has left it."""
    with serving(empty_home, study) as address:
        tab = visit(address).open("means")
        assert maps_a_side(tab) == {"9"}
        yield tab.set({"page": "explore"})


def maps_a_side(tab):
    tab.page.wait_for_function(_SHOWN)
    cells = tab.page.locator("[data-panel='means.variances'] tbody td:nth-child(2)")
    return set(cells.all_inner_texts())


def hold_back(tab, pattern):
    """Requests that wait until they are told to go on."""
    held = []
    tab.page.route(pattern, lambda route: held.append(route))
    return held


def go_to_means(tab):
    tab.page.get_by_role("link", name="Means").click()


def test_it_shows_before_the_server_answers(tab):
    hold_back(tab, "**/panel/*")
    go_to_means(tab)
    assert maps_a_side(tab) == {"9"}
    tab.page.locator("[data-panel='means.grid'] .tile").first.wait_for()
    assert tab.page.get_by_text("Across", exact=True).is_visible()


def test_an_answer_that_still_holds_is_not_sent_again(tab):
    with tab.page.expect_response("**/panel/means.grid") as check:
        go_to_means(tab)
    assert check.value.status == 204


def test_a_change_made_elsewhere_replaces_it(tab, study):
    hd.open_study(study).exclude("asleep", participants=["P2"])
    go_to_means(tab)
    assert maps_a_side(tab.settle()) == {"8"}


def test_after_a_change_of_ones_own_it_does_not_show_even_for_a_moment(tab):
    tab.page.evaluate("() => heatdash.call('data.exclude', {participant: 'P2', reason: 'asleep'})")
    held = hold_back(tab, "**/panel/means.variances")
    with tab.page.expect_request("**/panel/means.variances"):
        go_to_means(tab)
    assert tab.page.locator("[data-panel='means.variances'] tbody").count() == 0
    held[0].continue_()
    assert maps_a_side(tab) == {"8"}


def test_a_server_that_does_not_answer_is_told_of_and_can_be_tried_again(tab):
    tab.page.route("**/panel/means.grid", lambda route: route.abort())
    go_to_means(tab)
    again = tab.page.get_by_role("button", name="Try again")
    again.wait_for()
    assert tab.problems() == ["The server does not answer."]
    assert "ERR_FAILED" in tab.errors.pop()
    tab.page.unroute("**/panel/means.grid")
    again.click()
    assert tab.settle().problems() == []


def test_the_filter_bar_goes_with_a_page_that_it_does_not_apply_to_and_comes_back(tab):
    bar = tab.page.locator(".filters")
    assert bar.is_visible()
    tab.set({"page": "data"})
    assert not bar.is_visible()
    tab.set({"page": None})
    assert bar.is_visible()
