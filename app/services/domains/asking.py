"""Detection by a campaign's language model. A reply is kept, so that none is paid for twice."""

from collections.abc import Mapping

from sqlmodel import select

from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import DomainReply, Task
from crowdsift.app.services.common.jobs import Progress
from crowdsift.app.services.domains.reading import Finding
from crowdsift.app.services.prompting import batches, status
from crowdsift.app.services.prompting.domains import DomainQuestion
from crowdsift.app.services.prompting.endpoint import Endpoint


def language_model(instance: Instance, campaign_id: int) -> Endpoint | None:
    """The model that the campaign set up last."""
    listed = status.listed(instance, campaign_id)
    return next((Endpoint(prompt.url, prompt.model) for _, prompt in listed), None)


def as_seen(instance: Instance, campaign_id: int, seen: str) -> Endpoint:
    """The campaign's model, provided that it is the one that the page named."""
    where = language_model(instance, campaign_id)
    if where is None or where.fingerprint != seen:
        raise UserError(
            "Nothing was sent, because the language model changed after you opened the page."
        )
    return where


def find(
    instance: Instance,
    campaign_id: int,
    question: DomainQuestion,
    texts: Mapping[int, str],
    progress: Progress,
) -> tuple[list[tuple[int, Finding]], str]:
    """Each task's finding, and a note on the tasks that got none."""
    asked = {task: question.fingerprint(text) for task, text in texts.items() if text.strip()}

    def keep(task: int, domain: str) -> None:
        domains[task] = domain
        with instance.db.write() as session:
            if session.get(Task, task):
                session.merge(DomainReply(task_id=task, asked=asked[task], domain=domain))

    with batches.turn(instance, f"domains-{campaign_id}", lambda: progress(0)):
        with instance.db.read() as session:
            kept = session.exec(select(DomainReply).join(Task).filter_by(campaign_id=campaign_id))
            domains = {r.task_id: r.domain for r in kept if asked.get(r.task_id) == r.asked}
        left = {task: texts[task] for task in asked if task not in domains}
        note = question.ask(left, keep, progress, instance.closed)
    if not domains:
        raise UserError(note or "The tasks without a domain have no text to detect one from.")
    places = {subject.name: place for place, subject in enumerate(question.subjects)}
    found = [(task, Finding({places[name]: 1.0}, True, [])) for task, name in domains.items()]
    return found, note and f"{note} Ask again to send only those."
