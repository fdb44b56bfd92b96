"""Starting, ending and closing rounds. All of it is stored, so a restart changes nothing."""

from sqlalchemy import func
from sqlmodel import Session, select

from crowdsift.app.errors import UserError, bad_values_as_user_errors
from crowdsift.app.instance import Instance
from crowdsift.app.models import (
    Answer,
    Campaign,
    CampaignState,
    Outcome,
    Phase,
    Round,
    RoundState,
    ScreeningMode,
    Task,
)
from crowdsift.app.services import campaigns, gold
from crowdsift.app.services.training import syllabus
from crowdsift.app.services.training.phases import Registrar
from crowdsift.app.services.training.standings import contest_of, in_phase


def start(instance: Instance, campaign_id: int) -> None:
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        if campaign.screening != ScreeningMode.ROUNDS or syllabus.rounds_of(session, campaign_id):
            raise UserError("There is no first round waiting to start.")
        pool = in_phase(session, campaign, Phase.CANDIDATE)
        if len(pool) <= campaign.keep:
            raise UserError(f"To keep the best {campaign.keep}, more than that must have joined.")
        with bad_values_as_user_errors():
            plan = syllabus.plan_for(campaign, len(pool))
        campaign.candidates = len(pool)
        gold.share_out(session, campaign)
        tasks = syllabus.learning_tasks(session, campaign_id)
        if len(tasks) < plan.gold_needed:
            raise UserError(
                f"These rounds need {plan.gold_needed} gold tasks and there are {len(tasks)}. "
                "Mark more gold, or lower the budget or batch size."
            )
        for membership in pool:
            membership.phase = Phase.TRAINING
        first = Round(
            campaign_id=campaign_id,
            number=1,
            entrants=[membership.worker_id for membership in pool],
            task_ids=tasks[: plan.rounds[0].tasks_each],
            budget=plan.budget,
            planned_rounds=len(plan.rounds),
            opened_at=instance.clock(),
            deadline=_deadline(instance, campaign),
        )
        session.add(first)


def end_by_hand(instance: Instance, campaign_id: int, number: int) -> None:
    """Stop an open round, or make the cut that an ended one awaits."""
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        round = _unfinished(session, campaign, number)
        registrar = Registrar(instance, session, campaign)
        looked_at = round.state == RoundState.ENDED
        if not looked_at:
            _end(registrar, round)
        if looked_at or not campaign.review_cuts:
            _cut(registrar, round)


def give_more_time(instance: Instance, campaign_id: int, number: int) -> None:
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        round = _unfinished(session, campaign, number)
        round.state, round.deadline = RoundState.OPEN, _deadline(instance, campaign)


def close_due(instance: Instance) -> None:
    """End each round that everyone has finished, or whose deadline has passed."""
    running = (
        select(Round, Campaign)
        .join(Campaign)
        .where(Round.state == RoundState.OPEN, Campaign.state == CampaignState.OPEN)
    )
    with instance.db.read() as session:
        if not any(_is_due(instance, session, *row) for row in session.exec(running).all()):
            return
    with instance.db.write() as session:
        for round, campaign in session.exec(running).all():
            if _is_due(instance, session, round, campaign):
                registrar = Registrar(instance, session, campaign)
                _end(registrar, round)
                # A round that nobody came to would cut everyone, so it waits for the owner.
                if not campaign.review_cuts and any(_answered(session, campaign, round)):
                    _cut(registrar, round)


def live_tasks(session: Session, round: Round) -> list[int]:
    return [task for task in round.task_ids if not session.get_one(Task, task).retired]


def _answered(session: Session, campaign: Campaign, round: Round) -> list[int]:
    """How many of the round's tasks each worker still in it has done."""
    marks, tasks = syllabus.marks_of(session, campaign.id), live_tasks(session, round)
    still_in = in_phase(session, campaign, Phase.TRAINING)
    return [len(marks[member.worker_id].keys() & tasks) for member in still_in]


def _is_due(instance: Instance, session: Session, round: Round, campaign: Campaign) -> bool:
    if round.deadline is not None and instance.clock() >= round.deadline:
        return True
    tasks = len(live_tasks(session, round))
    return all(done == tasks for done in _answered(session, campaign, round))


def _end(registrar: Registrar, round: Round) -> None:
    round.state = RoundState.ENDED
    session, campaign = registrar.session, registrar.campaign
    for membership in in_phase(session, campaign, Phase.TRAINING):
        registrar.move(membership, Phase.TRAINING)
        # Revealing a half-done batch also stops its answers from being changed.
        latest = select(func.max(Answer.id)).where(
            Answer.campaign_id == campaign.id, Answer.worker_id == membership.worker_id
        )
        membership.revealed_through = session.exec(latest).one() or 0


def _cut(registrar: Registrar, round: Round) -> None:
    session, campaign = registrar.session, registrar.campaign
    contest = contest_of(session, campaign)
    screening, results = contest.screening, contest.results or {}
    used = {task for earlier in contest.rounds for task in earlier.task_ids}
    fresh = [task for task in syllabus.learning_tasks(session, campaign.id) if task not in used]
    assessment, round.survivors = screening.decide_round(results, last=not fresh)
    ranking = assessment.ranking
    round.state = RoundState.CLOSED

    for membership in in_phase(session, campaign, Phase.TRAINING):
        worker = membership.worker_id
        if worker not in round.survivors:
            outcome = Outcome.CUT
        else:
            outcome = Outcome.ADMITTED if screening.done else Outcome.ADVANCED
        reason = _reason(round, ranking.index(worker) + 1, len(ranking), results[worker])
        registrar.decide(membership, outcome, reason, assessment.estimates[worker])
    if not screening.done:
        following = Round(
            campaign_id=campaign.id,
            number=round.number + 1,
            entrants=round.survivors,
            task_ids=fresh[: screening.tasks_each],
            budget=round.budget,
            planned_rounds=round.planned_rounds,
            opened_at=registrar.instance.clock(),
            deadline=_deadline(registrar.instance, campaign),
        )
        session.add(following)


def _reason(round: Round, place: int, entrants: int, results: list[bool]) -> str:
    if not results:
        return f"Gave no answer in round {round.number}."
    undone = len(round.task_ids) - len(results)
    return (
        f"Placed {place} of {entrants} in round {round.number}, where {len(round.survivors)} "
        f"went on; {sum(results)} of {len(results)} right"
        + (f", {undone} not done." if undone else ".")
    )


def _unfinished(session: Session, campaign: Campaign, number: int) -> Round:
    """By number, so that a second click cannot close the round that the first one opened."""
    for round in syllabus.rounds_of(session, campaign.id):
        if round.number == number and round.state != RoundState.CLOSED:
            return round
    raise UserError(f"Round {number} has closed already.")


def _deadline(instance: Instance, campaign: Campaign) -> float | None:
    return instance.clock() + 3600 * campaign.round_hours if campaign.round_hours else None
