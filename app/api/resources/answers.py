"""Answers coming out."""

from flask import Response
from flask_openapi3.models.tag import Tag
from pydantic import Field

from crowdsift.app.api.list_replies import campaign_at, paging
from crowdsift.app.api.routing import CAMPAIGN, instance, reply, routes
from crowdsift.app.api.schemas import CampaignPath, Error, Page, PageQuery
from crowdsift.app.services.campaigns.exporting import lists


class AnswerQuery(PageQuery):
    since: str | None = Field(
        None, max_length=100, description="`since` of an earlier pull, to get only what is new."
    )
    pseudonyms: bool = Field(False, description="Replace names, and leave out times.")


class AnswerPage(Page):
    since: str = Field(description="Where the next pull starts. Every page of a pull has the same.")


@routes.get(
    CAMPAIGN + "/answers", tags=[Tag(name="Answers")], responses={200: AnswerPage, 410: Error}
)
def list_answers(path: CampaignPath, query: AnswerQuery) -> Response:
    """List the answers.

    The columns are those of the answers’ download. With `since`, the list has the answers that
    were given, imported, revised, recoded, excluded or counted again after that pull. Each row
    takes the place of any that you hold for the same `task` and `worker`.
    """
    since, campaign = query.since or None, campaign_at(path)
    page = lists.answer_page(instance(), campaign, since, query.pseudonyms, paging(query))
    return reply(AnswerPage(**vars(page)))
