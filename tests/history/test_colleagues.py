"""Two people, each in a browser, on one image and on one report."""

from itertools import count
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from heatdash.catalog import DEFAULT
from heatdash.lab import people
from heatdash.study import regions, store
from heatdash.web.report import pins
from tests.browser import serving
from tests.hosting.client import PASSWORD, eventually
from tests.hosting.servers import at_home, enrol
from tests.hosting.studies import add_study
from tests.web.drawing import EDITOR, drag, name_it, press, stored

A_FEW_SECONDS = 15_000  # it takes two, on a machine that has nothing else to do
_numbers = count(1)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with at_home(home := tmp_path_factory.mktemp("colleagues")):
        enrol("ana", "ben", "cy")
        with serving(home, "--login") as address:
            yield SimpleNamespace(home=home, address=address)


@pytest.fixture
def study(lab):
    made = add_study(f"study {next(_numbers)}", "ana", ben="edit", cy="view")
    pins.extend(made, [pins.Pin(panel="data.people", query="page=data", title="Participants")])
    return made


@pytest.fixture
def tab_of(visit, lab, study):
    tabs = []

    def signed_in(name, page, *, stale=False):
        """A stale tab is one in the background, which does not look for changes."""
        tabs.append(tab := visit(lab.address))
        if stale:
            tab.page.add_init_script("Object.defineProperty(document, 'hidden', {value: true})")
        tab.page.goto(f"{lab.address}login")
        sign_in(tab.page, name)
        return tab.open(page, {"study": study.name, "regions.image": "a.png"})

    yield signed_in
    for tab in tabs:  # the console notes each refusal
        tab.errors[:] = [one for one in tab.errors if "422" not in one and "401" not in one]


def sign_in(page, name):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.locator("#heatdash").wait_for()


def names(study):
    return sorted(regions.region_names(regions.regions_of(study)))


def caption(tab):
    return tab.page.get_by_label("Caption", exact=True)


def write_caption(tab, text):
    caption(tab).fill(text)
    caption(tab).blur()


def saved_captions(study):
    return [pin.caption for pin in pins.pinned(study)]


def refusal(tab):
    return tab.page.get_by_role("dialog", name="Not saved")


def test_two_people_draw_on_one_image(tab_of, study):
    ana, ben = tab_of("ana", "regions"), tab_of("ben", "regions", stale=True)
    drag(ana, (5, 5), (70, 20))
    name_it(ana, "Sky")
    assert list(stored(ana)) == ["Sky"]
    drag(ben, (5, 35), (70, 55))
    stored(ben)  # his page now has her shape too, and he is still to type
    name_it(ben, "Road")
    assert sorted(stored(ben)) == names(study) == ["Road", "Sky"]
    expect(ana.page.get_by_role("button", name="Delete Road")).to_be_visible(timeout=A_FEW_SECONDS)

    drag(ana, (30, 12), (35, 17))
    moved = stored(ana)["Sky"]
    press(ben, "Delete Sky")
    expect(refusal(ben)).to_contain_text("changed by ana")
    expect(refusal(ben).locator("td")).to_contain_text(["“Sky”, rectangle", "(removed)"])
    refusal(ben).get_by_role("button", name="Keep the saved version").click()
    assert stored(ben)["Sky"] == moved
    expect(ben.page.get_by_role("button", name="Delete Sky")).to_be_visible()


def test_two_people_caption_one_report(tab_of, study):
    ana, ben = tab_of("ana", "report"), tab_of("ben", "report", stale=True)
    write_caption(ana, "Who took part")
    expect(ana.page.locator(".toast")).to_contain_text("Changed the caption")
    write_caption(ben, "Everyone.")
    expect(refusal(ben).locator("td")).to_contain_text(["Who took part", "Everyone."])
    ben.page.keyboard.press("Escape")
    expect(ben.page.locator(".not-saved:visible")).to_have_count(1)
    assert caption(ben).input_value() == "Everyone." and saved_captions(study) == ["Who took part"]

    ben.page.reload()
    refusal(ben).get_by_role("button", name="Use mine").click()
    expect(caption(ana)).to_have_value("Everyone.", timeout=A_FEW_SECONDS)

    ben.settle()
    write_caption(ana, "All of them")
    eventually(lambda: saved_captions(study) == ["All of them"])
    ben.page.on("dialog", lambda question: question.accept())
    ben.page.get_by_role("button", name="Remove", exact=True).click()
    expect(refusal(ben)).to_contain_text("All of them")
    refusal(ben).get_by_role("button", name="Keep the saved version").click()
    expect(caption(ben)).to_have_value("All of them")


def test_typing_outlasts_a_colleagues_change_and_a_reload(tab_of, study):
    ana = tab_of("ana", "report")
    caption(ana).press_sequentially("Half a tho")
    pins.reword(study, pins.pinned(study)[0].id, "title", "Our people", seen="Participants")
    expect(ana.page.get_by_label("Title")).to_have_value("Our people", timeout=A_FEW_SECONDS)
    ana.page.keyboard.type("ught")
    ana.page.reload()
    expect(caption(ana)).to_have_value("Half a thought")
    eventually(lambda: saved_captions(study) == ["Half a thought"])


def test_a_drawing_after_the_sign_in_has_ended_is_not_saved_until_it_is(tab_of, study):
    ben = tab_of("ben", "regions")
    people.set_password("ben", PASSWORD)  # which ends his sessions
    drag(ben, (5, 5), (70, 20))
    expect(refusal(ben)).to_contain_text("sign-in has ended")
    assert names(study) == []
    with ben.page.context.expect_page() as opened:
        refusal(ben).get_by_role("link").click()
    sign_in(opened.value, "ben")
    opened.value.close()
    refusal(ben).get_by_role("button", name="Save").click()
    assert list(stored(ben)) == names(study) == ["Region 1"]


def test_a_drawing_that_does_not_reach_the_server_leaves_the_image(tab_of, study):
    ben = tab_of("ben", "regions")
    ben.page.route("**/{action,panel}/*", lambda route: route.abort())
    drag(ben, (5, 5), (70, 20))
    expect(ben.page.locator(".toast")).to_contain_text("nothing was saved")
    expect(ben.page.locator(".region-surface .outline")).to_have_count(0)
    ben.page.goto("about:blank")
    ben.errors[:] = [one for one in ben.errors if "ERR_FAILED" not in one]


def test_a_viewer_reads_the_history_and_is_offered_no_change(tab_of):
    cy = tab_of("cy", "means")
    expect(cy.page.get_by_role("button", name="Export").last).to_be_visible()
    expect(cy.page.get_by_role("button", name="Pin to the report")).to_have_count(0)
    cy.page.get_by_role("button", name="History").click()
    expect(cy.page.get_by_role("dialog")).to_contain_text("Pinned “Participants”")
    expect(cy.page.get_by_role("button", name="Undo")).to_have_count(0)


def test_the_owner_erases_a_participant_on_the_page(tab_of, study):
    ana, asked = tab_of("ana", "data").set({"data.tab": "study"}), []
    ana.page.on("dialog", lambda question: (asked.append(question.message), question.accept()))
    card = ana.panel("data.withdrawal")
    card.locator("select").select_option("007")
    card.get_by_role("button", name="Erase for good").click()
    expect(card).to_contain_text("1 participant has been erased.")
    assert asked == [f"Erase 007, with 2 trials, from “{study.name}”? This cannot be undone."]
    assert list(store.load(study.name).participants.index) == ["8"]
    expect(card.locator("select")).to_have_value("")


def test_copy_takes_the_new_region_asks_before_it_replaces_and_is_undone_after_a_restart(
    visit, tmp_path
):
    def labels(tab):
        return stored(tab.set({"f.stimulus": "steel-text-hose"}))

    view, asked = {"study": DEFAULT, "f.stimulus": "steel-text-bowl"}, []
    with serving(tmp_path) as address:
        tab = visit(address).open("regions", view)
        tab.page.on("dialog", lambda question: (asked.append(question.message), question.accept()))
        before = labels(tab)
        drag(tab.set(view), (900, 40), (1100, 200))
        name_it(tab, "logo")
        stored(tab)
        press(tab, "Copy")
        press(tab, "Copy")
        expect(tab.page.locator(".toast")).to_have_text("Copied to 8 images.")
        assert labels(tab).keys() - before.keys() == {"logo"} and asked == []
        assert labels(tab)["warning label"] == before["warning label"]
        tab.page.locator(".notice-bar").get_by_role("button", name="Undo").click()
        expect(tab.page.locator(".toast")).to_contain_text("Undid: Copied “logo”")
        assert labels(tab) == before

        tab.set(view).page.evaluate(
            "() => heatdash.act('regions.copy', {what: 'warning label', to: 'pipe'})"
        )
        assert asked[0].startswith("Replace “warning label” on 6 images") and labels(tab) != before
        tab.page.goto("about:blank")
    with serving(tmp_path) as address:
        tab = visit(address).open("regions", view)
        tab.page.get_by_role("button", name="History").click()
        tab.page.get_by_role("button", name="Undo: Copied “warning label”").click()
        expect(tab.page.get_by_role("button", name="Redo: Undid: Copied “warning")).to_be_visible()
        tab.page.keyboard.press("Escape")
        assert labels(tab) == before and tab.result(EDITOR)["data"]["names"].count("logo") == 1
        tab.page.goto("about:blank")
