"""Which learning tasks there are, and how workers did on them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import groupby
from statistics import harmonic_mean

from sqlmodel import Session, col, select

from crowdsift.algorithms.questions.base import Question
from crowdsift.algorithms.questions.single import Single
from crowdsift.algorithms.screening.rounds import RoundSchedule, plan_rounds
from crowdsift.app.models import (
    Answer,
    AnswerPhase,
    Campaign,
    Gold,
    GoldRole,
    Known,
    KnownSource,
    Lease,
    Round,
    ScreeningMode,
    Task,
)
from crowdsift.app.services.common import two_studies
from crowdsift.app.services.common.marking import marks as marked_answers
from crowdsift.app.services.tasks.choices import choices_of
from crowdsift.app.storage.codebooks import load_codebook
from crowdsift.app.storage.responses import read_known

# {worker: {task: the share that they got right}}, each worker's in the order answered.
Marks = dict[int, dict[int, float]]
HARD_TO_GUESS = 10


def rounds_of(session: Session, campaign_id: int) -> list[Round]:
    query = select(Round).where(Round.campaign_id == campaign_id).order_by(col(Round.number))
    return list(session.exec(query))


def groups_of(session: Session, campaign_id: int) -> list[list[Round]]:
    """The rounds of each group that has been screened, or is being."""
    grouped = groupby(rounds_of(session, campaign_id), lambda round: round.group_number)
    return [list(rounds) for _, rounds in grouped]


def live_tasks(session: Session, round: Round) -> list[int]:
    """The round's tasks that count: not retired, and with gold for a question that is not."""
    live = [task for task in round.task_ids if not session.get_one(Task, task).retired]
    return always_marked(session, round.campaign_id, live)


def always_marked(session: Session, campaign_id: int, tasks: Collection[int]) -> list[int]:
    """Those of these gold tasks on which every answer gets a mark, as training needs."""
    taught = _taught_questions(session, campaign_id, tasks)
    return [task for task in tasks if taught is None or taught.get(task)]


def learning_tasks(session: Session, campaign_id: int) -> list[int]:
    query = select(Gold.task_id).where(
        Gold.campaign_id == campaign_id, Gold.role == GoldRole.LEARNING
    )
    return list(session.exec(query.order_by(col(Gold.rank))))


def taught_tasks(session: Session, campaign_id: int) -> set[int]:
    """The tasks that someone has been given to learn from, or is about to be."""
    taught = {task for round in rounds_of(session, campaign_id) for task in round.task_ids}
    for table in (Answer, Lease):
        given = select(table.task_id).join(Gold, col(Gold.task_id) == table.task_id)
        given = given.where(Gold.campaign_id == campaign_id, table.phase == AnswerPhase.LEARNING)
        taught.update(session.exec(given.distinct()))
    return taught


def plan_for(session: Session, campaign: Campaign, candidates: int) -> RoundSchedule:
    return plan_rounds(
        candidates,
        campaign.keep,
        budget=campaign.training_budget,
        batch_size=campaign.batch_size,
        # Paid participants come only once before the cut.
        rounds=1 if two_studies.is_on(session, campaign) else None,
    )


def later_plan(first: Round, candidates: int, keep: int) -> RoundSchedule:
    """Plans a later group, whose first round is as long as the campaign's `first`."""
    return plan_rounds(candidates, keep, batch_size=len(first.task_ids))


def learning_tasks_wanted(session: Session, campaign: Campaign) -> int:
    if campaign.screening != ScreeningMode.ROUNDS:
        return 0 if campaign.screening == ScreeningMode.NONE else campaign.learning_tasks
    try:
        if groups := groups_of(session, campaign.id):
            first = groups[-1][0]
            return plan_rounds(
                len(first.entrants), first.keep, budget=first.budget, rounds=first.planned_rounds
            ).gold_needed
        return plan_for(session, campaign, campaign.candidates).gold_needed
    except ValueError:
        return 0


def first_study_tasks(session: Session, campaign: Campaign) -> list[int]:
    """What each participant in the first of two studies does."""
    return learning_tasks(session, campaign.id)[: learning_tasks_wanted(session, campaign)]


def usual_choices(session: Session, campaign_id: int) -> int:
    """How many choices a learning task has, which sets the accuracy of guessing.

    With a codebook, as many as make a guess as often right as on its questions with gold. A
    multi-select or a number is taken as one in ten.
    """
    tasks = learning_tasks(session, campaign_id)
    taught = _taught_questions(session, campaign_id, tasks[:1])
    if taught is None:
        return len(choices_of(session, session.get_one(Task, tasks[0]))) if tasks else 2
    widths = [
        len(question.offered) if isinstance(question, Single) else HARD_TO_GUESS
        for questions in taught.values()
        for question in questions
    ]
    return max(round(harmonic_mean(widths or [2])), 2)


def marks_of(session: Session, campaign_id: int, worker_id: int | None = None) -> Marks:
    wanted = [Answer.phase == AnswerPhase.LEARNING]
    if worker_id is not None:
        wanted += [Answer.campaign_id == campaign_id, Answer.worker_id == worker_id]
    marks: Marks = defaultdict(dict)
    for mark in marked_answers(session, session.get_one(Campaign, campaign_id), *wanted):
        marks[mark.worker_id][mark.task_id] = mark.share
    return marks


def results_in(
    session: Session, round: Round, marks: Marks, workers: Collection[int]
) -> dict[int, list[float]]:
    tasks = set(live_tasks(session, round))
    return {
        worker: [right for task, right in marks.get(worker, {}).items() if task in tasks]
        for worker in workers
    }


def batch_scores(
    marked: dict[int, float], batch_size: int, rounds: Sequence[Round]
) -> list[tuple[float, int]]:
    """(right, answered) in each of one worker's batches. The end of a round ends a batch too."""
    round_of = {task: round.number for round in reversed(rounds) for task in round.task_ids}
    scores = []
    for _, tasks in groupby(marked, round_of.get):
        results = [marked[task] for task in tasks]
        batches = (results[at : at + batch_size] for at in range(0, len(results), batch_size))
        scores += [(sum(batch), len(batch)) for batch in batches]
    return scores


def _taught_questions(
    session: Session, campaign_id: int, tasks: Collection[int]
) -> dict[int, list[Question]] | None:
    """By task, the questions in use that have gold; None without a codebook.

    A follow-up that an opinion or a blank may rightly keep hidden is left out.
    """
    codebook = load_codebook(session, session.get_one(Campaign, campaign_id))
    if codebook is None:
        return None
    marked: dict[int, Question] = {}
    for question in codebook.active:
        parent = marked.get(question.show_if.question) if question.show_if else None
        if not question.show_if or (parent and parent.has_right_answer and parent.required):
            marked[question.id] = question
    gold = col(Known.task_id).in_(tasks), Known.source == KnownSource.GOLD
    return {
        task: [question for question in marked.values() if question.id in values]
        for task, values in read_known(session, codebook, *gold).items()
    }
