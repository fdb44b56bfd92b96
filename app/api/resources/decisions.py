"""Adjudications."""

from dataclasses import asdict

from flask import Response, g, request
from flask_openapi3.models.tag import Tag
from pydantic import BaseModel, Field

from crowdsift.app.api.list_replies import LISTED, table_reply
from crowdsift.app.api.routing import CAMPAIGN, instance, reply, routes, unparsed_body
from crowdsift.app.api.schemas import CampaignPath, PageQuery, Rows
from crowdsift.app.api.sent_rows import with_rows_apart
from crowdsift.app.files.problems import check_size
from crowdsift.app.files.tables.sent_rows import called_a_batch
from crowdsift.app.limits import MEGABYTE
from crowdsift.app.services.campaigns import decision_batches

TAGS = [Tag(name="Decisions")]
MOST_BYTES = 8 * MEGABYTE  # They are checked in the server's own process.


class Decided(BaseModel):
    decided: int = Field(description="The decisions that were stored.")
    unchanged: int = Field(description="The rows that say what was so already.")
    blank: int = Field(description="The rows without a decision.")


@routes.get(CAMPAIGN + "/decisions", tags=TAGS, responses=LISTED)
def list_decisions(path: CampaignPath, query: PageQuery) -> Response:
    """List the decisions.

    The columns are `task`, `question`, `decision`, `source` (`adjudicated` or `audited`),
    `decided_by`, `reason` and `time`.
    """
    return table_reply("decisions", path, query)


@routes.post(
    CAMPAIGN + "/decisions",
    tags=TAGS,
    responses={200: Decided},
    openapi_extensions=unparsed_body(Rows),
)
def add_decisions(path: CampaignPath) -> Response:
    """Decide labels.

    A row has `task`, `decision`, `question` if there are several, and perhaps `reason`. It is
    stored as an adjudication under the token’s name, in place of any earlier one. Gold and audits
    stay as they are, and a team’s tasks can be decided only where its coders differ. If any row is
    bad, none is stored.
    """
    check_size("The batch of decisions", request.content_length or 0, MOST_BYTES)
    with called_a_batch():
        table = with_rows_apart(Rows)[1].table("decisions.json")
        counts = decision_batches.decide(instance(), path.campaign_id, table, g.token.name)
    return reply(Decided(**asdict(counts)))
