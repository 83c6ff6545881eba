"""Drawing figures with the dashboard's own scripts, in a browser that has no window.

No server runs and no port is opened: the browser's requests come here through its control pipe.
"""

import asyncio
import json
import os
from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

from choreographer import Browser, Tab
from choreographer.browsers import Chromium
from choreographer.errors import BrowserClosedError, BrowserFailedError
from plotly.io.json import to_json_plotly

from heatdash import paths, progress
from heatdash.errors import HeatdashError
from heatdash.export.entries import Entry
from heatdash.figures.fonts import font_file
from heatdash.figures.looks import Painting
from heatdash.figures.stimuli import image_file
from heatdash.figures.theme import TEMPLATES
from heatdash.study.aligned import stimulus_at
from heatdash.study.model import Study

_ORIGIN = "https://heatdash.invalid/"  # a name that is reserved never to resolve
_PATIENCE_SECONDS = 180


@dataclass(frozen=True)
class Drawing:
    """One figure: untitled for the deck and the web page, and whole as PNG and SVG."""

    pptx: bytes
    html: bytes
    png: bytes
    svg: bytes
    dpi: int


def find_browser() -> str:
    named = os.environ.get("BROWSER_PATH")
    found = named or Chromium.find_browser(skip_local=False)
    if not found or not Path(found).is_file():
        raise HeatdashError(
            "Drawing the figures needs Chrome, Chromium or Edge, and "
            + (f"BROWSER_PATH names {named}, which is no file. " if named else "none was found. ")
            + "Install one, or set BROWSER_PATH to its program. The dashboard’s Report page makes "
            "the same report in any browser."
        )
    return found


def draw(
    browser: str, study: Study, entries: Sequence[Entry], painting: Painting
) -> dict[str, Drawing]:
    """By the id of the entry."""
    look = urlencode({"look": painting.look, "grey": painting.greyness})
    in_look = [replace(one, painting=f"{look}&{one.painting}") for one in entries]
    try:
        return asyncio.run(_draw(browser, study, in_look))
    except (BrowserFailedError, BrowserClosedError, TimeoutError) as error:
        raise HeatdashError(
            f"The browser {browser} failed to draw the figures. Set BROWSER_PATH to another, or "
            "use the dashboard’s Report page."
        ) from error


async def _draw(program: str, study: Study, entries: Sequence[Entry]) -> dict[str, Drawing]:
    drawings = {}
    async with Browser(program, enable_extensions=False) as browser:
        tab = await browser.create_tab("")
        await _open_studio(tab, study)
        for done, one in enumerate(entries):
            progress.report(done / len(entries), "Drawing the figures")
            if figure := one.finding.chart:
                given = to_json_plotly(
                    [{"figure": figure.to_json(study)}, one.painting, one.heading]
                )
                forms = await _evaluate(tab, f"everyForm(...JSON.parse({json.dumps(given)}))")
                dpi = forms.pop("dpi")
                decoded = {name: b64decode(content) for name, content in forms.items()}
                drawings[one.id] = Drawing(**decoded, dpi=dpi)
    return drawings


async def _open_studio(tab: Tab, study: Study) -> None:
    async def answer(event: Any) -> None:
        content, media_type = _resource(event["params"]["request"]["url"], study)
        reply = {
            "requestId": event["params"]["requestId"],
            "responseCode": 200,
            "responseHeaders": [{"name": "Content-Type", "value": media_type}],
            "body": b64encode(content).decode(),
        }
        await tab.send_command("Fetch.fulfillRequest", reply)

    tab.subscribe("Fetch.requestPaused", answer)
    await tab.send_command("Fetch.enable")
    await tab.send_command("Page.enable")
    loaded = tab.subscribe_once("Page.loadEventFired")
    await tab.send_command("Page.navigate", {"url": _ORIGIN})
    await asyncio.wait_for(loaded, _PATIENCE_SECONDS)
    module = f"{_ORIGIN}assets/js/lib/export/report-pictures.js"
    await _evaluate(tab, f"import({module!r}).then((it) => void (window.everyForm = it.everyForm))")


async def _evaluate(tab: Tab, expression: str) -> Any:
    request = {"expression": expression, "awaitPromise": True, "returnByValue": True}
    reply = await asyncio.wait_for(tab.send_command("Runtime.evaluate", request), _PATIENCE_SECONDS)
    if failure := reply.get("error") or reply["result"].get("exceptionDetails"):
        cause = failure.get("exception", {}).get("description") or failure.get("message")
        raise HeatdashError(f"A figure could not be drawn: {str(cause).splitlines()[0]}")
    return reply["result"]["result"].get("value")


def _resource(address: str, study: Study) -> tuple[bytes, str]:
    url = urlsplit(address)
    scripts = {
        f"/assets/{path.relative_to(paths.ASSETS).as_posix()}": path
        for path in (paths.ASSETS / "js").rglob("*js")
    }
    if url.path == "/stimulus":
        asked = parse_qs(url.query)
        return image_file(stimulus_at(study, asked["name"][0]), asked["size"][0])
    if url.path == "/plotly.js":
        return (files("plotly") / "package_data/plotly.min.js").read_bytes(), "text/javascript"
    if font := font_file(url.path.removeprefix("/fonts/")):
        return font.read_bytes(), "font/ttf"
    if url.path in scripts:
        return scripts[url.path].read_bytes(), "text/javascript"
    # A page's own script may add a kind of motion. The main one would look for Dash.
    pages = [path for path in scripts if path.endswith(".mjs") and not path.endswith("/main.mjs")]
    page = (
        '<!doctype html><meta charset="utf-8"><script src="plotly.js"></script>'
        f'<div id="heatdash" data-templates="{escape(json.dumps(TEMPLATES))}"></div>'
        + "".join(f'<script type="module" src="{path}"></script>' for path in pages)
    )
    return page.encode(), "text/html"
