"""What happened in a team's campaign, read from its rows for the report."""

from sqlmodel import Session, select

from crowdsift.algorithms.assignment.sampling import draw
from crowdsift.algorithms.questions.base import Question, Value
from crowdsift.app.instance import Instance
from crowdsift.app.models import Allocation, Campaign, Membership, Resolution, Task, Team
from crowdsift.app.report.model_source import ModelSource
from crowdsift.app.report.team import render_team_report
from crowdsift.app.report.team_source import Dealing, Recoding, TeamSource
from crowdsift.app.services.importing.steps import whole_view
from crowdsift.app.services.review.answer_sheet import read_round
from crowdsift.app.services.review.final_labels import with_labels
from crowdsift.app.services.review.reporting import publishing
from crowdsift.app.services.review.reporting.appendix_facts import appendix_of
from crowdsift.app.services.review.reporting.report_facts import origins_of
from crowdsift.app.services.review.reporting.screening_account import screening_account
from crowdsift.app.services.tasks import recodes
from crowdsift.app.services.tasks.team_labels import GOLD, Model, TeamLabels, read_team
from crowdsift.app.services.teams.report_outcomes import conflicts_of, disputed_in, screening_of
from crowdsift.app.storage.coding import FIRST_ROUND, as_codebook


def report(instance: Instance, campaign: Campaign, models: ModelSource) -> str:
    """The report as a page, with a button that saves it."""
    source = _source(instance, campaign.id)
    return render_team_report(source, models, save_as=publishing.report_name(campaign))


def _source(instance: Instance, campaign_id: int) -> TeamSource:
    """Gathers everything in one read, so that the counts agree while people are coding."""
    model = _model(instance, campaign_id)
    with whole_view(instance, campaign_id) as (session, campaign):
        codebook = as_codebook(session, campaign)
        team = read_team(session, campaign, codebook, model)
        first = read_round(session, campaign, codebook, FIRST_ROUND)
        disputed, origins = disputed_in(codebook, first), origins_of(session, campaign)
        return TeamSource(
            title=campaign.name,
            appendix=appendix_of(session, campaign, codebook, first),
            first=first,
            dealing=_dealing(session, campaign, team, origins.imported),
            collection=origins,
            training=screening_account(session, campaign.id),
            recodings=[
                Recoding(
                    number=one.round.number,
                    version=one.round.version,
                    imported=one.round.imported,
                    tasks=len(recodes.recoded_tasks(session, campaign.id, one.round.number)),
                    answers=one.done,
                    responses=read_round(session, campaign, codebook, one.round.number),
                )
                for one in recodes.rounds_of(session, campaign.id)
                if one.done
            ],
            conflicts=conflicts_of(session, team, disputed),
            method=campaign.method,
            simulated=campaign.rehearsal,
            screening=screening_of(session, campaign, team, disputed),
        )


def _model(instance: Instance, campaign_id: int) -> Model | None:
    """The fully fitted model's labels, if the team resolves conflicts by them."""
    with instance.db.read() as session:
        team = session.get(Team, campaign_id)
    if not team or team.resolution != Resolution.MODEL:
        return None
    with with_labels(instance, campaign_id) as (_, _, current):
        verdicts = current.team.verdicts if current.team else {}

    def label(task: int, question: Question) -> Value:
        verdict = verdicts.get(task, {}).get(question.id)
        return verdict.value if verdict else None

    return label


def _dealing(session: Session, campaign: Campaign, team: TeamLabels, imported: int) -> Dealing:
    hands = select(Allocation.task_id, Allocation.worker_id).filter_by(campaign_id=campaign.id)
    dealt_to = set(session.exec(hands))
    by_lot = set(session.exec(hands.where(Allocation.at_random)))
    answered = {(task, worker) for task, answers in team.answers.items() for worker in answers}
    dealt = {task for task, _ in dealt_to}
    tasks = select(Task.id, Task.position).where(Task.within(campaign))
    positions = {
        task: position
        for task, position in session.exec(tasks)
        if task in dealt or team.status.get(task, GOLD) != GOLD
    }
    seed = session.get_one(Team, campaign.id).seed
    drawn = {position for task, position in positions.items() if task in dealt}

    def drawn_from(size: int) -> bool:
        """Repeats the draw as if the campaign had only had so many tasks."""
        there = [position for position in positions.values() if position < size]
        return set(draw(there, len(drawn), seed, "sample")) == drawn

    staying = select(Membership.worker_id).filter_by(campaign_id=campaign.id, in_team=True)
    return Dealing(
        tasks=len(positions),
        dealt=len(drawn),
        is_one_draw=drawn_from(campaign.size),
        was_one_draw=drawn_from(max(drawn, default=0) + 1),
        seed=seed,
        all_dealt=not imported and answered <= by_lot,
        leavers=len({worker for _, worker in answered & dealt_to} - set(session.exec(staying))),
        outstanding=[due for due in team.outstanding.values() if due],
    )
