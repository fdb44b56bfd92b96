"""Rows going into a campaign: tasks, gold, answers and predictions."""

from functools import partial

from flask import Response
from flask_openapi3.models.tag import Tag
from pydantic import Field

from crowdsift.app.api import job_replies
from crowdsift.app.api.routing import CAMPAIGN, instance, routes, unparsed_body
from crowdsift.app.api.schemas import CampaignPath, Job, Rows, Sent
from crowdsift.app.api.sent_rows import with_rows_apart
from crowdsift.app.files.tasks.predicted import ModelOptions
from crowdsift.app.services.importing import from_rows
from crowdsift.app.services.importing.from_rows import TaskOptions


class HowToRead(Sent):
    choices: list[str] = Field([], description="For tasks that list none of their own.")
    show: list[str] = Field(
        [],
        description="The columns that annotators see, if not those guessed. "
        "`COL:text`, `COL:markdown` or `COL:chat` says how.",
    )

    def options(self) -> TaskOptions:
        return TaskOptions(self.choices, self.show)


class NewTasks(HowToRead, Rows):
    pass


class NewAnswers(Rows):
    recodes: bool = Field(False, description="A team’s later round. First answers are kept.")


class NewPredictions(Rows):
    model: str | None = Field(None, description="Whose they are, if the rows do not say.")
    skip_invalid: bool = Field(False, description="Leave out rows that cannot be used.")


@routes.post(
    CAMPAIGN + "/tasks",
    tags=[Tag(name="Tasks")],
    responses={202: Job},
    openapi_extensions=unparsed_body(NewTasks),
)
def add_tasks(path: CampaignPath) -> Response:
    """Add or update tasks.

    A row with a known `id` updates that task. A row without one is known by its content.
    """
    body, rows = with_rows_apart(NewTasks)
    return started(path, "tasks", partial(from_rows.add_tasks, rows, body.options()))


@routes.post(
    CAMPAIGN + "/gold",
    tags=[Tag(name="Tasks")],
    responses={202: Job},
    openapi_extensions=unparsed_body(Rows),
)
def add_gold(path: CampaignPath) -> Response:
    """Give tasks their known answers.

    Rows have `task` and `gold`. With a codebook, add `question`, or give a column for each one.
    An `explanation` is what people in training read after answering.
    """
    _, rows = with_rows_apart(Rows)
    return started(path, "gold", partial(from_rows.add_gold, rows))


@routes.post(
    CAMPAIGN + "/answers",
    tags=[Tag(name="Answers")],
    responses={202: Job},
    openapi_extensions=unparsed_body(NewAnswers),
)
def add_answers(path: CampaignPath) -> Response:
    """Bring in answers that people gave elsewhere.

    Rows have `task`, `worker` and `label`, or a column for each question. A stored answer is kept.
    """
    body, rows = with_rows_apart(NewAnswers)
    return started(path, "answers", partial(from_rows.add_answers, rows, body.recodes))


@routes.post(
    CAMPAIGN + "/predictions",
    tags=[Tag(name="Predictions")],
    responses={202: Job},
    openapi_extensions=unparsed_body(NewPredictions),
)
def add_predictions(path: CampaignPath) -> Response:
    """Bring in a model’s predictions.

    Rows have `task`, `model` and `label`, and perhaps `question`, `confidence` and `rationale`.
    Each replaces the same model’s earlier one.
    """
    body, rows = with_rows_apart(NewPredictions)
    options = ModelOptions(body.model, None, body.skip_invalid)
    return started(path, "predictions", partial(from_rows.add_predictions, rows, options))


def started(path: CampaignPath, what: str, add: from_rows.Adding) -> Response:
    return job_replies.started(from_rows.start(instance(), path.campaign_id, what, add))
