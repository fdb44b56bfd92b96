"""What happened in a campaign with a codebook, read from its rows for the quality report."""

from collections import Counter
from itertools import compress

from sqlmodel import col, select

from crowdsift.app.instance import Instance
from crowdsift.app.live.history import load_history
from crowdsift.app.models import Campaign, Known, KnownSource, Task
from crowdsift.app.report.by_question import CodebookSource, Decided
from crowdsift.app.services.review import audit
from crowdsift.app.services.review.answer_sheet import answers_in_use, read_responses
from crowdsift.app.services.review.final_labels import with_labels
from crowdsift.app.services.review.reporting.appendix_facts import appendix_of
from crowdsift.app.services.review.reporting.report_facts import answers_since, collection_facts
from crowdsift.app.services.review.reporting.screening_account import screening_account
from crowdsift.app.services.review.shares import audit_began


def codebook_source(instance: Instance, campaign: Campaign) -> CodebookSource:
    """Gathers a campaign's responses, labels and history, once every answer has been fitted."""
    with with_labels(instance, campaign.id) as (session, campaign, current):
        sheet = current.sheet
        assert sheet is not None
        responses = read_responses(session, sheet.codebook, answers_in_use(campaign))
        known = select(Known.question_id, Known.source).join(Task)
        ruled = Counter(session.exec(known.where(Task.within(campaign), ~col(Task.retired))))
        audits = {
            one.question.id: (one.right, one.audited)
            for one in audit.by_question(instance, campaign, current)
        }
        history = load_history(session, campaign.id)
        by_models = compress(sheet.tasks, current.standing.modelled)
        unanswered = len(set(sheet.tasks).difference(responses.tasks, sheet.known, by_models))
        return CodebookSource(
            title=campaign.name,
            sheet=sheet,
            responses=responses,
            method=campaign.method,
            simulated=campaign.rehearsal,
            collection=collection_facts(session, campaign, current, unanswered),
            screening=screening_account(session, campaign.id),
            with_history=sum(bool(history.get(worker)) for worker in responses.workers),
            decided={
                id: Decided(
                    ruled[id, KnownSource.ADJUDICATION],
                    ruled[id, KnownSource.AUDIT],
                    audits.get(id, (0, 0)),
                )
                for id in sheet.codebook.by_id
            },
            answers_since_audit=answers_since(session, campaign, audit_began(session, campaign)),
            appendix=appendix_of(session, campaign, sheet.codebook, responses),
        )
