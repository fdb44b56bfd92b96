"""Any campaign's report, with what its models did and what the audit found of its shares."""

from dataclasses import replace
from datetime import UTC, datetime
from urllib.parse import urlsplit

from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, GoldRole, PredictorKind
from crowdsift.app.report.model_source import ModelSource, SentPrompt
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.importing.steps import wait_for_refit
from crowdsift.app.services.prompting.record import PromptUse, prompts_used
from crowdsift.app.services.proof.trust import predicted_questions, trust_in
from crowdsift.app.services.review.audit import audited_tasks, outdated_audits
from crowdsift.app.services.review.audit_sample import right_answers
from crowdsift.app.services.review.reporting import publishing
from crowdsift.app.services.review.shares import audited_shares
from crowdsift.app.services.tasks import labels
from crowdsift.app.services.teams import report as team_report
from crowdsift.app.storage.coding import as_codebook
from crowdsift.app.storage.predictions import predictors_of


def report(instance: Instance, campaign: Campaign) -> str:
    """The report as a page, with a button that saves it."""
    write = team_report.report if campaign.has_team else publishing.report
    return write(instance, campaign, _model_source(instance, campaign))


def _model_source(instance: Instance, campaign: Campaign) -> ModelSource:
    if not campaign.uses_models and not audited_tasks(instance, campaign):
        return ModelSource()
    wait_for_refit(instance, campaign)
    current = labels.current(instance, campaign)
    shares = [one for one in audited_shares(instance, campaign, current) if one.shares]
    outdated = outdated_audits(instance, campaigns.get(instance, campaign.id))
    source = ModelSource(shares, names_questions=campaign.has_codebook, after_audit=outdated > 0)
    if not campaign.uses_models:
        return source
    standing, vectors = current.standing, instance.live(campaign.id).text.kind
    with instance.db.read() as session:
        campaign = campaigns.load(session, campaign.id)
        codebook, models = as_codebook(session, campaign), predictors_of(session, campaign.id)
        prompts = prompts_used(session, campaign.id)
        return replace(
            source,
            trust=trust_in(session, campaign, predicted_questions(session, campaign)),
            from_files=[model.name for model in models if model.kind == PredictorKind.FILE],
            prompts=[_sent(prompt) for prompt in prompts],
            text_vectors=vectors if campaign.learns_from_text else "",
            modelled=int(standing.modelled.sum()),
            unanswered=int((standing.modelled & (standing.answers == 0)).sum()),
            closed=int(standing.closed_by_model.sum()),
            adjudicated=bool(right_answers(session, campaign, codebook, [GoldRole.ADJUDICATED])),
        )


def _sent(prompt: PromptUse) -> SentPrompt:
    first, last = (
        datetime.fromtimestamp(at, UTC).date() for at in (prompt.first_at, prompt.last_at)
    )
    return SentPrompt(
        name=prompt.name,
        model=prompt.model,
        host=urlsplit(prompt.url).hostname or "",
        text=prompt.text,
        dates=f"on {first}" if first == last else f"from {first} to {last}",
        valid=prompt.valid,
        failed=prompt.failed,
        examples=prompt.examples,
    )
