"""Time and memory of the simulator, at the usual size and at ten times that."""

import tracemalloc
from functools import partial

from benchmarks.timing import empty_home, seconds, show
from heatdash.simulation import simulate_waterpipe


def main() -> None:
    with empty_home():
        for people, rate_hz in ((66, 120), (660, 120), (66, 1000)):
            simulate = partial(simulate_waterpipe, people, rate_hz=rate_hz)
            tracemalloc.start()
            simulate()
            peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            work = f"Simulate {people} people at {rate_hz:,} Hz (peak {peak_mb:.0f} MB)"
            show(work, seconds(simulate, repeats=3, warm_up=False))


if __name__ == "__main__":
    main()
