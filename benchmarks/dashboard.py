"""The dashboard in headless Chromium: start-up, clicks and animation.

python -m benchmarks.dashboard [STUDY]
"""

import subprocess
import sys
import time
from pathlib import Path

from benchmarks.interactions import interactions
from benchmarks.timing import empty_home
from tests.browser import Dashboard, chromium, free_port, running, serving

_FRAMES = """(key) => new Promise((done) => {
    const slider = document.querySelector(`.card input[name=${key}]`);
    const [low, high, start] = [Number(slider.min), Number(slider.max), performance.now()];
    let frames = 0;
    const step = () => {
        const seconds = (performance.now() - start) / 1000;
        if (seconds > 3) return done(frames / seconds);
        slider.value = low + (high - low) * (seconds % 1);
        slider.dispatchEvent(new Event("input", {bubbles: true}));
        frames++;
        requestAnimationFrame(step);
    };
    requestAnimationFrame(step);
})"""


def starts(browser, home: Path, study: str) -> None:
    """From the command to the first plot. The first two are also a browser's first visit."""
    port, tab = free_port(), None
    command = [sys.executable, "-m", "heatdash", study, "--no-browser", "--port", str(port)]
    for label in ["Start with an empty cache", "Warm start, new browser", *["Warm start"] * 3]:
        if label != "Warm start":
            tab = Dashboard(browser, f"http://127.0.0.1:{port}/")
        start = time.perf_counter()
        with running(command, port, home, stdout=subprocess.DEVNULL) as address:
            tab.page.goto(address, wait_until="commit")
            tab.page.wait_for_selector(".card .main-svg", state="attached")
            first = time.perf_counter() - start
            tab.settle()
            print(f"{label:<44} first plot {first:.1f} s, all {time.perf_counter() - start:.1f} s")
            tab.page.goto("about:blank")


def animation(tab: Dashboard, page: str, key: str, work: str) -> None:
    tab.set({"page": page})
    before = len(tab.requests)
    rate = tab.page.evaluate(_FRAMES, key)
    print(f"{work:<44} {rate:.1f} frames a second, {len(tab.requests) - before} requests")


def main(study: str = "waterpipe-simulated") -> None:
    with empty_home() as home, chromium() as browser:
        starts(browser, home, study)
        with serving(home, study) as address:
            tab = Dashboard(browser, address)
            interactions(tab, study)
            tab.open()
            animation(tab, "explore", "t", "Geodesic slider")
            animation(tab, "explore", "share", "Share of attention slider")
            animation(tab, "modes", "sd1", "Mode slider")


if __name__ == "__main__":
    main(*sys.argv[1:])
