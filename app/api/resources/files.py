"""Files going into a campaign, as on its page, and its images and audio coming out."""

from flask_openapi3.models.tag import Tag
from pydantic import Field
from werkzeug import Response

from crowdsift.app.api import job_replies
from crowdsift.app.api.list_replies import campaign_at
from crowdsift.app.api.routing import CAMPAIGN, instance, routes
from crowdsift.app.api.schemas import CampaignPath, Job, Sent
from crowdsift.app.files.choices import split_choices
from crowdsift.app.files.media_types import MEDIA_TYPES
from crowdsift.app.services.importing import from_rows
from crowdsift.app.services.importing.from_rows import TaskOptions
from crowdsift.app.services.tasks import cards
from crowdsift.app.views.common.pages import send_media, sent_files

_FILES = {"type": "array", "minItems": 1, "items": {"type": "string", "format": "binary"}}
_FORM = {"type": "object", "required": ["files"], "properties": {"files": _FILES}}
_BODY = {"required": True, "content": {"multipart/form-data": {"schema": _FORM}}}
_MEDIA = {"description": "The file.", "content": {kind: {} for kind in MEDIA_TYPES.values()}}


class HowToReadFiles(Sent):
    choices: str = Field("", description="Such as `yes,no`, for tasks that list none.")
    show: str = Field("", description="The columns that annotators see, such as `image,caption`.")
    sheet: str | None = Field(None, description="Which sheet of a workbook to read.")
    encoding: str | None = Field(None, description="Such as `gb18030`, if the text is not UTF-8.")


class WhichFile(Sent):
    task: str = Field(description="The task’s id, as the lists give it.")
    name: str | None = Field(None, description="The file’s name, if the task has several.")


@routes.post(
    CAMPAIGN + "/files",
    tags=[Tag(name="Tasks")],
    responses={202: Job},
    openapi_extensions={"requestBody": _BODY},
)
def add_files(path: CampaignPath, query: HowToReadFiles) -> Response:
    """Upload a table, images or audio, or a zip of these.

    Send each as a part named `files`. A table of people’s answers is read as answers.
    """
    show = [query.show] if query.show else []
    options = TaskOptions(split_choices(query.choices), show, query.sheet, query.encoding)
    return job_replies.started(
        from_rows.start_files(instance(), path.campaign_id, sent_files(), options)
    )


@routes.get(CAMPAIGN + "/media", tags=[Tag(name="Tasks")], responses={200: _MEDIA})
def get_media(path: CampaignPath, query: WhichFile) -> Response:
    """Get a task’s image or audio.

    The reply is the file that annotators are shown. Without `name`, it is the task’s first.
    """
    return send_media(cards.media_of(instance(), campaign_at(path), query.task, query.name))
