"""A campaign's questions, as the rows of a codebook."""

from flask import Response
from flask_openapi3.models.tag import Tag
from pydantic import Field

from crowdsift.app.api.routing import CAMPAIGN, instance, reply, routes, unparsed_body
from crowdsift.app.api.schemas import CampaignPath, Page, Rows
from crowdsift.app.api.sent_rows import with_rows_apart
from crowdsift.app.files.codebooks.writer import codebook_table
from crowdsift.app.files.tables.sent_rows import called_a_batch
from crowdsift.app.services.codebooks import listing, replacing
from crowdsift.app.services.common import campaigns

TAGS = [Tag(name="Codebook")]


class NewCodebook(Rows):
    confirm: bool = Field(False, description="Agree to an edit that the page would ask about.")
    reopen: bool | None = Field(None, description="Whether finished tasks get the new questions.")
    note: str = Field("", description="What a team’s coders are told about the change.")


class ChangedCodebook(Page):
    changes: list[str] = Field(description="What was done, in sentences.")


@routes.get(CAMPAIGN + "/codebook", tags=TAGS, responses={200: Page})
def get_codebook(path: CampaignPath) -> Response:
    """Get the questions that are asked now.

    There is a row for each choice, all on one page. A plain list of choices is one question.
    """
    return reply(_codebook(path))


@routes.put(
    CAMPAIGN + "/codebook",
    tags=TAGS,
    responses={200: ChangedCodebook},
    openapi_extensions=unparsed_body(NewCodebook),
)
def set_codebook(path: CampaignPath) -> Response:
    """Replace the questions.

    What the rows leave out is retired, and keeps its answers. An edit that retires something or
    changes what answers mean is refused, with what it would do, unless `confirm` is true.
    """
    body, rows = with_rows_apart(NewCodebook)
    with called_a_batch():
        changes = replacing.replace_codebook(
            instance(), path.campaign_id, rows, body.confirm, body.reopen, body.note
        )
    return reply(ChangedCodebook(**dict(_codebook(path)), changes=changes))


def _codebook(path: CampaignPath) -> Page:
    campaign = campaigns.get(instance(), path.campaign_id)
    columns, rows = codebook_table(listing.questions_of(instance(), campaign, questionnaire=False))
    cells = ([None if cell == "" else cell for cell in row] for row in rows)
    return Page(
        columns=columns, rows=[dict(zip(columns, r, strict=True)) for r in cells], next=None
    )
