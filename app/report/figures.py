"""The numbers in a report. Workers' names go no further than this file."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from crowdsift.algorithms.agreement import (
    Agreement,
    agreement,
    agreement_by_domain,
    wilson_interval,
)
from crowdsift.algorithms.arrays import Name
from crowdsift.algorithms.references import agreement_with_others
from crowdsift.app.report.source import ReportSource

CONFIDENCE_BANDS = {
    "Below 0.6": 0,
    "0.6 to 0.7": 0.6,
    "0.7 to 0.8": 0.7,
    "0.8 to 0.9": 0.8,
    "0.9 and above": 0.9,
}


class Audit(NamedTuple):
    right: int
    total: int
    low: float
    high: float


@dataclass
class WorkerRow:
    pseudonym: str
    answers: int
    gold: int = 0
    gold_right: int = 0
    compared: int = 0
    agreeing: int = 0


@dataclass(frozen=True)
class Figures:
    tasks: int
    answers: int
    gold: int
    overlap: tuple[int, float, int]  # fewest, mean and most answers to a task
    labels: list[tuple[str, int]]
    confidence: list[tuple[str, int]]  # of the tasks that are not gold, by band
    estimated_accuracy: float | None
    audit: Audit | None
    overall: Agreement
    domains: list[tuple[str, Agreement]]
    workers: list[WorkerRow]


def figures_of(source: ReportSource) -> Figures:
    workload = Counter(worker for _, worker, _ in source.answers)
    # Numbered by workload and not by name, so that the alphabet gives nobody away.
    pseudonym = {
        worker: f"A{place}" for place, (worker, _) in enumerate(workload.most_common(), start=1)
    }
    answers = [(task, pseudonym[worker], label) for task, worker, label in source.answers]
    overlap = Counter(task for task, _, _ in answers)
    sizes = list(overlap.values()) or [0]
    inferred = [
        confidence
        for task, confidence in source.result.confidence.items()
        if task not in source.gold
    ]
    bands, _ = np.histogram(inferred, [*CONFIDENCE_BANDS.values(), np.inf])
    overall = agreement(answers, source.order)
    domains = (
        agreement_by_domain(answers, source.domain_of, source.order) if source.domain_of else {}
    )
    return Figures(
        tasks=len(overlap),
        answers=len(answers),
        gold=sum(task in source.gold for task in overlap),
        overlap=(min(sizes), fmean(sizes), max(sizes)),
        labels=_label_counts(source, overlap),
        confidence=list(zip(CONFIDENCE_BANDS, bands.tolist(), strict=True)),
        estimated_accuracy=fmean(inferred) if inferred else None,
        audit=_audit(*source.audit) if source.audit else None,
        overall=overall,
        domains=sorted(
            ((str(name), within) for name, within in domains.items()),
            key=lambda domain: (-domain[1].tasks, domain[0]),
        ),
        workers=_workers(source, answers),
    )


def _audit(right: int, total: int) -> Audit | None:
    return Audit(right, total, *wilson_interval(right, total)) if total else None


def _label_counts(source: ReportSource, answered: Counter[Name]) -> list[tuple[str, int]]:
    counts = Counter(label for task, label in source.result.labels.items() if task in answered)
    order = dict.fromkeys([*(source.order or ()), *(label for label, _ in counts.most_common())])
    return [(str(label), counts[label]) for label in order]


def _workers(source: ReportSource, answers: list[tuple[Name, str, Name]]) -> list[WorkerRow]:
    workload = Counter(worker for _, worker, _ in answers)
    rows = {worker: WorkerRow(worker, count) for worker, count in workload.most_common()}
    # A plain vote, which a reader can reproduce from the answers alone.
    for name, counts in agreement_with_others(answers).items():
        rows[str(name)].compared, rows[str(name)].agreeing = counts
    for task, worker, label in answers:
        row = rows[worker]
        if task in source.gold:
            row.gold += 1
            row.gold_right += label == source.gold[task]
    return list(rows.values())
