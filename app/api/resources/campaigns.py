"""Making, finding, changing and deleting campaigns."""

from typing import Any, Literal

from flask import Response
from flask_openapi3.models.tag import Tag
from pydantic import BaseModel, ConfigDict, Field, create_model

from crowdsift.app.api import cursors, job_replies
from crowdsift.app.api.resources.imports import HowToRead
from crowdsift.app.api.routing import CAMPAIGN, instance, link, reply, routes, unparsed_body
from crowdsift.app.api.schemas import CampaignPath, Job, PageQuery, Sent
from crowdsift.app.api.sent_rows import with_rows_apart
from crowdsift.app.files.tables.sent_rows import SentRows
from crowdsift.app.services.campaigns import creation, deletion, named_settings
from crowdsift.app.services.campaigns.setting_names import SETTINGS
from crowdsift.app.services.common import campaigns

TAGS = [Tag(name="Campaigns")]
DESIGN = {"shared", "double_share", "sample", "seed"}

State = Literal["open", "paused", "closed"]


def _without_default(schema: dict[str, Any]) -> None:
    schema.pop("default", None)


def _if_given(meaning: str) -> Any:
    """A field that may be left out, which is not the same as null."""
    return Field(None, description=meaning, json_schema_extra=_without_default)


def _settings_model(name: str, base: type[BaseModel], required: bool) -> Any:
    fields: dict[str, Any] = {
        key: (
            kind | None if optional else kind,
            Field(description=meaning) if required else _if_given(meaning),
        )
        for key, (kind, meaning, optional) in SETTINGS.items()
    }
    return create_model(name, __base__=base, **fields)


Settings = _settings_model("Settings", BaseModel, required=True)
SomeSettings = _settings_model("SomeSettings", Sent, required=False)


class CampaignChanges(SomeSettings):  # type: ignore[misc, valid-type]
    model_config = ConfigDict(strict=True)

    name: str = _if_given("No two campaigns have the same.")
    instructions: str = _if_given("What annotators read, in Markdown.")
    state: State = _if_given("Whether people can work on it.")


class NewCampaign(CampaignChanges, HowToRead):
    name: str = Field(description="No two campaigns have the same.")
    tasks: list[dict[str, Any]] = _if_given("The rows of its tasks. More can be added later.")
    codebook: list[dict[str, Any]] | None = Field(
        None, description="The rows of a codebook, in place of `choices`."
    )
    team: list[str] | None = Field(
        None, description="Deal the tasks to these coders, `answers_per_task` to each task."
    )
    shared: int | None = Field(None, description="How many tasks go to the whole team.")
    double_share: float | None = Field(None, description="The share that gets a second coder.")
    sample: int | None = Field(None, description="The team codes this many tasks, at random.")
    seed: int | None = Field(None, description="For the team’s random draws.")


class Campaign(BaseModel):
    id: int
    name: str
    state: str = Field(description="`open`, `paused` or `closed`.")
    tasks: int
    answers: int
    workers: int
    join_url: str | None = Field(description="The link for annotators; null for a read-only token.")
    rehearsal: bool = Field(description="Whether its answers are simulated.")
    instructions: str
    settings: Settings  # type: ignore[valid-type]


class CampaignPage(BaseModel):
    columns: list[str]
    rows: list[Campaign]
    next: str | None


class CampaignQuery(PageQuery):
    name: str | None = Field(None, description="Only the campaign of this name, in any case.")


class NameToDelete(Sent):
    name: str = Field(description="The campaign’s name, as a guard against a slip.")


@routes.get("/campaigns", tags=TAGS, responses={200: CampaignPage})
def list_campaigns(query: CampaignQuery) -> Response:
    """List the campaigns, newest first."""
    [before] = cursors.read("campaigns", query.cursor)
    found = campaigns.find(instance(), query.name, before)
    rows = [_shown(summary) for summary in found[: query.limit]]
    after = cursors.write("campaigns", rows[-1].id) if found[query.limit :] else None
    return reply(CampaignPage(columns=list(Campaign.model_fields), rows=rows, next=after))


@routes.post(
    "/campaigns", tags=TAGS, responses={202: Job}, openapi_extensions=unparsed_body(NewCampaign)
)
def create_campaign() -> Response:
    """Make a campaign.

    If any part is refused, nothing is made. The finished job has its `campaign_id`.
    """
    body, tasks = with_rows_apart(NewCampaign, "tasks")
    wanted = creation.Wanted(
        name=body.name,
        tasks=tasks if "tasks" in body.model_fields_set else None,
        options=body.options(),
        codebook=None if body.codebook is None else SentRows.of(body.codebook),
        settings=body.model_dump(include={*SETTINGS, "instructions", "state"}, exclude_unset=True),
        team=body.team,
        design=body.model_dump(include=DESIGN, exclude_none=True),
    )
    return job_replies.started(creation.start(instance(), wanted))


@routes.get(CAMPAIGN, tags=TAGS, responses={200: Campaign})
def get_campaign(path: CampaignPath) -> Response:
    """Get a campaign, with its settings."""
    return reply(_shown(campaigns.summary(instance(), path.campaign_id)))


@routes.patch(CAMPAIGN, tags=TAGS, responses={200: Campaign})
def update_campaign(path: CampaignPath, body: CampaignChanges) -> Response:
    """Change a campaign’s name, instructions, state or settings.

    What is left out stays as it is. If any value is refused, nothing changes.
    """
    named_settings.change(instance(), path.campaign_id, body.model_dump(exclude_unset=True))
    return reply(_shown(campaigns.summary(instance(), path.campaign_id)))


@routes.delete(CAMPAIGN, tags=TAGS, responses={204: None})
def delete_campaign(path: CampaignPath, query: NameToDelete) -> Response:
    """Delete a campaign, with its tasks, answers and record of pay. This cannot be undone."""
    deletion.delete_campaign(instance(), path.campaign_id, query.name)
    return Response(status=204)


def _shown(summary: campaigns.Summary) -> Campaign:
    campaign = summary.campaign
    return Campaign(
        **campaign.model_dump(include={"id", "name", "state", "rehearsal", "instructions"}),
        tasks=campaign.size,
        answers=summary.answers,
        workers=summary.workers,
        join_url=link("join.join", join_token=campaign.join_token),
        settings=named_settings.settings_of(campaign),
    )
