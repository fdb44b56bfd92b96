"""A page of one of a campaign's tables, as the API shows it."""

from flask import Response
from flask_openapi3.types import ResponseDict
from werkzeug.exceptions import Gone

from crowdsift.app.api.errors import refusal
from crowdsift.app.api.routing import instance, reply, routes
from crowdsift.app.api.schemas import CampaignPath, Error, Page, PageQuery
from crowdsift.app.models import Campaign
from crowdsift.app.services.campaigns.exporting import lists
from crowdsift.app.services.common import campaigns

LISTED: ResponseDict = {200: Page, 410: Error}


@routes.errorhandler(lists.Lapsed)
def _lapsed(error: lists.Lapsed) -> Response:
    return refusal(Gone(str(error)))


def campaign_at(path: CampaignPath) -> Campaign:
    return campaigns.get(instance(), path.campaign_id)


def paging(query: PageQuery) -> lists.Paging:
    return lists.Paging(query.cursor or None, query.limit)


def page_reply(page: lists.Page) -> Response:
    return reply(Page(columns=page.columns, rows=page.rows, next=page.next))


def table_reply(kind: str, path: CampaignPath, query: PageQuery) -> Response:
    return page_reply(lists.table_page(instance(), campaign_at(path), kind, paging(query)))
