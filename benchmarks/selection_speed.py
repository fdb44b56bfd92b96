"""The time of a whole selection on S-4: 160 workers, 5 rounds, 16,000 answers."""

import time
from statistics import median

from tables import print_header, print_row

from crowdsift.simulator.experiments.selection import METHODS
from crowdsift.simulator.pools import screen, synthetic_pool

SEEDS = 20


def seconds(method: str, seed: int) -> float:
    pool = synthetic_pool("S-4", seed)
    start = time.perf_counter()
    screen(pool, method, seed)
    return time.perf_counter() - start


if __name__ == "__main__":
    print_header("Method", "Median", "Slowest")
    for name in METHODS:
        times = [seconds(name, seed) for seed in range(SEEDS)]
        print_row(name, f"{median(times):.3f} s", f"{max(times):.3f} s")
