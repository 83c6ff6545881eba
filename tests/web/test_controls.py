"""What is typed or picked holds, however slowly it is typed and however late the replies come."""

import pytest
from playwright.sync_api import expect

from heatdash import catalog
from heatdash.simulation.design import load_design
from tests.browser import serving

FEW = {"study": catalog.DEFAULT, "f.pipe": "Brass", "f.label": "Mouth", "grid": 32}

# Replies wait at a gate, so that a test lets them through at the worst moment.
GATE = """{
    const plain = fetch;
    window.gate = { isShut: false, waiting: [] };
    gate.release = () => gate.waiting.splice(0).forEach((resume) => resume());
    gate.open = () => ((gate.isShut = false), gate.release());
    window.fetch = async (path, options) => {
        const response = await plain(path, options);
        if (!gate.isShut || !String(path).startsWith("panel/")) return response;
        const text = await response.text();
        const wait = (resume) => gate.waiting.push(Object.assign(resume, { path }));
        if (gate.isShut) await new Promise(wait);
        return Object.assign(response, { text: async () => text });
    };
}"""

IN_REACH = """(node) => {
    const { left, right, top, height } = node.getBoundingClientRect();
    const at = (x) => node.contains(document.elementFromPoint(x, top + height / 2));
    return at(left + 3) && at(right - 3);
}"""


@pytest.fixture
def slow(dashboard):
    dashboard.page.add_init_script(GATE)
    return dashboard


def held(dashboard, panel):
    dashboard.page.wait_for_function(
        "(name) => gate.waiting.some(({ path }) => path === `panel/${name}`)", arg=panel
    )


def field_of(dashboard, label):
    named = dashboard.page.get_by_text(label, exact=True)
    return dashboard.page.locator("label.field", has=named).locator("input").first


def type_slowly(dashboard, field, text):
    """Each key is answered before the next."""
    field.click()
    dashboard.page.keyboard.press("Control+a")
    for key in ["Delete", *text]:
        dashboard.page.keyboard.press(key)
        dashboard.page.wait_for_timeout(500)
        dashboard.settle()
    return field.input_value()


def test_slow_typing_is_not_overwritten(dashboard):
    dashboard.open("means", FEW | {"bandwidth": "fixed", "f.placement": "Stem"})
    dashboard.page.get_by_title("Settings").click()
    assert type_slowly(dashboard, field_of(dashboard, "Width (SD)"), "0.5") == "0.5"
    assert dashboard.view("width") == "0.5"
    degree = load_design().pixels_per_degree
    assert float(dashboard.choose("Unit", "degrees").view("width")) == float(f"{0.5 / degree:.3}")
    assert float(dashboard.choose("Unit", "pixels").view("width")) == pytest.approx(0.5, abs=0.01)
    loss = field_of(dashboard, "Drop trials that lose over")
    assert type_slowly(dashboard, loss, "150") == "150%"
    dashboard.page.keyboard.press("Tab")
    expect(loss).to_have_value("100%")  # once it is left, it shows what is used


def test_a_pick_holds_when_an_older_reply_comes_with_it(slow):
    page = slow.open("means", FEW).page
    page.get_by_role("button", name="More").click()
    field_of(slow, "Participant").click()
    page.evaluate("gate.isShut = true; addEventListener('click', gate.release)")
    people = [page.get_by_role("option").nth(place).inner_text() for place in range(6)]
    for person in people:
        page.get_by_role("option", name=person, exact=True).click()
        held(slow, "shell.filters")
    page.keyboard.type("P4")
    page.evaluate("gate.open()")
    assert slow.settle().page.evaluate("heatdash.view.all('f.participant')") == people
    assert field_of(slow, "Participant").input_value() == "P4"


def test_a_page_that_is_rebuilt_keeps_the_pick_in_its_card(slow):
    page = slow.open("means", FEW | {"down": "~none"}).page
    page.evaluate("gate.isShut = true")
    field_of(slow, "Across").click()
    page.get_by_role("option", name="Participant", exact=True).click()
    held(slow, "shell.page")
    page.evaluate("gate.waiting.find(({ path }) => path === 'panel/shell.page')()")
    page.locator('[data-panel="shell.page"][aria-busy=false]').wait_for()
    page.wait_for_timeout(300)
    assert field_of(slow, "Across").input_value() == slow.view("across").title() == "Participant"


def test_a_reply_waits_for_the_end_of_a_lasso(slow):
    page = slow.open("explore", FEW).page
    box = slow.panel("explore.mds").locator(".plot").bounding_box()
    page.evaluate("gate.isShut = true; heatdash.view.set({colour: 'gender'})")
    held(slow, "explore.mds")
    drawn = page.evaluate_handle("heatdash.panels.get('explore.mds').plot.graph")
    corners = [(0.3, 0.3), (0.7, 0.3), (0.7, 0.7), (0.3, 0.7)]
    start, *rest = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in corners]
    page.mouse.move(*start)
    page.mouse.down()
    page.evaluate("gate.open()")
    for corner in rest:
        page.mouse.move(*corner, steps=3)
        page.wait_for_timeout(150)
    assert drawn.evaluate("(graph) => graph.isConnected")
    page.mouse.up()
    page.wait_for_function("heatdash.view.get('group')")


def test_a_button_acts_on_what_was_just_typed(visit, tmp_path):
    with serving(tmp_path) as address:
        dashboard = visit(address)
        dashboard.page.add_init_script(GATE)
        view = {"study": catalog.DEFAULT, "data.tab": "quality", "data.limit": 90}
        card = dashboard.open("data", view).panel("data.exclusions")
        card.get_by_label("Reason for excluding").fill("Sneezed")
        limit = card.locator("label.field input")
        limit.fill("1")
        expect(card.get_by_role("status").last).not_to_contain_text("That is 0 ")
        assert dashboard.settle() and card.get_by_label("Reason for").input_value() == "Sneezed"
        dashboard.page.evaluate("gate.isShut = true")
        limit.fill("45")
        card.get_by_role("button", name="Exclude by this rule").click()
        expect(dashboard.page.locator(".toast")).to_contain_text("45", timeout=10_000)
        dashboard.page.context.close()


@pytest.mark.parametrize("width", [1280, 390])
def test_every_link_and_menu_is_in_reach(visit, address, width):
    page = visit(address, width=width, height=720).open("regions", FEW).page
    for thing in page.locator(".top nav a, .top button:visible").all():
        assert thing.evaluate(IN_REACH), thing.inner_text()
    for opener in page.locator("[data-opens]:enabled").all():
        opener.click(timeout=20_000)
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        box = page.locator(".sheet:visible").bounding_box()
        assert 0 <= box["x"] <= width - box["width"], opener.inner_text()
        page.keyboard.press("Escape")
    for field in page.locator(".mantine-Select-input:visible").all():
        assert field.evaluate("(it) => it.scrollWidth <= it.clientWidth"), field.input_value()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
