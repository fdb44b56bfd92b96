"""The shapes that several routes share."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from crowdsift.app.errors import UserError
from crowdsift.app.files.tables.json_records import check_storable
from crowdsift.app.limits import MAX_PAGE_ROWS

LARGEST_ID = 10**18 - 1


class Sent(BaseModel):
    """Something that a request holds. A name that is not known is refused, as it may be a slip."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _storable(cls, value: Any) -> Any:
        """Refuses text that cannot be stored. Rows are left to their reader, which numbers them."""
        items = value if isinstance(value, list) else [value]
        texts = [*value, *value.values()] if isinstance(value, dict) else items
        try:
            check_storable("".join(text for text in texts if isinstance(text, str)))
        except UserError as error:
            raise ValueError(str(error)) from None
        return value


class CampaignPath(BaseModel):
    campaign_id: int = Field(ge=0, le=LARGEST_ID, description="The campaign’s `id`.")


class Rows(Sent):
    rows: list[dict[str, Any]] = Field(
        description="One object for each row, with the columns that a file would have."
    )


class PageQuery(Sent):
    cursor: str | None = Field(None, max_length=1000, description="`next` of the page before.")
    limit: int = Field(1000, ge=1, le=MAX_PAGE_ROWS, description="The most rows to return.")


class Page(BaseModel):
    columns: list[str] = Field(description="The names of the columns, in order.")
    rows: list[dict[str, Any]] = Field(description="One object for each row. A blank is null.")
    next: str | None = Field(description="The `cursor` of the next page, or null at the end.")


class Problem(BaseModel):
    message: str = Field(description="What went wrong, as a page would say it.")
    problems: list[str] = Field(default=[], description="A sentence for each bad row.")
    fields: dict[str, str] = Field(
        default={}, description="A sentence for each bad field, by its name."
    )


class Error(BaseModel):
    error: Problem


class Job(BaseModel):
    id: int
    title: str
    state: Literal["running", "done", "failed", "cancelled"]
    progress: float = Field(description="From 0 to 1.")
    campaign_id: int | None = Field(description="The campaign that it made or changed, once known.")
    message: str = Field(description="What was done, or why it was not.")
    result: dict[str, Any] | None = Field(description="What an import counted, once it is done.")
    error: Problem | None = Field(description="Why it failed.")
