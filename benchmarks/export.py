"""How long a figure, an animation and the whole report take, beside Kaleido if it is installed."""

import subprocess
import sys
import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import heatdash as hd
from benchmarks.timing import empty_home, seconds, show
from heatdash import catalog
from tests.browser import Dashboard, chromium, serving

MAP = "P01/brass-mouth-bowl"
VIEW = {"study": catalog.DEFAULT, "f.label": "Mouth", "map": MAP}


def export(dashboard: Dashboard, panel: str, *presses: str) -> float:
    """From the click on the card's button to the file on disk, preview included."""
    card, dialog = dashboard.panel(panel), dashboard.page.locator("dialog.export")

    def press(name: str) -> None:
        dialog.get_by_role("button", name=name, exact=True).click()

    card.get_by_role("button", name="Export").click()
    for name in presses[:-1]:  # the dialog remembers them
        press(name)
    dialog.locator(".preview[aria-busy=false]").wait_for()
    press("Close")
    start = time.perf_counter()
    card.get_by_role("button", name="Export").click()
    dashboard.download(dialog.get_by_role("button", name=presses[-1], exact=True))
    took = time.perf_counter() - start
    press("Close")
    return took


def kaleido(image_format: str) -> dict[str, float]:
    """The same figure through Plotly's own exporter."""
    if not find_spec("kaleido"):
        return {}
    figure = hd.open_study().select(stimulus="brass-mouth-bowl").map(MAP).figure()
    scale = 2126 / figure.layout.width if image_format == "png" else 1
    return {
        "Kaleido": seconds(lambda: figure.to_image(image_format, scale=scale), 1, warm_up=False)
    }


def report(home: Path) -> None:
    command = [sys.executable, "-m", "heatdash", "report", catalog.DEFAULT, "--out", home / "out"]
    run = partial(subprocess.run, command, check=True, capture_output=True)
    show("heatdash report, empty cache", seconds(run, 1, warm_up=False))
    with serving(home) as address, chromium() as browser:
        dashboard, start = Dashboard(browser, address), time.perf_counter()
        dashboard.open("report", {"study": catalog.DEFAULT})
        dashboard.download(dashboard.page.get_by_role("button", name="PowerPoint"))
        show("Then opening the Report page and saving the deck", time.perf_counter() - start)


def figures(home: Path) -> None:
    with serving(home) as address, chromium() as browser:
        dashboard = Dashboard(browser, address).open("explore", VIEW | {"f.pipe": "Brass"})
        for work, presses, peer in [
            ("One map, slide, PNG at 300 dpi", ["Save PNG"], None),
            ("One map, two columns, PNG at 300 dpi", ["Two columns", "Save PNG"], "png"),
            ("One map, two columns, TIFF at 600 dpi", ["TIFF", "600 dpi", "Save TIFF"], None),
            ("One map, two columns, PDF", ["PDF", "Save PDF"], "pdf"),
        ]:
            show(work, export(dashboard, "overlay", *presses), kaleido(peer) if peer else {})
        for kind in ("GIF", "MP4"):
            took = export(dashboard, "explore.geodesic", "Slide 16:9", kind)
            show(f"Geodesic, slide, {kind}", took)
        dashboard.open("means", VIEW | {"across": "pipe", "down": "placement"})
        took = export(dashboard, "means.grid", "PNG", "300 dpi", "Save PNG")
        show("Twelve means, slide, PNG at 300 dpi", took)


if __name__ == "__main__":
    parts = {"figures": figures, "report": report}
    for name in sys.argv[1:] or parts:
        with empty_home() as home:
            parts[name](home)
