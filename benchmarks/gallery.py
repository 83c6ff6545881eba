"""The gallery of a simulated study of 60 people and 1,000 images, in a browser."""

import time
from collections.abc import Callable

import heatdash as hd
from benchmarks.large import prepare
from benchmarks.timing import empty_home, seconds, show
from heatdash.analyses.maps.gallery import listing
from tests.browser import Dashboard, chromium, serving

NAME, PEOPLE, IMAGES, STEPS = "simulated-gallery", 60, 1000, 10
_NEXT = """() => new Promise((done) => {
    const start = performance.now();
    const card = document.querySelector('[data-panel="gallery.picture"]');
    card.addEventListener("heatdash:shown", () => done(performance.now() - start), { once: true });
    card.querySelector('[data-step="1"]').click();
})"""


def processor_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def without_browser() -> None:
    study = hd.open_study(NAME)
    names = listing(study.selection)["stimulus"]
    study.gallery(names.iloc[-1])  # which chooses the study's kernel, and compiles
    each = [lambda name=name: study.gallery(name).chart for name in names.iloc[-1 - STEPS : -1]]
    show("A new image's mean, processor time", sum(map(processor_seconds, each)) / STEPS)
    show("The list, processor time", processor_seconds(lambda: listing(study.selection)))


def in_browser(tab: Dashboard) -> None:
    def once(work: Callable[[], object]) -> float:
        return seconds(work, 1, warm_up=False)

    opening = {"open": NAME, "means.tab": "gallery"}
    show("Loading the page, as after an import", once(lambda: tab.open("means", opening)))
    steps = sorted(tab.settle().page.evaluate(_NEXT) / 1000 for _ in range(STEPS))
    show("Next, to an image not seen before (median)", steps[STEPS // 2])
    tab.page.get_by_role("searchbox").fill("display-01")
    save = tab.page.get_by_role("button", name="Save these")
    show("Saving 100 pictures", once(lambda: tab.download(save)))
    show("Sorting by agreement", once(lambda: tab.set({"gallery.order": "agreed"})))


def main() -> None:
    with empty_home() as home:
        prepare(NAME, home / NAME, PEOPLE, IMAGES)
        without_browser()
        with serving(home) as address, chromium() as browser:
            in_browser(Dashboard(browser, address))


if __name__ == "__main__":
    main()
