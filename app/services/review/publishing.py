"""A campaign's agreement figures and quality report."""

from dataclasses import dataclass

from sqlmodel import select

from crowdsift.algorithms.quality.agreement import Agreement, agreement, agreement_by_domain
from crowdsift.algorithms.results.agreement import Alpha, alphas
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Membership, Worker
from crowdsift.app.report import render_report
from crowdsift.app.report.by_question import render_codebook_report
from crowdsift.app.report.overlap import disputed_got_more, extra_answers
from crowdsift.app.services.common.campaigns import count_answers
from crowdsift.app.services.review.answer_sheet import (
    MOST_ANSWERS_FOR_A_PAGE,
    answers_in_use,
    read_responses,
    read_sheet,
    sample_of,
)
from crowdsift.app.services.review.coded_report_facts import codebook_source
from crowdsift.app.services.review.report_facts import report_source
from crowdsift.app.storage.codebooks import load_codebook

QUESTIONS_AS_COSTLY_AS_AN_ANSWER = 10  # Alpha alone is quick, beside kappa for each pair.


@dataclass(frozen=True)
class Agreements:
    overall: Agreement
    by_domain: dict[str, Agreement]
    names: dict[int, str]
    sampled: bool
    disputed_got_more: bool


@dataclass(frozen=True)
class AgreementsByQuestion:
    by_question: list[list[Alpha]]
    sampled: bool
    disputed_got_more: bool


def agreements(instance: Instance, campaign: Campaign) -> Agreements | AgreementsByQuestion:
    if campaign.has_codebook:
        return _by_question(instance, campaign)
    members = select(Worker.id, Worker.name).join(Membership)
    with instance.db.read() as session:
        answers = count_answers(session, campaign)
        sheet = read_sheet(session, campaign, sample_of(campaign, answers))
        names = dict(session.exec(members.where(Membership.campaign_id == campaign.id)).all())
    order, several = sheet.order(campaign), len(set(sheet.domain_of.values())) > 1
    by_domain = agreement_by_domain(sheet.answers, sheet.domain_of, order) if several else {}
    return Agreements(
        agreement(sheet.answers, order),
        by_domain,
        names,
        answers > MOST_ANSWERS_FOR_A_PAGE,
        extra_answers(sheet.answers, sheet.gold) is not None,
    )


def report_name(campaign: Campaign) -> str:
    return f"{'Simulated ' if campaign.rehearsal else ''}{campaign.name} quality report.html"


def report(instance: Instance, campaign: Campaign) -> str:
    """The quality report as a page, with a button that saves it."""
    name = report_name(campaign)
    if campaign.has_codebook:
        return render_codebook_report(codebook_source(instance, campaign), save_as=name)
    return render_report(report_source(instance, campaign), save_as=name)


def _by_question(instance: Instance, campaign: Campaign) -> AgreementsByQuestion:
    with instance.db.read() as session:
        codebook = load_codebook(session, campaign)
        assert codebook is not None
        weight = max(len(codebook.questions) // QUESTIONS_AS_COSTLY_AS_AN_ANSWER, 1)
        size = count_answers(session, campaign) * weight
        which = answers_in_use(campaign), sample_of(campaign, size)
        table = read_responses(session, codebook, *which)
    return AgreementsByQuestion(
        [found for question in codebook.active if (found := alphas(question, table))],
        size > MOST_ANSWERS_FOR_A_PAGE,
        disputed_got_more(codebook, table),
    )
