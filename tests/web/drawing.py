"""Working the editor of regions."""

from playwright.sync_api import expect

EDITOR = "regions.editor"


def stored(tab):
    """The shapes that the server has for the image, once every change has reached it."""
    expect(tab.page.locator(".region-tools ul")).to_have_attribute("aria-busy", "false")
    return {shape["name"]: shape for shape in tab.result(EDITOR)["data"]["shapes"]}


def drag(tab, start, end):
    start, end = (tab.position(EDITOR, *point) for point in (start, end))
    tab.page.mouse.move(*start)
    tab.page.mouse.down()
    tab.page.mouse.move(*end, steps=3)
    tab.page.mouse.up()


def press(tab, label):
    tab.page.locator(f'[data-panel="{EDITOR}"]').get_by_role(
        "button", name=label, exact=True
    ).last.click()


def name_it(tab, name):
    tab.page.keyboard.type(name)
    tab.page.keyboard.press("Enter")
