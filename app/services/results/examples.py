"""The tasks behind a figure of the Reliability page, with each person's response."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlmodel import col, select

from crowdsift.algorithms.questions.base import Question
from crowdsift.app.errors import NotFound
from crowdsift.app.instance import Instance
from crowdsift.app.models import Answer, Campaign, Task
from crowdsift.app.services.results.reliability import MOST_EXAMPLES, recoded_rounds
from crowdsift.app.services.review.answer_sheet import answers_in_use, member_names
from crowdsift.app.services.tasks.cards import Card, card_for
from crowdsift.app.storage.coding import as_codebook, read_coding


class Said(NamedTuple):
    name: str
    worker_id: int
    words: str


class Example(NamedTuple):
    name: str
    card: Card
    said: list[Said]


def examples_of(
    instance: Instance, campaign: Campaign, question_id: int, round: int, ids: Sequence[int]
) -> tuple[Question, list[Example]]:
    """The question, and those of the tasks that still have responses to it, as after that round."""
    ids = list(dict.fromkeys(ids))[:MOST_EXAMPLES]
    with instance.db.read() as session:
        recoded_rounds(session, campaign, round)
        codebook, names = as_codebook(session, campaign), member_names(session, campaign)
        if question_id not in codebook.by_id:
            raise NotFound("The campaign has no such question.")
        question, said = codebook.by_id[question_id], defaultdict(list)
        which = answers_in_use(campaign), col(Answer.task_id).in_(ids)
        for answer in read_coding(session, codebook, *which, after=round):
            if (value := answer.responses.get(question.id)) is not None:
                worker = answer.worker_id
                said[answer.task_id].append(Said(names[worker], worker, question.to_words(value)))
        tasks = dict(session.exec(select(Task.id, Task.name).where(col(Task.id).in_(said))).all())
        return question, [
            Example(tasks[id], card_for(session, id), sorted(said[id])) for id in ids if id in tasks
        ]
