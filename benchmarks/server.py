"""A lab on one server, on loopback: `python -m benchmarks.server [load] [memory]`.

The server is `gunicorn app:server` with two workers and logins, on an empty cache. The people who
drive it share its cores.
"""

import os
import random
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import count
from threading import Event

import numpy as np
from werkzeug.security import generate_password_hash

from benchmarks.timing import empty_home
from heatdash import paths
from heatdash.analyses.selection import Selection
from heatdash.catalog import DEFAULT, Source
from heatdash.lab import people
from heatdash.web.jobs import job_state
from tests.hosting.client import PASSWORD, Client, state
from tests.hosting.servers import Server, gunicorn

PEOPLE = 20
SECONDS = 30
PAUSE_SECONDS = (1, 5)  # between one person's clicks
REQUESTS = 10_000

_SHELL = ["shell.page", "shell.study", "shell.filters", "shell.settings"]
_IN_SIGHT = {
    "explore": [
        "explore.mds",
        "overlay",
        "explore.geodesic",
        "explore.tree",
        "explore.matrix",
        "explore.agreement",
    ],
    "means": ["means.grid", "means.variances", "overlay"],
    "modes": ["modes.mixer", "modes.scores", "modes.scree"],
}
_CLICKS = {"map": 50, "end": 15, "filter": 20, "page": 15}

Filter = tuple[dict[str, str], list[str]]  # its keys, and the maps that it keeps


class Explorer:
    """Asks as the page does: after a click, at once, for each panel that read what changed."""

    def __init__(self, client: Client, filters: list[Filter], seed: int) -> None:
        self.client, self.filters, self.random = client, filters, random.Random(seed)
        keys, self.maps = filters[0]
        self.view = {"study": DEFAULT, "page": "explore"} | keys
        self.read: dict[str, list[str]] = {}
        self.times: dict[str, list[float]] = defaultdict(list)
        self.errors: list[str] = []
        self.connections = ThreadPoolExecutor(6)

    def click(self) -> int:
        """Returns how many panels it asked for."""
        [kind] = self.random.choices(list(_CLICKS), list(_CLICKS.values()))
        if kind == "filter":
            changes, self.maps = self.random.choice(self.filters)
        elif kind == "page" or (kind == "end" and self.view["page"] != "explore"):
            kind, changes = "page", {"page": self.random.choice(list(_IN_SIGHT))}
            self.read = {name: keys for name, keys in self.read.items() if name in _SHELL}
        else:
            key = "map" if kind == "map" else self.random.choice("ab")
            changes = {key: self.random.choice(self.maps)}
        self.view |= changes
        changed = {"f.*" if key.startswith("f.") else key for key in changes}
        start = time.perf_counter()
        if asked := self.show(changed):
            self.times[kind].append(time.perf_counter() - start)
        return asked

    def show(self, changed: set[str]) -> int:
        panels = [*_SHELL, *_IN_SIGHT[self.view["page"]]]
        stale = [name for name in panels if name not in self.read or changed & {*self.read[name]}]
        return len(list(self.connections.map(self._fetch, stale)))

    def _fetch(self, panel: str) -> None:
        start = time.perf_counter()
        try:
            result = self.client.panel(panel, self.view)
            assert "problem" not in result and not state(result), result["text"]
            self.read[panel] = result["keys"]
        except (AssertionError, OSError) as error:
            self.errors.append(f"{panel}: {error}")
        self.times["panel"].append(time.perf_counter() - start)


def explorers(server: Server, number: int) -> list[Explorer]:
    study = Source(DEFAULT).open()
    opening = tuple(study.opening_filter[name][0] for name in ("pipe", "label"))
    pairs = study.design[["pipe", "label"]].itertuples(index=False, name=None)
    filters = [
        (
            {"f.pipe": pipe, "f.label": label},
            list(Selection(study, {"pipe": (pipe,), "label": (label,)}).ids),
        )
        for pipe, label in dict.fromkeys([opening, *pairs])
    ]
    found = [Explorer(signed_in(server, f"p{seed}"), filters, seed) for seed in range(number)]
    for explorer in found[:4]:  # each page has been opened before, on the first of twelve filters
        for page in reversed(_IN_SIGHT):
            explorer.view["page"] = page
            explorer.show(set())
        explorer.times.clear()
    for explorer in found[4:]:
        explorer.read = dict(found[0].read)
    return found


def signed_in(server: Server, name: str) -> Client:
    people.update(lambda _: [people.Person(name, True, password_hash=_hashed_password())])
    return server.client(name)


@cache
def _hashed_password() -> str:
    return generate_password_hash(PASSWORD)


def keep_a_job_running(client: Client, running: Event, stop: Event) -> float:
    """Hidden Markov models of the whole study, again and again. Returns the share of the time."""
    states = []
    for seed in count(1):
        view = {"study": DEFAULT, "strategies.seed": seed}
        while not stop.wait(0.24):
            result = client.ask("strategies.vbhem", view, f"job-{seed}").json()["result"]
            assert "problem" not in result and state(result) != "failed", result
            if state(result) is None:
                break
            if "job" in result and result["status"]["share_done"]:
                running.set()
            if running.is_set():
                known = [job_state.read(path.stem)[0] for path in paths.home().glob("jobs/*.json")]
                states.append(any(job and job.state == "running" for job in known))
        else:
            return float(np.mean(states))
    raise AssertionError


def processor_seconds(server: Server) -> float:
    return sum(sum(worker.cpu_times()[:2]) for worker in server.process.children())


def load(server: Server) -> None:
    crowd, running, stop = explorers(server, PEOPLE), Event(), Event()

    def explore(explorer: Explorer) -> None:
        pause = explorer.random.uniform(0, np.mean(PAUSE_SECONDS))
        while not stop.wait(pause):
            explorer.click()
            pause = explorer.random.uniform(*PAUSE_SECONDS)

    with ThreadPoolExecutor(PEOPLE + 1) as pool:
        job = pool.submit(keep_a_job_running, signed_in(server, "modeller"), running, stop)
        running.wait(120)
        others, spent = os.getloadavg()[0], processor_seconds(server)
        exploring = pool.map(explore, crowd)
        time.sleep(SECONDS)
        stop.set()
        list(exploring)
        spent = processor_seconds(server) - spent
    errors = [error for explorer in crowd for error in explorer.errors]
    print(f"{PEOPLE} people for {SECONDS} s; load average before: {others:.1f}")
    print(f"the server's workers used {spent / SECONDS:.0%} of one core")
    print(f"a long job ran for {job.result():.0%} of the time; {len(errors)} errors", *errors[:3])
    print(f"{'until the last answer':<28}{'count':>7}{'median':>10}{'95th':>10}{'slowest':>10}")
    rows = {"a panel": ["panel"], "a click, all its panels": list(_CLICKS)}
    for label, kinds in (rows | {f"  {kind}": [kind] for kind in _CLICKS}).items():
        times = [1000 * took for one in crowd for kind in kinds for took in one.times[kind]]
        columns = "".join(f"{value:7.0f} ms" for value in np.percentile(times, [50, 95, 100]))
        print(f"{label:<28}{len(times):>7}{columns}")


def memory(server: Server) -> None:
    crowd, asked = explorers(server, 4), 0

    def megabytes() -> float:
        processes = [server.process, *server.process.children(recursive=True)]
        return sum(process.memory_full_info().pss for process in processes) / 1e6

    with ThreadPoolExecutor(len(crowd)) as pool:
        for mark in range(0, REQUESTS + 1, REQUESTS // 10):
            while asked < mark:
                asked += sum(pool.map(lambda one: sum(one.click() for _ in range(5)), crowd))
            print(f"after {asked:>6,} requests: {megabytes():5.0f} MB", flush=True)
    print(f"{sum(len(explorer.errors) for explorer in crowd)} errors")


if __name__ == "__main__":
    parts: dict[str, Callable[[Server], None]] = {"load": load, "memory": memory}
    for name in sys.argv[1:] or parts:
        with empty_home() as home, gunicorn(home) as served:
            parts[name](served)
