from sqlmodel import SQLModel

from crowdsift.app.models.base import NEVER_REUSE_IDS, Numbered, belongs_to


class Prompt(Numbered, table=True):
    """What a language model is told, and where. It never holds a key.

    A model's last one is in use. Only the prices change once it has been sent.
    """

    __table_args__ = NEVER_REUSE_IDS

    predictor_id: int = belongs_to("predictor", index=True)
    url: str
    model: str
    text: str
    made_at: float
    sends_images: bool = True
    # For the owner's own wording, a digest of the questions that it was written for.
    edited_for: str | None = None
    input_price: float | None = None  # For a million tokens.
    output_price: float | None = None


class PromptRun(Numbered, table=True):
    """One request by the owner to have tasks labelled."""

    __table_args__ = NEVER_REUSE_IDS

    prompt_id: int = belongs_to("prompt", index=True)
    job_id: int | None = None  # None for a command.
    trial: bool = False
    limit: int | None = None
    concurrency: int
    timeout: float
    max_tokens: int


class Reply(Numbered, table=True):
    """How asking about one task went. What a valid reply said is in `Prediction`."""

    promptrun_id: int = belongs_to("promptrun", index=True)
    task_id: int = belongs_to("task", index=True)
    at: float
    problem: str = ""  # Empty if it was valid.
    blank: bool = False  # Valid, though it answered nothing: every question was optional.
    input_tokens: int | None = None
    output_tokens: int | None = None


class DomainReply(SQLModel, table=True):
    """The domain that a language model gave a task, so that it is paid for once."""

    task_id: int = belongs_to("task", primary_key=True)
    asked: str  # A digest of the model, the prompt and the text.
    domain: str
