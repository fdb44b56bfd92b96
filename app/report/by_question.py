"""The quality report of a study with a codebook. No figure in it pools questions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from crowdsift.algorithms.engine.sheet import LabelSheet
from crowdsift.algorithms.inference.guided import weight_under_prior
from crowdsift.algorithms.questions.base import Question
from crowdsift.algorithms.results.agreement import Reliability
from crowdsift.algorithms.results.responses import ResponseTable
from crowdsift.app.files.problems import counted
from crowdsift.app.report import citations, reliability, wording
from crowdsift.app.report.appendix import Appendix
from crowdsift.app.report.figures import Audit, audit_of
from crowdsift.app.report.model_source import NO_MODELS, ModelSource
from crowdsift.app.report.overlap import disputed_got_more
from crowdsift.app.report.page import render
from crowdsift.app.report.source import CollectionFacts

MOST_NAMED = 8  # Questions, in the paragraph for a paper.


class Decided(NamedTuple):
    """What the owner decided of one question's labels. The other known labels are gold."""

    adjudicated: int = 0
    audited: int = 0
    audit: tuple[int, int] = (0, 0)  # Of the crowd's labels that it judged: right, and all.


@dataclass(frozen=True)
class CodebookSource:
    """What the report tells of. The title and sentences are printed as given."""

    title: str
    sheet: LabelSheet
    responses: ResponseTable
    method: str
    simulated: bool = False
    collection: CollectionFacts | None = None  # None for a file, which does not tell.
    screening: Sequence[str] = ()
    with_history: int = 0
    decided: Mapping[int, Decided] = field(default_factory=dict)  # By question id.
    answers_since_audit: int = 0
    appendix: Appendix | None = None  # By default, the bare codebook.


@dataclass(frozen=True)
class QuestionRow:
    question: Question
    responses: int
    tasks: int
    alphas: list[Reliability]
    inferred: int
    estimated: float | None  # The mean confidence of the inferred labels.
    calibrated_on: int
    gold: int
    decided: Decided
    audit: Audit | None


def render_codebook_report(
    source: CodebookSource, models: ModelSource = NO_MODELS, *, save_as: str | None = None
) -> str:
    """One HTML file, as `render_report` makes for a study without a codebook."""
    table = source.responses
    rows = [_row(source, question) for question in table.in_use(source.sheet.codebook)]
    collection, labelling = list(_collection(source)), list(_labelling(source, rows))
    simulated = [wording.SIMULATED] if source.simulated else []
    paragraph = " ".join([*simulated, *collection, *source.screening, *labelling, *_findings(rows)])
    cited = f"Krippendorff, 2004 {'Wilson, 1927' * any(row.audit for row in rows)} {paragraph}"
    content = {
        "source": source,
        "rows": rows,
        "paragraph": paragraph,
        "collection": " ".join(collection),
        "labelling": " ".join(labelling),
        "disputed_got_more": disputed_got_more(source.sheet.codebook, table),
        "cited": cited,
        "appendix": source.appendix or Appendix(source.sheet.codebook),
    }
    return render("review/report_by_question.html", content, models, save_as)


def _row(source: CodebookSource, question: Question) -> QuestionRow:
    sheet, table = source.sheet, source.responses
    task, column = table.task[table.of(question).answer], sheet.column[question.id]
    confidence = sheet.confidence[sheet.inferred(question), column]
    decided = source.decided.get(question.id, Decided())
    known = int(sheet.is_known[:, column].sum())
    return QuestionRow(
        question,
        responses=len(task),
        tasks=len(np.unique(task)),
        alphas=reliability.reported(question, table),
        inferred=len(confidence),
        estimated=float(confidence.mean()) if len(confidence) else None,
        calibrated_on=sheet.calibrated_on.get(question.id, 0),
        gold=max(known - decided.adjudicated - decided.audited, 0),
        decided=decided,
        audit=audit_of(*decided.audit),
    )


def _collection(source: CodebookSource) -> Iterator[str]:
    table = source.responses
    sizes = len(table), len(table.tasks), len(table.workers)
    yield wording.provenance(*sizes, source.simulated, source.collection)
    if len(table):
        answers = np.bincount(table.task)
        spread = wording.answers_a_task(int(answers.min()), answers.mean(), int(answers.max()))
        yield f"Each of those tasks had {spread}."
    yield f"The codebook had {counted(len(table.in_use(source.sheet.codebook)), 'question')}."
    if source.collection:
        yield from wording.unfinished(source.collection)
        yield from wording.left_out(source.collection)


def _guided(sheet: LabelSheet, question: Question) -> float:
    """The weight that the model for learned priors has in a question's labels."""
    at = sheet.column[question.id]
    if sheet.modelled is None or not sheet.modelled[:, at].any():
        return 0.0
    return weight_under_prior(sheet.responses[~sheet.is_known[:, at], at])


def _labelling(source: CodebookSource, rows: list[QuestionRow]) -> Iterator[str]:
    """Says how each kind of question got its labels."""
    if inferred := [row for row in rows if row.inferred]:
        guided = [_guided(source.sheet, row.question) for row in inferred]
        usual = citations.METHOD_PHRASES[source.method]
        method = citations.under_prior(source.method, usual, guided)
        yield f"We inferred labels for {_named(inferred)} in crowdsift by {method}."
        if len(inferred) > 1:
            yield "Each question had a model of its own."
        if any(row.question.type == "multi" for row in inferred):
            yield "Each choice of a multi-select was inferred as a question of yes or no."
        yield from wording.history(source.with_history, source.method)
    answered = [row for row in rows if row.responses]
    if numbers := [row for row in answered if row.question.type == "number"]:
        yield f"For {_named(numbers)}, we took the mean of each task’s responses."
    if opinions := [row for row in answered if row.question.opinion and row.question.has_choices]:
        yield f"We treated {_named(opinions)} as a matter of opinion, and inferred no label."
    if gold := sum(row.gold for row in rows):
        yield f"{counted(gold, 'label was', 'labels were')} given as gold."
    if adjudicated := sum(row.decided.adjudicated for row in rows):
        yield f"We adjudicated {counted(adjudicated, 'label')} on review."
    if audited := sum(row.decided.audited for row in rows):
        yield f"{counted(audited, 'label is', 'labels are')} an auditor’s."


def _findings(rows: list[QuestionRow]) -> Iterator[str]:
    if alphas := reliability.alphas_in_words([row.alphas for row in rows]):
        yield f"{reliability.ALPHA} was {alphas}."
        yield from reliability.on_intervals([alpha for row in rows for alpha in row.alphas])
    audits = [
        f"{audit.right:,} of {audit.total:,} for “{row.question.name}” "
        f"(95% interval {audit.low:.1%} to {audit.high:.1%})"
        for row in rows
        if (audit := row.audit)
    ]
    if 0 < len(audits) <= MOST_NAMED:
        yield (
            "In a blind audit of randomly sampled tasks, the labels that matched the auditor’s "
            f"were {'; '.join(audits)}. The intervals are score intervals (Wilson, 1927)."
        )


def _named(rows: list[QuestionRow]) -> str:
    if len(rows) > MOST_NAMED:
        return counted(len(rows), "question")
    *others, last = (f"“{row.question.name}”" for row in rows)
    return f"{', '.join(others)} and {last}" if others else last
