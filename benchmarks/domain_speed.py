"""Tasks a second of domain detection; with a number, the time and memory for that many tasks."""

import resource
import sys
import time

from domain_sets import PUBLIC_SETS, model, read_set
from tables import print_header, print_row

from crowdsift.algorithms.domains.detection import detect
from crowdsift.algorithms.domains.meaning import Embed
from crowdsift.algorithms.domains.presets import PAPER_DOMAINS
from crowdsift.algorithms.domains.subjects import Subject


def rate(texts: list[str], subjects: list[Subject], embed: Embed | None) -> int:
    start = time.process_time()
    detect(texts, subjects, embed=embed)
    return round(len(texts) / (time.process_time() - start))


def speed() -> None:
    embed = model()
    detect(["This loads the knowledge base."], PAPER_DOMAINS)
    print_header("Set", "Tasks/s with the model", "Tasks/s without")
    for name in PUBLIC_SETS:
        data = read_set(name)
        print_row(name, *(rate(data.texts, data.subjects, one) for one in (embed, None)))


def scale(tasks: int) -> None:
    questions = read_set("opentdb10").texts
    # Numbered, because equal texts are read only once.
    texts = [f"{at // len(questions)}. {questions[at % len(questions)]}" for at in range(tasks)]
    per_second = rate(texts, PAPER_DOMAINS, model())
    print_header("Tasks", "Domains", "Tasks/s with the model", "Peak MB")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print_row(tasks, len(PAPER_DOMAINS), per_second, peak)


if __name__ == "__main__":
    scale(int(sys.argv[1])) if sys.argv[1:] else speed()
