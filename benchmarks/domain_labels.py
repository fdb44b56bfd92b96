"""What detected domains add to label accuracy, with simulated specialists on opentdb10's texts."""

import numpy as np
from domain_sets import model, read_set
from tables import print_header, print_row

from crowdsift.algorithms.aggregation import aggregate
from crowdsift.algorithms.domains.detection import detect
from crowdsift.simulator.specialists import specialists

SEEDS = 10


def main() -> None:
    data = read_set("opentdb10")
    runs = [detect(data.texts, data.subjects, embed=embed) for embed in (None, model())]
    texts_of = [np.flatnonzero(data.truth == domain) for domain in range(len(data.subjects))]
    scores = []
    for seed in range(SEEDS):
        crowd = specialists(tasks=len(data.texts), domains=len(texts_of), seed=seed)
        true, rng = crowd.domains or {}, np.random.default_rng(seed)
        # Each simulated task takes the text of a question from its domain.
        text = {task: int(rng.choice(texts_of[next(iter(mix))])) for task, mix in true.items()}
        detected = [{task: run.sparse(at) for task, at in text.items()} for run in runs]
        results = (aggregate(crowd.answers, domains=known) for known in (None, *detected, true))
        scores.append([crowd.accuracy(result.labels) for result in results])
    none, _, found, best = means = np.mean(scores, axis=0)
    print_header("No domains", "Detected, no model", "Detected", "True domains", "Recovered")
    print_row(*means, f"{(found - none) / (best - none):.0%}")


if __name__ == "__main__":
    main()
