"""Progress, labels, agreement and the report."""

from dataclasses import asdict

from flask import Response
from flask_openapi3.models.tag import Tag
from pydantic import BaseModel, Field

from crowdsift.app.api.list_replies import LISTED, campaign_at, page_reply, paging, table_reply
from crowdsift.app.api.routing import CAMPAIGN, instance, reply, routes
from crowdsift.app.api.schemas import LARGEST_ID, CampaignPath, PageQuery
from crowdsift.app.report import CONTENT_POLICY
from crowdsift.app.services.campaigns.exporting import lists
from crowdsift.app.services.campaigns.progress import progress_of
from crowdsift.app.services.proof.report import report
from crowdsift.app.storage.coding import FIRST_ROUND

TAGS = [Tag(name="Results")]
HTML = {"description": "The report.", "content": {"text/html": {"schema": {"type": "string"}}}}


class CoderProgress(BaseModel):
    worker: str
    done: int
    tasks: int = Field(description="How many were dealt to them.")


class Progress(BaseModel):
    state: str = Field(description="`open`, `paused` or `closed`.")
    tasks: int = Field(description="All but the retired ones.")
    to_label: int = Field(description="The tasks that are neither gold nor outside a sample.")
    by_status: dict[str, int] = Field(
        description="The tasks by `status`. One that was adjudicated or audited counts as settled."
    )
    answers: int
    answers_to_go: int = Field(description="The Overview’s estimate of how many more are needed.")
    budget_spent: bool
    annotators: int
    active_annotators: int = Field(description="Those seen in the last two minutes.")
    flagged: int = Field(description="The tasks that someone has flagged.")
    team: list[CoderProgress] | None = Field(description="Null if there is no team.")


class AgreementQuery(PageQuery):
    round: int = Field(
        FIRST_ROUND,
        ge=FIRST_ROUND,
        le=LARGEST_ID,
        description="Measure a team’s answers as they stood after this round of recodes.",
    )
    pairs: bool = Field(False, description="Give a row for each pair of annotators.")


@routes.get(CAMPAIGN + "/progress", tags=TAGS, responses={200: Progress})
def get_progress(path: CampaignPath) -> Response:
    """Show how far the campaign has come."""
    return reply(Progress(**asdict(progress_of(instance(), campaign_at(path)))))


@routes.get(CAMPAIGN + "/labels", tags=TAGS, responses=LISTED)
def list_labels(path: CampaignPath, query: PageQuery) -> Response:
    """List the labels.

    A row for each task, with the columns of the labels’ download. The first page waits until the
    labels rest on every answer so far, and the later pages are from that same moment.
    """
    return table_reply("labels", path, query)


@routes.get(CAMPAIGN + "/agreement", tags=TAGS, responses=LISTED)
def list_agreement(path: CampaignPath, query: AgreementQuery) -> Response:
    """Measure how far annotators agree.

    A row for each question and each of its choices, with the columns of `crowdsift agreement`.
    `choice` is null on a question’s own row. A team is measured on its first answers.
    """
    campaign = campaign_at(path)
    return page_reply(
        lists.agreement_page(instance(), campaign, query.round, query.pairs, paging(query))
    )


@routes.get(CAMPAIGN + "/report", tags=TAGS, responses={200: HTML})
def get_report(path: CampaignPath) -> Response:
    """Write the quality report.

    The reply is one HTML file that needs nothing else.
    """
    headers = {"Content-Security-Policy": CONTENT_POLICY}
    return Response(report(instance(), campaign_at(path)), headers=headers, mimetype="text/html")
