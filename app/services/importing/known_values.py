"""Gold by question in an import: what it would change, and storing it."""

from collections import defaultdict
from typing import Any

from sqlalchemy.dialects.sqlite import insert
from sqlmodel import Session, col, select

from crowdsift.algorithms.questions.base import Responses
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.models import Campaign, Gold, Known, KnownSource
from crowdsift.app.storage.codebooks import load_codebook
from crowdsift.app.storage.responses import decoded, read_known


class StoredKnown:
    """A campaign's gold, and what was decided in review, which no file overrules."""

    def __init__(self, session: Session, campaign: Campaign | None) -> None:
        self._gold: dict[int, Responses] = {}
        self._decided: dict[int, Responses] = {}
        if campaign and (codebook := load_codebook(session, campaign)):
            is_gold = col(Known.source) == KnownSource.GOLD
            self._gold = read_known(session, codebook, is_gold)
            self._decided = read_known(session, codebook, ~is_gold)

    def news(self, task_id: int, known: Responses) -> Responses:
        """The part of a row's gold that would change its task's."""
        gold, decided = self._gold.get(task_id, {}), self._decided.get(task_id, {})
        return {q: value for q, value in known.items() if q not in decided and gold.get(q) != value}

    def contradicts(self, task_id: int, known: Responses) -> bool:
        """Whether a row's gold differs from something that was decided."""
        decided = self._decided.get(task_id, {})
        return any(decided.get(question, value) != value for question, value in known.items())


def renumbered(responses: Responses, unsaved: Codebook, saved: Codebook) -> Responses:
    """Responses to a codebook, with the ids that it got when it was stored."""
    return {
        new.id: new.from_cell(str(old.to_cell(value))) if old.has_choices else value
        for old, new in zip(unsaved.questions, saved.questions, strict=True)
        if (value := responses.get(old.id)) is not None
    }


def add_known(session: Session, campaign: Campaign, rows: list[Any]) -> None:
    """Stores gold by question.

    Rows are (task id, {question id: value}, whether it replaces gold that the task has).
    """
    codebook = load_codebook(session, campaign)
    assert codebook is not None
    by_rule: dict[bool, list[dict[str, Any]]] = defaultdict(list)
    for task, stored, replaces in rows:
        by_rule[replaces] += [
            {"task_id": task, "question_id": question, "campaign_id": campaign.id, "value": value}
            for question, value in decoded(codebook, stored).items()
            if codebook.by_id[question].has_right_answer
        ]
    is_gold, adding = col(Known.source) == KnownSource.GOLD, insert(Known)
    # What a reviewer decided while the import ran stands too.
    replacing = adding.on_conflict_do_update(set_={"value": adding.excluded.value}, where=is_gold)
    connection = session.connection()
    for replaces, values in by_rule.items():
        if values:
            connection.execute(replacing if replaces else adding.on_conflict_do_nothing(), values)
    these = col(Known.task_id).in_([task for task, *_ in rows])
    golden = session.exec(select(Known.task_id).where(these, is_gold).distinct())
    if roles := [{"task_id": task, "campaign_id": campaign.id} for task in golden]:
        connection.execute(insert(Gold).on_conflict_do_nothing(), roles)
