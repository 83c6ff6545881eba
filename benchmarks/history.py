"""`python -m benchmarks.history`: changes through a real server, behind a long history."""

import time
from dataclasses import replace
from itertools import count
from statistics import median

import psutil

import heatdash as hd
from benchmarks.timing import empty_home
from heatdash.study import history, store
from tests.browser import serving
from tests.hosting.client import Client

ENTRIES = 10_000
REPEATS = 40
VIEW = {"study": "long"}


def main() -> None:
    with empty_home() as home:
        store.save(replace(hd.open_study().study, name="long"))
        study = hd.open_study("long")
        image, records = next(iter(study.study.stimuli)), study.study.records
        study.draw_region("logo", "rectangle", [(0, 0), (50, 50)], on=image)
        first = next(records.changes())
        earlier = (
            replace(first, number=number, id=str(number)) for number in range(1, ENTRIES + 1)
        )
        history.write(records.folder / history.FILE, earlier)
        with serving(home) as address:
            [server] = psutil.Process().children()
            client, numbers, made = Client(address), count(), []

            def draw() -> None:
                shape = {"id": f"n{next(numbers)}", "name": "box", "shape": "rectangle"}
                shapes = [shape | {"points": [[1, 1], [30, 30]]}]
                values = {"image": image, "seen": [], "shapes": shapes}
                made.append(client.done("regions.save", VIEW, values)["change"]["id"])

            steps = {
                "Draw a region": draw,
                "Exclude a trial": lambda: client.done(
                    "data.exclude", VIEW, {"trial": next(numbers), "reason": "blinked"}
                ),
                "Undo a recent change": lambda: client.done(
                    "history.undo", VIEW, {"change": made.pop()}
                ),
                "List the history": lambda: client.done("history.list", VIEW),
                "Look for a colleague's change": lambda: client.done("history.revision", VIEW),
            }
            print(
                f"With {ENTRIES:,} entries, in ms: median, slowest, and the server's mean CPU time"
            )
            for name, step in steps.items():
                step()
                times, busy = [], sum(server.cpu_times()[:2])
                for _ in range(REPEATS):
                    start = time.perf_counter()
                    step()
                    times.append(1000 * (time.perf_counter() - start))
                busy = 1000 * (sum(server.cpu_times()[:2]) - busy) / REPEATS
                print(f"{name:<32} {median(times):6.1f} {max(times):6.1f} {busy:6.1f}")
        for name, work in {
            "Undo the oldest change": lambda: study.undo(1),
            "Erase a participant": lambda: study.erase_participant("P07"),
        }.items():
            start, busy = time.perf_counter(), time.process_time()
            work()
            took, busy = time.perf_counter() - start, time.process_time() - busy
            print(f"{name:<32} {1000 * took:6.0f} {'':6} {1000 * busy:6.0f}  (once, in Python)")


if __name__ == "__main__":
    main()
