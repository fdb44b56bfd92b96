"""Annotators and their links."""

from flask import Response
from flask_openapi3.models.tag import Tag
from pydantic import Field

from crowdsift.app.api.list_replies import LISTED, campaign_at, page_reply, paging
from crowdsift.app.api.routing import CAMPAIGN, instance, public_root, routes, sees_links
from crowdsift.app.api.schemas import LARGEST_ID, CampaignPath, Page, PageQuery, Sent
from crowdsift.app.services.campaigns.exporting import annotator_lists

TAGS = [Tag(name="Annotators")]
MOST_NAMES = 100  # They are added in one write, for which annotators wait.


class AnnotatorPath(CampaignPath):
    worker_id: int = Field(ge=0, le=LARGEST_ID, description="The annotator’s `id`.")


class NewAnnotators(Sent):
    names: list[str] = Field(min_length=1, max_length=MOST_NAMES)


class AnnotatorChange(Sent):
    excluded: bool = Field(strict=True, description="Whether their answers count for nothing.")


@routes.get(CAMPAIGN + "/annotators", tags=TAGS, responses=LISTED)
def list_annotators(path: CampaignPath, query: PageQuery) -> Response:
    """List the annotators.

    The columns are those of the annotators’ download, and then `id`, `in_team` and `link`.
    Whoever opens a link answers under that name, so it is null for a read-only token. It is also
    null for paid participants, and for people known only from a file.
    """
    return page_reply(annotator_lists.page(instance(), campaign_at(path), _root(), paging(query)))


@routes.post(CAMPAIGN + "/annotators", tags=TAGS, responses={200: Page})
def add_annotators(path: CampaignPath, body: NewAnnotators) -> Response:
    """Add annotators by name.

    The reply has their rows, with their links. If the campaign has a team, they join it, and the
    tasks that nobody has begun are dealt again. Someone who is there already stays as they are.
    """
    return page_reply(annotator_lists.add(instance(), campaign_at(path), body.names, _root()))


@routes.patch(CAMPAIGN + "/annotators/<id:worker_id>", tags=TAGS, responses={200: Page})
def update_annotator(path: AnnotatorPath, body: AnnotatorChange) -> Response:
    """Exclude an annotator, or count them again.

    An excluded annotator gets no more tasks, and their answers are kept but do not count. The
    reply has their row.
    """
    campaign, excluded = campaign_at(path), body.excluded
    return page_reply(
        annotator_lists.set_excluded(instance(), campaign, path.worker_id, excluded, _root())
    )


def _root() -> str | None:
    return public_root() if sees_links() else None
