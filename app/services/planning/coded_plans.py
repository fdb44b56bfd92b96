"""Plans for a codebook: which question is forecast, and what the others ask of the plan."""

from dataclasses import dataclass, replace

from sqlmodel import Session, col, select

from crowdsift.algorithms.questions.base import Question
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import InvalidValues, UserError
from crowdsift.app.files.problems import listed
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Known, Task
from crowdsift.app.services.tasks.learning_tasks import learning_tasks
from crowdsift.app.storage.codebooks import load_codebook
from crowdsift.app.storage.responses import read_known
from crowdsift.simulator.planning import questions
from crowdsift.simulator.planning.questions import PlannedQuestions
from crowdsift.simulator.planning.request import FIXED_ANSWERS, MOST_CHOICES, PlanRequest


@dataclass(frozen=True)
class Subject:
    """The codebook to plan, and the question whose accuracy is forecast, if any can be."""

    codebook: Codebook
    question: Question | None
    fixed_answers: int

    def applied_to(self, request: PlanRequest, seconds: float | None) -> PlanRequest:
        """The request for this codebook. Without `seconds`, the time for an answer is guessed."""
        planned = PlannedQuestions.of(self.codebook, self.question, self.fixed_answers)
        choices = questions.outcomes_of(self.question) if self.question else 2
        return replace(
            request,
            questions=replace(planned, seconds_guessed=seconds is None),
            choices=min(choices, MOST_CHOICES),
            seconds=questions.usual_seconds(self.codebook) if seconds is None else seconds,
        )


def subject_of(codebook: Codebook, name: str | None, fixed_answers: int | None) -> Subject:
    """What to plan. Without a `name`, the question is the first of `questions.plannable`."""
    if not codebook.active:
        raise UserError("There are no questions yet, so there is nothing to plan.")
    fixed = questions.USUAL_FIXED_ANSWERS if fixed_answers is None else fixed_answers
    if problem := FIXED_ANSWERS.problem(fixed):
        raise InvalidValues({"fixed_answers": problem})
    offered = questions.plannable(codebook)
    if not name:
        return Subject(codebook, next(iter(offered), None), fixed)
    if (question := codebook.named(name)) in offered:
        return Subject(codebook, question, fixed)
    why = "has no right choice" if question and not question.retired else "is not a question here"
    advice = f"Choose from {listed([q.name for q in offered])}." if offered else "None has."
    problem = f"“{name}” {why}, so its accuracy cannot be forecast. {advice}"
    raise InvalidValues({"question": problem})


def codebook_of(instance: Instance, campaign: Campaign) -> Codebook | None:
    with instance.db.read() as session:
        return load_codebook(session, campaign)


def tasks_without_work(session: Session, campaign: Campaign, codebook: Codebook) -> set[int]:
    """The tasks in use that are no work: learning tasks, and those with every question known."""
    in_use = select(Task.id).where(Task.within(campaign), ~col(Task.retired))
    known = read_known(session, codebook, col(Known.task_id).in_(in_use))
    asked = {question.id for question in questions.demanding(codebook)}
    return set(learning_tasks(session, campaign.id)) | {
        task
        for task, values in known.items()
        if all(q.id in values for q in codebook.shown(values) if q.id in asked)
    }


def fixed_answers_of(campaign: Campaign, codebook: Codebook) -> int:
    """How many answers opinions, numbers and texts need, to start a plan from."""
    if campaign.stop_confidence is None and not questions.plannable(codebook):
        return campaign.most_answers
    return campaign.fixed_answers


def was_made_for(request: PlanRequest, codebook: Codebook | None) -> bool:
    """Whether a plan's forecast holds for these questions. Rewording does not end it."""
    planned = request.questions.shape if request.questions else None
    return planned == (questions.shape_of(codebook) if codebook else None)
