"""The copy that a rehearsal runs on."""

from collections.abc import Mapping, Sequence

from sqlalchemy import insert
from sqlmodel import Session, col, select

from crowdsift.algorithms.core.names import name_key
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, CampaignState, Choice, Gold, Known, KnownSource, Task
from crowdsift.app.models.base import new_token
from crowdsift.app.models.tasks import KNOWN_AHEAD
from crowdsift.app.services.campaigns import forecasts
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.common.domains import domain_named
from crowdsift.app.services.planning.rehearsal import copying_questions
from crowdsift.app.storage.codebooks import load_codebook, load_questionnaire
from crowdsift.app.storage.responses import read_known
from crowdsift.simulator.planning.questions import usual_seconds

# Enough to see how things go, and few enough to watch.
MOST_TASKS = 300
MOST_GOLD = 500
LONGEST_NAME = 200


def copy_campaign(instance: Instance, campaign_id: int) -> Campaign:
    """Copies a campaign for a rehearsal.

    Its settings, questions and gold, and an even sample of its other tasks; no people or models.
    """
    original = campaigns.get(instance, campaign_id)
    name = campaigns.unused_name(instance, f"Rehearsal of {original.name[:LONGEST_NAME]}")
    with instance.db.read() as session:
        in_use = select(Task.id).where(Task.within(original), ~col(Task.retired))
        known = select(Gold.task_id, Gold.choice_id).where(
            col(Gold.task_id).in_(in_use), col(Gold.role).in_(KNOWN_AHEAD)
        )
        gold = dict(session.exec(known.order_by(col(Gold.task_id)).limit(MOST_GOLD)).all())
        others = [t for t in session.exec(in_use.order_by(col(Task.position))) if t not in gold]
        sample = _evenly(others, MOST_TASKS)
        wanted = select(Task).where(col(Task.id).in_([*gold, *sample]))
        tasks = session.exec(wanted.order_by(col(Task.position))).all()
        offered = col(Choice.task_id).is_(None) | col(Choice.task_id).in_([*gold, *sample])
        choices = session.exec(select(Choice).where(Choice.plain(campaign_id), offered)).all()
        questionnaire = load_questionnaire(session, original)
        codebook, values = load_codebook(session, original), {}
        if codebook:
            codebook = copying_questions.in_use(codebook)
            is_gold = (col(Known.task_id).in_(gold), Known.source == KnownSource.GOLD)
            values = read_known(session, codebook, *is_gold)

    if not tasks:
        raise UserError("This campaign has no tasks to rehearse with.")
    if codebook and not codebook.questions:
        raise UserError("This campaign has no questions to rehearse with.")
    with instance.db.write() as session:
        copy = Campaign(**original.model_dump(exclude={"id"}))
        copy.name, copy.key, copy.join_token = name, name_key(name), new_token()
        copy.rehearsal, copy.state, copy.size = True, CampaignState.OPEN, len(tasks)
        copy.domain_id, copy.created_at = domain_named(session, name).id, instance.clock()
        copy.round_hours, copy.review_cuts, copy.has_team = None, False, False
        copy.has_predictions = copy.learns_from_text = False  # Its truths are made up.
        copy.demo = None
        copy.codebook_version = copy.questionnaire_version = 0
        copy.tasks_left_out = (original.tasks_left_out or 0) + len(others) - len(sample)
        if original.budget is not None and others:
            copy.budget = max(original.budget * len(sample) // len(others), 1)
        session.add(copy)
        session.flush()
        task_ids = _copy_rows(
            session,
            Task,
            tasks,
            [
                {"campaign_id": copy.id, "position": place, "finished_in": None}
                for place in range(len(tasks))
            ],
        )
        copying_questions.copy_questionnaire(session, copy, questionnaire)
        if codebook is None:
            _copy_choices(session, copy, choices, gold, task_ids)
        else:
            by_copy = {task_ids[task]: each for task, each in values.items()}
            copying_questions.copy_codebook(session, copy, codebook, by_copy)
            _carry_plan_over(original, copy, codebook)
    return copy


def _copy_choices(
    session: Session,
    copy: Campaign,
    choices: Sequence[Choice],
    gold: Mapping[int, int | None],
    task_ids: Mapping[int, int],
) -> None:
    """Copies the choices and gold of a campaign without a codebook."""
    changes = [
        {"campaign_id": copy.id, "task_id": choice.task_id and task_ids[choice.task_id]}
        for choice in choices
    ]
    choice_ids = _copy_rows(session, Choice, choices, changes)
    session.add_all(
        Gold(campaign_id=copy.id, task_id=task_ids[task], choice_id=choice and choice_ids[choice])
        for task, choice in gold.items()
    )


def _carry_plan_over(original: Campaign, copy: Campaign, codebook: Codebook) -> None:
    """Keeps the applied plan's forecast if it still holds, though the versions start anew."""
    holds = original.planned_for == forecasts.settings_of(original)
    copy.planned_for = forecasts.settings_of(copy) if holds else None
    copy.planned_seconds = original.planned_seconds or usual_seconds(codebook)


def _evenly(items: list[int], most: int) -> list[int]:
    count = min(most, len(items))
    return [items[at * len(items) // count] for at in range(count)]


def _copy_rows(
    session: Session,
    table: type[Task] | type[Choice],
    rows: Sequence[Task | Choice],
    changes: Sequence[dict[str, int | None]],
) -> dict[int, int]:
    """Copies rows, and returns each copy's id by its original's."""
    values = [row.model_dump(exclude={"id"}) | new for row, new in zip(rows, changes, strict=True)]
    inserting = insert(table).returning(col(table.id), sort_by_parameter_order=True)
    ids = session.connection().execute(inserting, values).scalars()
    return dict(zip((row.id for row in rows), ids, strict=True))
