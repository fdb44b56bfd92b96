"""Stores many answers to a codebook at once, and reads back what the owner has decided."""

from coded import stored_codebook
from sqlmodel import select

from crowdsift.app.models import Answer, AnswerPhase, Campaign, Known, Task
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.workers import members
from crowdsift.app.storage.responses import write_responses

OPINIONS = """question,type,choice,opinion,min,max
offensive,single,yes,yes,,
,,no,,,
warmth,number,,yes,0,100
why,text,,,,
"""


def right_cells(number):
    """The right responses of `coded.EVERY_TYPE` to a task of `lab.table`, as a file has them."""
    cells = {"even": "no" if number % 2 else "yes", "half": str(number / 2), "liking": "2"}
    factors = "|".join(str(by) for by in (3, 4) if number % by == 0)
    return cells if number % 2 else cells | {"factors": factors or "0"}


def add_answers(made, workers, numbers, cells=lambda worker, number: right_cells(number)):
    """Each worker answers the tasks `t<number>`. Returns the workers' ids by name."""
    instance, codebook = made.lab.instance, stored_codebook(made)
    joined = members.invite(instance, made.id, list(workers))
    ids = {name: member.worker_id for name, member in zip(workers, joined, strict=True)}
    with instance.db.write() as session:
        tasks = dict(session.exec(select(Task.name, Task.id).filter_by(campaign_id=made.id)).all())
        for number in numbers:
            for name, worker_id in ids.items():
                answer = Answer(
                    campaign_id=made.id,
                    task_id=tasks[f"t{number}"],
                    worker_id=worker_id,
                    phase=AnswerPhase.WORK,
                    given_at=instance.clock(),
                    seconds=9.0,
                    version=codebook.version,
                )
                session.add(answer)
                session.flush()
                given = [(codebook.named(q), cell) for q, cell in cells(name, number).items()]
                responses = {question.id: question.from_cell(cell) for question, cell in given}
                write_responses(session, {answer.id: codebook.without_hidden(responses)})
        campaigns.invalidate(session.get_one(Campaign, made.id))
    return ids


def known_rows(made):
    """{(task, question): (source, value, what it replaced)}, with values in words."""
    codebook = stored_codebook(made)

    def words(row, stored):
        question = codebook.by_id[row.question_id]
        return None if stored is None else question.to_words(question.from_json(stored))

    with made.lab.instance.db.read() as session:
        rows = session.exec(select(Known, Task.name).join(Task).where(Known.campaign_id == made.id))
        return {
            (task, codebook.by_id[row.question_id].name): (
                row.source.value,
                words(row, row.value),
                words(row, row.replaced),
            )
            for row, task in rows
        }
