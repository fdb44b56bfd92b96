"""The numbers in a report. Workers' names go no further than this file."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto
from statistics import fmean
from typing import NamedTuple

import numpy as np

from crowdsift.algorithms.core.arrays import Name
from crowdsift.algorithms.quality.agreement import (
    Agreement,
    agreement,
    agreement_by_domain,
    wilson_interval,
)
from crowdsift.algorithms.quality.references import agreement_with_others
from crowdsift.app.report.overlap import ExtraAnswers, extra_answers
from crowdsift.app.report.source import ReportSource

CONFIDENCE_BANDS = {
    "Below 0.6": 0,
    "0.6 to 0.7": 0.6,
    "0.7 to 0.8": 0.7,
    "0.8 to 0.9": 0.8,
    "0.9 and above": 0.9,
}


class Origin(Enum):
    """Where a task's label comes from."""

    INFERRED = auto()
    GOLD = auto()
    ADJUDICATED = auto()
    AUDITED = auto()


class Audit(NamedTuple):
    right: int
    total: int
    low: float
    high: float


@dataclass
class WorkerRow:
    pseudonym: str
    answers: int
    answered: Counter[Origin] = field(default_factory=Counter)
    matching: Counter[Origin] = field(default_factory=Counter)  # answers that equal the label
    compared: int = 0
    agreeing: int = 0


@dataclass(frozen=True)
class Figures:
    tasks: int
    answers: int
    origins: Counter[Origin]  # of the labels of tasks with answers
    unanswered_origins: Counter[Origin]
    unchosen: int  # inferred labels that none of the task's answers gave
    overlap: tuple[int, float, int] | None  # fewest, mean and most answers to a task, gold aside
    extra_answers: ExtraAnswers | None
    labels: list[tuple[str, int]]
    confidence: list[tuple[str, int]]  # of the inferred labels, by band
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
    sizes = [size for task, size in overlap.items() if task not in source.gold]
    known = (
        dict.fromkeys(source.gold, Origin.GOLD)
        | dict.fromkeys(source.adjudicated, Origin.ADJUDICATED)
        | dict.fromkeys(source.audited, Origin.AUDITED)
    )
    labels = source.result.labels
    chosen = {task for task, _, label in answers if label == labels.get(task)}
    inferred = [sure for task, sure in source.result.confidence.items() if task not in known]
    bands, _ = np.histogram(inferred, [*CONFIDENCE_BANDS.values(), np.inf])
    overall = agreement(answers, source.order)
    domains = (
        agreement_by_domain(answers, source.domain_of, source.order) if source.domain_of else {}
    )
    return Figures(
        tasks=len(overlap),
        answers=len(answers),
        origins=Counter(known.get(task, Origin.INFERRED) for task in overlap),
        unanswered_origins=Counter(known[task] for task in known if task not in overlap),
        unchosen=len(overlap.keys() - known.keys() - chosen),
        overlap=(min(sizes), fmean(sizes), max(sizes)) if sizes else None,
        extra_answers=extra_answers(answers, source.gold),
        labels=_label_counts(source, overlap),
        confidence=list(zip(CONFIDENCE_BANDS, bands.tolist(), strict=True)),
        estimated_accuracy=fmean(inferred) if inferred else None,
        audit=audit_of(*source.audit) if source.audit else None,
        overall=overall,
        domains=sorted(
            ((str(name), within) for name, within in domains.items()),
            key=lambda domain: (-domain[1].tasks, domain[0]),
        ),
        workers=_workers(source, answers, known),
    )


def audit_of(right: int, total: int) -> Audit | None:
    return Audit(right, total, *wilson_interval(right, total)) if total else None


def _label_counts(source: ReportSource, answered: Counter[Name]) -> list[tuple[str, int]]:
    counts = Counter(label for task, label in source.result.labels.items() if task in answered)
    order = dict.fromkeys([*(source.order or ()), *(label for label, _ in counts.most_common())])
    return [(str(label), counts[label]) for label in order]


def _workers(
    source: ReportSource, answers: list[tuple[Name, str, Name]], known: dict[Name, Origin]
) -> list[WorkerRow]:
    workload = Counter(worker for _, worker, _ in answers)
    rows = {worker: WorkerRow(worker, count) for worker, count in workload.most_common()}
    # A plain vote, which a reader can reproduce from the answers alone.
    for name, counts in agreement_with_others(answers).items():
        rows[str(name)].compared, rows[str(name)].agreeing = counts
    for task, worker, label in answers:
        if origin := known.get(task):
            rows[worker].answered[origin] += 1
            rows[worker].matching[origin] += label == source.result.labels.get(task)
    return list(rows.values())
