"""Chan and Hsiao's simulation study, from 500 repeats of each design that their lecture names.

Their true models are not published. Ten stand-ins, fitted to the toolbox's own face data of the
same image size, take their place.
"""

import time

from benchmarks.hmm import stand_ins
from heatdash.hmm.simulation import MEASURES, simulate_errors

PUBLISHED = {
    "KLD rate 0.05": [(52, 5), (26, 10), (11, 25), (6, 50)],
    "region error 0.10": [(66, 5), (35, 10), (15, 25), (8, 50)],
}


def main() -> None:
    for figure, designs in PUBLISHED.items():
        started = time.process_time()
        found = simulate_errors(stand_ins(), designs, repeats=500)
        print(f"\nPublished: {figure}   ({time.process_time() - started:.0f} s of processor time)")
        print("trials length", *(f"{measure:>16}" for measure in MEASURES))
        for row, (trials, length) in enumerate(designs):
            cells = (
                f"{found.mean(measure)[row]:8.3f} ± {found.standard_error(measure)[row]:.3f}"
                for measure in MEASURES
            )
            print(f"{trials:6} {length:6}", *cells, flush=True)


if __name__ == "__main__":
    main()
