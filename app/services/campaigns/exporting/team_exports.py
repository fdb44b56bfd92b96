"""The columns that a team adds to the labels: where each came from, and who decided it and why."""

from collections.abc import Sequence

from crowdsift.algorithms.questions.base import Question
from crowdsift.algorithms.results.label_table import free_names
from crowdsift.app.files.tables.writers import Cell
from crowdsift.app.services.campaigns.exporting.export_table import Export, yes_or_no
from crowdsift.app.services.tasks.team_labels import TeamLabels
from crowdsift.app.services.tasks.verdicts import DECIDED, Basis, Verdict

_DECISION = ("decided_by", "reason", "changed_since")


def source_of(verdict: Verdict) -> str | None:
    """Where a label came from. A follow-up that waits for a conflict shares its word."""
    basis = Basis.CONFLICT if verdict.basis == Basis.WAITING else verdict.basis
    return None if basis in (Basis.HIDDEN, Basis.NONE) else basis.value


def with_decisions(table: Export, task_ids: Sequence[int], team: TeamLabels) -> Export:
    """Adds the columns at the end. With a codebook, only a question with a decision has them."""
    questions: Sequence[Question] = team.codebook.questions
    is_plain = not team.codebook.version
    if is_plain:
        names = ["source", *_DECISION] * len(questions)
    else:
        judged = team.verdicts.values()
        decided = {id for one in judged for id, verdict in one.items() if verdict.basis in DECIDED}
        questions = [question for question in questions if question.id in decided]
        names = [f"{question.name}_{name}" for question in questions for name in _DECISION]

    def cells(verdict: Verdict) -> list[Cell]:
        ruling = verdict.ruling if verdict.basis in DECIDED else None
        said = [ruling.by, ruling.reason or None, yes_or_no(ruling.outdated)] if ruling else []
        return [*([source_of(verdict)] * is_plain), *(said or [None] * len(_DECISION))]

    rows = (
        [*row, *(cell for question in questions for cell in cells(team.of(task, question)))]
        for task, row in zip(task_ids, table.rows, strict=True)
    )
    return Export([*table.columns, *free_names(names, table.columns)], rows)
