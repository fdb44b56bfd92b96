"""How asking a model has gone: replies, failures, tokens, cost, and agreement in its trials."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from sqlalchemy import func
from sqlmodel import Session, col, select

from crowdsift.algorithms.questions.base import Responses
from crowdsift.app.instance import Instance
from crowdsift.app.live.state import counted_answers
from crowdsift.app.models import (
    Answer,
    Campaign,
    Gold,
    Job,
    Known,
    Prediction,
    Predictor,
    Prompt,
    PromptRun,
    Reply,
    Task,
)
from crowdsift.app.services.prompting import pending, prompts
from crowdsift.app.services.prompting.endpoint import Pace
from crowdsift.app.services.prompting.messages import text_of
from crowdsift.app.services.prompting.prompts import Current
from crowdsift.app.services.prompting.schema import questions_on
from crowdsift.app.services.prompting.wording import shared_choices
from crowdsift.app.services.tasks.cards import card_for
from crowdsift.app.storage.coding import ONLY_QUESTION, as_codebook
from crowdsift.app.storage.predictions import read_predictions
from crowdsift.app.storage.responses import read_answers, read_known

MOST_TRIED_SHOWN = 100


@dataclass(frozen=True)
class Compared:
    """One response in a trial, beside the known value or else most people's answer."""

    task: Task
    question: str
    model: str
    people: str | None
    agrees: bool | None


@dataclass(frozen=True)
class Status:
    current: Current
    done: int
    left: int
    problems: list[tuple[str, int]]  # Of the tasks whose last reply failed, commonest first.
    tokens: tuple[int, int]  # Sent and written so far.
    tokens_each: tuple[float, float] | None  # None if the service counts none.
    trial: list[Compared]
    sample: str  # One task as it is sent.
    pace: Pace  # Of the last run.
    job: Job | None

    @property
    def failed(self) -> int:
        return sum(tasks for _, tasks in self.problems)

    @property
    def agreement(self) -> dict[str, tuple[int, int]]:
        """By question, the trial's responses that agree with people, and those compared."""
        marks = defaultdict(list)
        for row in self.trial:
            if row.agrees is not None:
                marks[row.question].append(row.agrees)
        return {question: (sum(each), len(each)) for question, each in marks.items()}

    @property
    def tokens_left(self) -> tuple[float, float] | None:
        each = self.tokens_each
        return each and (each[0] * self.left, each[1] * self.left)

    def cost(self, tokens: tuple[float, float] | None) -> float | None:
        """What tokens cost at the owner's prices. None unless both prices were given."""
        setup = self.current.setup
        if tokens is None or setup.input_price is None or setup.output_price is None:
            return None
        return (tokens[0] * setup.input_price + tokens[1] * setup.output_price) / 1e6


def listed(instance: Instance, campaign_id: int) -> list[tuple[Predictor, Prompt]]:
    with instance.db.read() as session:
        return prompts.models_of(session, campaign_id)


def of(instance: Instance, campaign: Campaign, predictor_id: int) -> Status:
    replies, lacking = pending.replies_by(predictor_id), pending.unanswered(campaign, predictor_id)
    in_use = select(Task.id).where(Task.within(campaign), ~col(Task.retired))
    last = select(func.max(Reply.id)).where(replies).group_by(col(Reply.task_id))
    problems = select(Reply.problem).join(Task).where(col(Reply.id).in_(last), lacking)
    sent, written = col(Reply.input_tokens), col(Reply.output_tokens)
    tokens = select(func.total(sent), func.total(written), func.count(sent)).where(replies)
    runs = select(PromptRun).join(Prompt).where(Prompt.predictor_id == predictor_id)
    with instance.db.read() as session:
        current = prompts.current(session, campaign, predictor_id)
        total = session.exec(select(func.count()).select_from(in_use.subquery())).one()
        left = session.exec(select(func.count()).select_from(Task).where(lacking)).one()
        all_sent, all_written, counted = session.exec(tokens).one()
        run = session.exec(runs.order_by(col(PromptRun.id).desc()).limit(1)).first()
        first = session.exec(in_use.limit(1)).first()
        return Status(
            current,
            total - left,
            left,
            Counter(filter(None, session.exec(problems))).most_common(),
            (int(all_sent), int(all_written)),
            (all_sent / counted, all_written / counted) if counted else None,
            _trial(session, campaign, predictor_id),
            text_of(card_for(session, first), shared_choices(session, campaign)) if first else "",
            Pace(run.concurrency, run.timeout, run.max_tokens) if run else Pace(),
            session.get(Job, run.job_id) if run and run.job_id else None,
        )


def _trial(session: Session, campaign: Campaign, predictor_id: int) -> list[Compared]:
    tried = select(Reply.task_id).where(pending.replies_by(predictor_id, True), Reply.problem == "")
    tasks = set(session.exec(tried.order_by(col(Reply.id).desc()).limit(MOST_TRIED_SHOWN)))
    tasks -= pending.not_for_trials(session, campaign, predictor_id)
    people = _from_people(session, campaign, tasks)
    codebook = as_codebook(session, campaign) if campaign.has_codebook else None
    ours = (col(Prediction.predictor_id) == predictor_id, col(Prediction.task_id).in_(tasks))
    rows = []
    for said in list(read_predictions(session, campaign.id, codebook, *ours)):
        question = questions_on(card_for(session, said.task_id)).by_id[said.question_id]
        theirs = people[said.task_id].get(question.id) if question.has_right_answer else None
        rows.append(
            Compared(
                session.get_one(Task, said.task_id),
                question.name,
                question.to_words(said.value),
                None if theirs is None else question.to_words(theirs),
                None if theirs is None else question.is_right(said.value, theirs),
            )
        )
    return sorted(rows, key=lambda row: (row.agrees is None, row.agrees))


def _from_people(session: Session, campaign: Campaign, tasks: set[int]) -> dict[int, Responses]:
    """The known values, else the answers of a majority. Labels would not do: models sway them."""
    given = (counted_answers(campaign.id), col(Answer.task_id).in_(tasks))
    if campaign.has_codebook:
        codebook = as_codebook(session, campaign)
        answers = [(a.task_id, a.responses) for a in read_answers(session, codebook, *given)]
        known = read_known(session, codebook, col(Known.task_id).in_(tasks))
    else:
        chosen = session.exec(select(Answer.task_id, Answer.choice_id).where(*given))
        answers = [(task, {ONLY_QUESTION: choice}) for task, choice in chosen]
        gold = session.exec(select(Gold).where(col(Gold.task_id).in_(tasks)))
        known = {row.task_id: {ONLY_QUESTION: row.choice_id} for row in gold}
    votes: dict[tuple[int, int], Counter[object]] = defaultdict(Counter)
    for task, responses in answers:
        for question, value in responses.items():
            votes[task, question][value] += 1
    found: dict[int, Responses] = defaultdict(dict, known)
    for (task, question), counts in votes.items():
        [(value, most)] = counts.most_common(1)
        if 2 * most > counts.total():
            found[task].setdefault(question, value)
    return found
