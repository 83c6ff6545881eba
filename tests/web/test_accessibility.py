"""axe-core finds nothing serious on any page, tab, menu or dialog, in either theme."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from heatdash.web.pages import pages_shown
from tests.importing import exports

TABS = ".grid > .segmented > button, .tab-bar > .segmented > button"
FEW = {
    "study": "waterpipe-simulated",
    "f.pipe": "Brass",
    "f.label": "Mouth",
    "f.age_group": "24–29",
}
_RUN = """async (only) => {
    const options = { resultTypes: ["violations"], ...(only && { runOnly: only }) };
    const { violations } = await axe.run(options);
    return violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 160)}`));
}"""


@pytest.fixture
def tab(visit, address):
    """Tall, so that every card is in sight and drawn."""
    opened = visit(address, width=1280, height=2300, reduced_motion="reduce")
    opened.page.add_init_script(Axe().axe_script)
    return opened


def findings(tab):
    """By every rule in one theme, and then in the other, where only the colours differ."""
    found = []
    for theme, only in (("light", None), ("dark", ["color-contrast", "link-in-text-block"])):
        tab.page.emulate_media(color_scheme=theme)
        tab.page.locator(f"html[data-theme={theme}]").wait_for(state="attached")
        tab.settle().page.wait_for_function("() => !document.getAnimations().length")
        found += [f"{theme} {one}" for one in tab.page.evaluate(_RUN, only)]
    return found


def test_every_page_and_tab(tab):
    found = {}
    tab.open("", FEW)
    for name in pages_shown(logins=False):
        tabs = tab.set({"page": name}).page.locator(TABS)
        for button in tabs.all() or [None]:
            if button:
                button.click()
            found[name, button and button.inner_text()] = findings(tab.settle())
            assert tab.problems() == [], name
    assert len(found) >= 17
    assert {place: faults for place, faults in found.items() if faults} == {}


def test_every_part_of_correcting(tab):
    found = {}
    for button in (
        tab.open("data", FEW | {"data.tab": "correct"}).page.locator(".parts button").all()
    ):
        button.click()
        found[button.inner_text()] = findings(tab.settle())
        assert tab.problems() == []
    assert len(found) == 5 and not any(found.values()), found


def test_the_menus_and_the_export_dialog(tab):
    found = {}
    page = tab.open("means", FEW).page
    for opener in page.locator("[data-opens]").all():
        opener.click()
        found[opener.get_attribute("data-opens")] = findings(tab)
        page.keyboard.press("Escape")
    tab.panel("means.grid").get_by_role("button", name="Export").click()
    page.locator("dialog.export canvas").wait_for()
    found["dialog"] = findings(tab)
    assert {"settings", "export"} < set(found)
    assert {place: faults for place, faults in found.items() if faults} == {}


def test_an_import_under_way(tab, tmp_path):
    files = [
        exports.begaze(tmp_path / "raw.txt", ["p1"]),
        *exports.write_images(tmp_path / "images").iterdir(),
    ]
    page = tab.open("data").page
    page.locator("input[multiple]").set_input_files(files)
    page.get_by_text("Correct what was understood").click()
    assert findings(tab) == []


def test_a_fault_would_be_found(tab):
    tab.open("data").page.add_style_tag(content="[data-theme=dark] h2 { color: #333 }")
    found = findings(tab)
    assert found and all(one.startswith("dark color-contrast") for one in found)
