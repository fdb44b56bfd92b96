"""Runs detection as a background job, and stores the vectors."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

from sqlalchemy import bindparam, delete, insert, update
from sqlmodel import Session, col, select

from crowdsift.algorithms.core.names import name_key
from crowdsift.algorithms.domains.subjects import GlossaryEntry, Subject, parse_subjects
from crowdsift.app.errors import UserError, bad_values_as_user_errors
from crowdsift.app.files.problems import listed
from crowdsift.app.instance import Instance
from crowdsift.app.models import Detection, Domain, DomainSetup, Job, JobState, Task
from crowdsift.app.runtime.processes import in_other_process
from crowdsift.app.services.common import campaigns, jobs
from crowdsift.app.services.common.domains import domain_named
from crowdsift.app.services.common.jobs import JobResult, Progress
from crowdsift.app.services.common.names import checked_name, checked_text
from crowdsift.app.services.domains import asking
from crowdsift.app.services.domains.reading import Finding, read_texts
from crowdsift.app.services.importing.steps import chunked
from crowdsift.app.services.prompting.domains import DomainQuestion
from crowdsift.app.services.prompting.endpoint import Endpoint
from crowdsift.app.services.tasks import gold
from crowdsift.app.services.workers.phases import PhaseChanges

KIND = "detection"
TASKS_PER_STEP = 500

_IS_GIVEN = col(Task.domain_id).is_not(None) & col(Detection.task_id).is_(None)


def start(
    instance: Instance,
    campaign_id: int,
    typed: str,
    glossary: list[GlossaryEntry] | None,
    ask: str | None = None,
) -> Job:
    """Starts detection as a background job. A `glossary` of None keeps the stored one.

    With `ask`, the fingerprint of the campaign's language model, that model decides.
    """
    where = None if ask is None else asking.as_seen(instance, campaign_id, ask)
    typed = checked_text(typed, "the list of domains", "subjects")
    with bad_values_as_user_errors():
        subjects = parse_subjects(typed)
    keys = {
        name_key(checked_name(subject.name, "a domain’s name", field="subjects"))
        for subject in subjects
    }
    if glossary and not any(name_key(entry.domain) in keys for entry in glossary):
        named = listed(sorted({entry.domain for entry in glossary}))
        raise UserError(f"The glossary names none of your domains, only {named}.")
    latest = jobs.latest(instance, KIND, campaign_id)
    if latest and latest.state == JobState.RUNNING:
        raise UserError("Detection is running already.")
    with instance.db.write() as session:
        setup = session.get(DomainSetup, campaign_id) or DomainSetup(campaign_id=campaign_id)
        setup.subjects = typed
        if glossary is not None:
            setup.glossary = [asdict(entry) for entry in glossary]
        session.add(setup)
    entries = [GlossaryEntry(**entry) for entry in setup.glossary]
    work = partial(_detect, instance, campaign_id, subjects, entries, where)
    return jobs.start(instance, KIND, "Detecting domains", work, campaign_id)


def _detect(
    instance: Instance,
    campaign_id: int,
    subjects: list[Subject],
    glossary: list[GlossaryEntry],
    where: Endpoint | None,
    progress: Progress,
) -> JobResult:
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        domains = [domain_named(session, subject.name) for subject in subjects]
    places = {domain.id: place for place, domain in enumerate(domains)}
    query = select(Task.id, Task.text, Task.domain_id, _IS_GIVEN).outerjoin(Detection)
    with instance.db.read() as session:
        tasks = session.exec(query.where(Task.within(campaign)).order_by(col(Task.position))).all()
    # A task given a domain that is not on the list is no example of any that is.
    rows = [row for row in tasks if not row[3] or row[2] in places]
    given = {at: places[own] for at, (*_, own, is_given) in enumerate(rows) if is_given and own}
    if len(given) == len(rows):
        raise UserError("Every task has a domain from your file or set by hand, and those stay.")
    if not any(text.strip() for _, text, *_ in rows):
        raise UserError("These tasks have no text to detect domains from.")

    if where:
        with instance.db.read() as session:
            retired = set(session.exec(select(Task.id).where(Task.within(campaign), Task.retired)))
        texts = {task: text for task, text, _, own in rows if not own and task not in retired}
        question = DomainQuestion(where, subjects, glossary)
        found, note = asking.find(instance, campaign_id, question, texts, progress)
    else:
        findings, note = in_other_process(
            partial(read_texts, [text for _, text, *_ in rows], subjects, given, glossary), progress
        )
        found = [(row[0], finding) for row, finding in zip(rows, findings, strict=True)]
    chunks = chunked(found, TASKS_PER_STEP)

    def store_some(session: Session) -> bool:
        if chunk := next(chunks, None):
            _store(session, campaign_id, domains, dict(chunk))
        return chunk is not None

    with instance.db.write() as session:
        jobs.commit(session, campaigns.load(session, campaign_id).id)
    try:
        instance.db.write_in_chunks(store_some)
    finally:
        with instance.db.write() as session:
            campaign = campaigns.load(session, campaign_id)
            PhaseChanges(instance, session, campaign).follow_new_domains()
            gold.assign_roles(session, campaign)
    notes = (note, _passed_over(glossary, subjects))
    return JobResult(campaign_id, " ".join(filter(None, notes)))


def _passed_over(glossary: list[GlossaryEntry], subjects: list[Subject]) -> str:
    keys = {name_key(subject.name) for subject in subjects}
    others = sorted({entry.domain for entry in glossary if name_key(entry.domain) not in keys})
    if not others:
        return ""
    return f"The glossary’s terms for {listed(others)} were not used: that is not on your list."


def _store(
    session: Session, campaign_id: int, domains: Sequence[Domain], found: dict[int, Finding]
) -> None:
    # Asked again here, as the owner may have set some by hand in the meantime.
    free = select(Task.id).outerjoin(Detection).where(col(Task.id).in_(found), ~_IS_GIVEN)
    found = {task: found[task] for task in session.exec(free)}
    if not found:
        return
    session.exec(delete(Detection).where(col(Detection.task_id).in_(found)))
    detections, heaviest = [], []
    for task, finding in found.items():
        vector = [(domains[at].id, round(weight, 3)) for at, weight in finding.vector.items()]
        heaviest.append({"task": task, "domain": vector[0][0]})
        # A term that points to a domain which the task did not get explains nothing.
        terms = [(term, domains[at].name) for term, at in finding.terms if at in finding.vector]
        detections.append(
            {
                "task_id": task,
                "vector": vector,
                "confidence": vector[0][1],
                "has_evidence": finding.has_evidence,
                "terms": terms,
            }
        )
    connection = session.connection()
    connection.execute(insert(Detection).values(campaign_id=campaign_id), detections)
    one_task = update(Task).where(col(Task.id) == bindparam("task"))
    connection.execute(one_task.values(domain_id=bindparam("domain")), heaviest)
