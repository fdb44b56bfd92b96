"""A campaign's agreement figures and quality report."""

from dataclasses import dataclass

from crowdsift.algorithms.quality.agreement import Agreement, agreement, agreement_by_domain
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign
from crowdsift.app.report import render_report
from crowdsift.app.report.by_question import render_codebook_report
from crowdsift.app.report.model_source import ModelSource
from crowdsift.app.report.overlap import extra_answers
from crowdsift.app.services.common.campaigns import count_answers
from crowdsift.app.services.review.answer_sheet import (
    MOST_ANSWERS_FOR_A_PAGE,
    member_names,
    read_sheet,
    sample_of,
)
from crowdsift.app.services.review.reporting.coded_report_facts import codebook_source
from crowdsift.app.services.review.reporting.report_facts import report_source


@dataclass(frozen=True)
class Agreements:
    overall: Agreement
    by_domain: dict[str, Agreement]
    names: dict[int, str]
    sampled: bool
    disputed_got_more: bool
    all_shared: bool  # Whether no task has choices of its own.


def agreements(instance: Instance, campaign: Campaign) -> Agreements:
    """The figures of a campaign without a codebook, overall and by domain."""
    with instance.db.read() as session:
        answers = count_answers(session, campaign)
        sheet = read_sheet(session, campaign, sample_of(campaign, answers))
        names = member_names(session, campaign)
    order, several = sheet.order(campaign), len(set(sheet.domain_of.values())) > 1
    by_domain = agreement_by_domain(sheet.answers, sheet.domain_of, order) if several else {}
    return Agreements(
        agreement(sheet.answers, order),
        by_domain,
        names,
        answers > MOST_ANSWERS_FOR_A_PAGE,
        extra_answers(sheet.answers, sheet.gold) is not None,
        sheet.all_shared,
    )


def report_name(campaign: Campaign) -> str:
    return f"{'Simulated ' if campaign.rehearsal else ''}{campaign.name} quality report.html"


def report(instance: Instance, campaign: Campaign, models: ModelSource) -> str:
    """The quality report as a page, with a button that saves it."""
    name = report_name(campaign)
    if campaign.has_codebook:
        return render_codebook_report(codebook_source(instance, campaign), models, save_as=name)
    return render_report(report_source(instance, campaign), models, save_as=name)
