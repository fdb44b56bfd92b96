"""Setting up a campaign's team, and changing its people, design or sample."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import delete
from sqlmodel import Session, col, select

from crowdsift.algorithms.core.names import name_key
from crowdsift.app.errors import InvalidValues, NotFound, UserError
from crowdsift.app.instance import Instance
from crowdsift.app.limits import MAX_TEAM
from crowdsift.app.models import Campaign, Choice, Recode, Source, Team, TeamDesign
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.common.names import checked_name
from crowdsift.app.services.tasks import dealing
from crowdsift.app.services.teams.designs import DESIGN_RULES, Design, checked_names
from crowdsift.app.services.workers import identities, members
from crowdsift.app.services.workers.phases import PhaseChanges


@dataclass(frozen=True)
class Preview:
    """What each person would have in all, and how many coders the tasks would get."""

    loads: dict[str, int]  # By name.
    tasks: int
    corpus: int  # The tasks that these are drawn from.
    compared: int  # Those with two coders or more.


def load_team(session: Session, campaign_id: int) -> Team:
    team = session.get(Team, campaign_id)
    if team is None:
        raise NotFound("This campaign has no team.")
    return team


def team_of(instance: Instance, campaign_id: int) -> Team | None:
    with instance.db.read() as session:
        return session.get(Team, campaign_id)


def obstacle(instance: Instance, campaign: Campaign) -> str | None:
    """Why a campaign cannot be given a team, if it cannot."""
    with instance.db.read() as session:
        return _obstacle(session, campaign)


def set_up(instance: Instance, campaign_id: int, typed: Sequence[str], design: Design) -> None:
    """Gives a campaign its team and deals the tasks. Answers that they have given count as done."""
    names = checked_names(typed)
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        if problem := _obstacle(session, campaign):
            raise UserError(problem)
        session.add(_checked(session, campaign, design, len(names)))
        campaign.has_team = True
        for name in names:
            _enlist(instance, session, campaign, name)
        _deal(session, campaign)


def redesign(instance: Instance, campaign_id: int, design: Design) -> bool:
    """Changes the design for the tasks that nobody has begun. Returns whether it dealt them again.

    The seed stays, since the tasks that are begun were drawn with it.
    """
    with instance.db.write() as session:
        campaign, team = campaigns.load(session, campaign_id), load_team(session, campaign_id)
        coders = len(dealing.coders_of(session, campaign_id))
        wanted = _checked(session, campaign, replace(design, seed=team.seed), coders)
        changed = _shape(wanted) != _shape(team)
        team.sqlmodel_update(wanted.model_dump())
        campaigns.invalidate(campaign)
        if changed:
            _check_sample(team, _deal(session, campaign, afresh=True))
        return changed


def enlarge(instance: Instance, campaign_id: int, sample: int | None) -> int:
    """Draws more tasks until the sample has that size. Returns how many it added."""
    if problem := DESIGN_RULES["sample"].problem(sample or 0):
        raise InvalidValues({"sample": problem})
    with instance.db.write() as session:
        campaign, team = campaigns.load(session, campaign_id), load_team(session, campaign_id)
        if team.sample is None:
            raise UserError("The team codes every task already.")
        if (sample or 0) < team.sample:
            raise UserError(f"The sample has {team.sample:,} tasks already. Give a larger number.")
        team.sample = sample
        _check_size(session, campaign)
        return len({task for task, _ in _deal(session, campaign).given})


def add_coder(instance: Instance, campaign_id: int, typed: str) -> None:
    """Adds someone, who gets the shared tasks and a part of those that nobody has begun."""
    name = checked_name(typed, "a name")
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        load_team(session, campaign_id)
        coders = dealing.coders_of(session, campaign_id)
        if name_key(name) in {coder.key for coder in coders}:
            raise UserError(f"“{name}” is in the team already.")
        _add(instance, session, campaign, [name])


def add_coders(instance: Instance, campaign_id: int, typed: Sequence[str]) -> list[int]:
    """Adds those of them who are not in the team yet. Returns the worker id of each name."""
    names = [checked_name(name, "a name") for name in typed]
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        present = {coder.key for coder in dealing.coders_of(session, campaign_id)}
        if new := [name for name in names if name_key(name) not in present]:
            _add(instance, session, campaign, new)
        return [identities.in_house_worker(session, name).id for name in names]


def hand_on(instance: Instance, campaign_id: int, worker_id: int) -> int:
    """Takes someone out of the team and deals their remainder. Returns how many others took."""
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        _others(session, campaign_id, worker_id)
        membership = members.load_member(session, campaign_id, worker_id)
        membership.in_team = False
        # Only they could recode their own answers.
        theirs = {"campaign_id": campaign_id, "worker_id": worker_id}
        session.exec(delete(Recode).filter_by(**theirs, done_at=None))
        PhaseChanges(instance, session, campaign).move(membership, membership.phase)
        return len(_deal(session, campaign).given)


def fill_gaps(instance: Instance, campaign_id: int) -> int:
    """Deals the tasks that lost a coder, as by an erasure. Returns how many answers it asks for."""
    with instance.db.write() as session:
        load_team(session, campaign_id)
        return len(_deal(session, campaigns.load(session, campaign_id)).given)


def preview(
    instance: Instance, campaign: Campaign, typed: Sequence[str], design: Design
) -> Preview:
    """What setting up a team of those names would deal, or redesigning the one that there is."""
    with instance.db.read() as session:
        if campaign.has_team:
            named = {coder.id: coder.name for coder in dealing.coders_of(session, campaign.id)}
            design = replace(design, seed=load_team(session, campaign.id).seed)
        else:
            named = _ids_for(session, checked_names(typed))
        team = _checked(session, campaign, design, len(named))
        stored = session.get(Team, campaign.id)
        afresh = stored is None or _shape(stored) != _shape(team)
        plan = dealing.plan(session, campaign, team, list(named), afresh=afresh)
        _check_sample(team, plan)
        sizes = [len(hand.coders) for hand in plan.hands.values() if not hand.retired]
        loads = plan.loads
        return Preview(
            {name: loads[worker] for worker, name in named.items()},
            len(sizes),
            dealing.count_work(session, campaign),
            sum(size > 1 for size in sizes),
        )


def preview_hand_on(instance: Instance, campaign: Campaign, worker_id: int) -> dict[str, int]:
    """How many more tasks each of the others would get, by name."""
    with instance.db.read() as session:
        others = _others(session, campaign.id, worker_id)
        plan = dealing.plan(session, campaign, load_team(session, campaign.id), list(others))
    takers = [worker for _, worker in plan.given]
    return {name: takers.count(worker) for worker, name in others.items()}


def _obstacle(session: Session, campaign: Campaign) -> str | None:
    if campaign.has_team:
        return "This campaign has a team already."
    if campaign.rehearsal:
        return f"A {campaign.simulation} cannot be given a team."
    own = select(Choice.id).where(Choice.plain(campaign.id), col(Choice.task_id).is_not(None))
    return dealing.OWN_CHOICES if session.exec(own.limit(1)).first() else None


def _checked(session: Session, campaign: Campaign, design: Design, coders: int) -> Team:
    tasks = dealing.count_work(session, campaign)
    team = design.as_team(campaign.id, coders, tasks)
    dealing.check_size(team, coders, tasks)
    return team


def _check_size(session: Session, campaign: Campaign) -> None:
    team, coders = load_team(session, campaign.id), dealing.coders_of(session, campaign.id)
    dealing.check_size(team, len(coders), dealing.count_work(session, campaign))


def _check_sample(team: Team, plan: dealing.Plan) -> None:
    if team.sample and len(plan.hands) > team.sample:
        problem = f"{len(plan.hands):,} tasks are begun, so the sample cannot be smaller than that."
        raise InvalidValues({"sample": problem})


def _shape(team: Team) -> tuple[object, ...]:
    """What of a team's settings decides the deal."""
    own = {
        TeamDesign.SHARED: (team.shared, team.coders_per_task),
        TeamDesign.DOUBLE_SHARE: team.double_share,
    }
    return team.design, team.sample, own.get(team.design)


def _deal(session: Session, campaign: Campaign, *, afresh: bool = False) -> dealing.Plan:
    """Deals, and puts the design in the place of the campaign's stopping rule and budget."""
    team, coders = load_team(session, campaign.id), len(dealing.coders_of(session, campaign.id))
    each = {TeamDesign.SHARED: team.coders_per_task, TeamDesign.DOUBLE_SHARE: 1}
    campaign.most_answers = max(min(each.get(team.design, coders), coders), 1)
    campaign.stop_confidence = campaign.budget = None
    campaigns.invalidate(campaign)
    return dealing.deal(session, campaign, afresh=afresh)


def _add(instance: Instance, session: Session, campaign: Campaign, names: Sequence[str]) -> None:
    if len(dealing.coders_of(session, campaign.id)) + len(set(map(name_key, names))) > MAX_TEAM:
        raise UserError(f"A team can have at most {MAX_TEAM} people.")
    for name in names:
        _enlist(instance, session, campaign, name)
    _check_size(session, campaign)
    _deal(session, campaign, afresh=True)


def _enlist(instance: Instance, session: Session, campaign: Campaign, name: str) -> None:
    worker = identities.in_house_worker(session, name)
    worker.source = Source.IN_HOUSE
    members.enrol(instance, session, campaign, worker).in_team = True


def _others(session: Session, campaign_id: int, worker_id: int) -> dict[int, str]:
    """The names of those who stay when this coder leaves, by id."""
    others = {coder.id: coder.name for coder in dealing.coders_of(session, campaign_id)}
    if others.pop(worker_id, None) is None:
        raise UserError("They are not in the team, so they have nothing to hand on.")
    if not others:
        raise UserError("Nobody else is in the team. Add a coder first.")
    return others


def _ids_for(session: Session, names: Sequence[str]) -> dict[int, str]:
    """The names by worker id, which is negative for someone who is not known yet."""
    sources = (Source.IN_HOUSE, Source.IMPORT)
    known = [identities.find(session, name_key(name), sources) for name in names]
    return {
        w.id if w else -place: name
        for place, (w, name) in enumerate(zip(known, names, strict=True), 1)
    }
