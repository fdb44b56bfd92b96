"""A campaign's agreement figures and quality report."""

from collections import Counter
from dataclasses import dataclass

from sqlmodel import Session, select

from crowdsift.algorithms.agreement import Agreement, agreement, agreement_by_domain
from crowdsift.algorithms.result import Result
from crowdsift.app.instance import Instance
from crowdsift.app.live.model import counted_answers
from crowdsift.app.models import Campaign, Membership, Phase, ScreeningMode, Worker
from crowdsift.app.report import ReportSource, render_report
from crowdsift.app.services import labels
from crowdsift.app.services.campaigns import count_answers
from crowdsift.app.services.review import audit
from crowdsift.app.services.review.answer_sheet import (
    MOST_ANSWERS_FOR_A_PAGE,
    read_sheet,
    sample_of,
)
from crowdsift.app.services.training import syllabus


@dataclass(frozen=True)
class Agreements:
    overall: Agreement
    by_domain: dict[str, Agreement]
    names: dict[int, str]
    sampled: bool


def agreements(instance: Instance, campaign: Campaign) -> Agreements:
    members = select(Worker.id, Worker.name).join(Membership)
    with instance.db.read() as session:
        answers = count_answers(session, campaign)
        sheet = read_sheet(session, campaign, sample_of(campaign, answers))
        names = dict(session.exec(members.where(Membership.campaign_id == campaign.id)).all())
    order, several = sheet.order(campaign), len(set(sheet.domain_of.values())) > 1
    by_domain = agreement_by_domain(sheet.answers, sheet.domain_of, order) if several else {}
    return Agreements(
        agreement(sheet.answers, order), by_domain, names, answers > MOST_ANSWERS_FOR_A_PAGE
    )


def report(instance: Instance, campaign: Campaign) -> str:
    labels.settle(instance, campaign)
    current = labels.current(instance, campaign)
    accuracy = audit.accuracy(instance, campaign, current)
    with instance.db.read() as session:
        sheet = read_sheet(session, campaign, counted_answers(campaign.id))
        members = session.exec(
            select(Membership).where(Membership.campaign_id == campaign.id)
        ).all()
        screening = _screening(session, campaign, Counter(member.phase for member in members))
    inferred = {task: current.of(task) for task, _, _ in sheet.answers}
    known = {task: label for task, label in inferred.items() if label.choice_id}
    result = Result(
        {task: sheet.label_of[label.choice_id or 0] for task, label in known.items()},
        {task: label.confidence or 0.0 for task, label in known.items()},
        {task: label.answers for task, label in known.items()},
        accuracy.calibrated_on,
    )
    source = ReportSource(
        title=campaign.name,
        answers=[answer for answer in sheet.answers if answer[0] in known],
        result=result,
        method=campaign.method,
        gold=sheet.gold,
        domain_of=sheet.domain_of if len(set(sheet.domain_of.values())) > 1 else {},
        order=sheet.order(campaign),
        shared_choices=sheet.all_shared,
        collection=_collection(campaign),
        screening=screening,
        audit=(accuracy.right, accuracy.audited) if accuracy.audited else None,
        adjudicated=accuracy.adjudicated,
        excluded=sum(member.excluded for member in members),
    )
    return render_report(source)


def _collection(campaign: Campaign) -> list[str]:
    if campaign.stop_confidence is None:
        return [f"The overlap was set to {campaign.most_answers} per task."]
    return [
        f"Each task was to get {campaign.fewest_answers} to {campaign.most_answers} answers, and "
        f"closed once its label reached a confidence of {campaign.stop_confidence:g}."
    ]


def _screening(session: Session, campaign: Campaign, phases: Counter[Phase]) -> list[str]:
    said = []
    if trained := len(syllabus.marks_of(session, campaign.id)):
        said.append(f"Annotators ({trained}) first trained on gold tasks, with feedback.")
    if rounds := syllabus.rounds_of(session, campaign.id):
        sizes = ", ".join(f"{len(r.entrants)} on {len(r.task_ids)} tasks" for r in rounds)
        said.append(f"Median elimination chose the best {campaign.keep}; its rounds were {sizes}.")
    if campaign.screening == ScreeningMode.ROLLING and campaign.target_accuracy:
        said.append(
            f"Each trained until their accuracy was judged above or below "
            f"{campaign.target_accuracy:.0%}, for at most {campaign.learning_tasks} tasks."
        )
    if phases[Phase.CUT]:
        said.append(f"Screening cut {phases[Phase.CUT]} of them.")
    if phases[Phase.SUSPENDED]:
        said.append(f"Hidden gold checks paused {phases[Phase.SUSPENDED]}.")
    return said
