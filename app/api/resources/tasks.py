"""Tasks, gold and predictions coming out."""

from flask import Response
from flask_openapi3.models.tag import Tag

from crowdsift.app.api.list_replies import LISTED, table_reply
from crowdsift.app.api.routing import CAMPAIGN, routes
from crowdsift.app.api.schemas import CampaignPath, PageQuery


@routes.get(CAMPAIGN + "/tasks", tags=[Tag(name="Tasks")], responses=LISTED)
def list_tasks(path: CampaignPath, query: PageQuery) -> Response:
    """List the tasks.

    The columns are `task`, `domain`, `choices` (if it has its own) and `retired`, then what the
    tasks show, and then your other columns.
    """
    return table_reply("tasks", path, query)


@routes.get(CAMPAIGN + "/gold", tags=[Tag(name="Tasks")], responses=LISTED)
def list_gold(path: CampaignPath, query: PageQuery) -> Response:
    """List the gold.

    The columns are `task`, then `gold` or one for each question with a right answer, then
    `explanation` and `role`, which is `learning`, `starter` or `check`. Retired tasks are left out.
    """
    return table_reply("gold", path, query)


@routes.get(CAMPAIGN + "/predictions", tags=[Tag(name="Predictions")], responses=LISTED)
def list_predictions(path: CampaignPath, query: PageQuery) -> Response:
    """List what models said.

    The columns are `task`, `model`, `question`, `label`, `confidence` and `rationale`.
    """
    return table_reply("predictions", path, query)
