"""Models: their predictions and prompts, and what the engine learns from them. API tokens."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    _add_predictions()
    _add_prompting()
    _add_priors()
    _add_amendments()
    _add_tokens()
    _add_ways()
    _add_languages()
    op.add_column("campaign", sa.Column("demo", sa.String()))


def _add_predictions() -> None:
    op.create_table(
        "predictor",
        *_required(sa.Integer, "id", "campaign_id"),
        *_required(sa.String, "name", "key"),
        sa.Column("kind", sa.Enum("FILE", "CHAT", name="predictorkind"), nullable=False),
        *_required(sa.Float, "added_at"),
        *_belongs("predictor", "campaign"),
        sa.PrimaryKeyConstraint("id", name="pk_predictor"),
        sa.UniqueConstraint("campaign_id", "key", name="uq_predictor_campaign_id_key"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "prediction",
        *_required(sa.Integer, "predictor_id", "task_id", "question_id"),
        *_required(sa.JSON, "value"),
        sa.Column("confidence", sa.Float()),
        *_required(sa.String, "rationale"),
        *_belongs("prediction", "predictor", "task"),
        sa.PrimaryKeyConstraint("predictor_id", "task_id", "question_id", name="pk_prediction"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "example",
        *_required(sa.Integer, "predictor_id", "task_id"),
        *_belongs("example", "predictor", "task"),
        sa.PrimaryKeyConstraint("predictor_id", "task_id", name="pk_example"),
    )
    for table in ("prediction", "example"):
        op.create_index(f"ix_{table}_task_id", table, ["task_id"])
    op.add_column("campaign", _zero("has_predictions", sa.Boolean))


def _add_prompting() -> None:
    op.create_table(
        "prompt",
        *_required(sa.Integer, "id", "predictor_id"),
        *_required(sa.String, "url", "model", "text"),
        *_required(sa.Float, "made_at"),
        *_required(sa.Boolean, "sends_images"),
        sa.Column("edited_for", sa.String()),
        sa.Column("input_price", sa.Float()),
        sa.Column("output_price", sa.Float()),
        *_belongs("prompt", "predictor"),
        sa.PrimaryKeyConstraint("id", name="pk_prompt"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_prompt_predictor_id", "prompt", ["predictor_id"])
    op.create_table(
        "promptrun",
        *_required(sa.Integer, "id", "prompt_id", "concurrency", "max_tokens"),
        *_required(sa.Boolean, "trial"),
        *_required(sa.Float, "timeout"),
        sa.Column("job_id", sa.Integer()),
        sa.Column("limit", sa.Integer()),
        *_belongs("promptrun", "prompt"),
        sa.PrimaryKeyConstraint("id", name="pk_promptrun"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_promptrun_prompt_id", "promptrun", ["prompt_id"])
    op.create_table(
        "reply",
        *_required(sa.Integer, "id", "promptrun_id", "task_id"),
        *_required(sa.Float, "at"),
        *_required(sa.String, "problem"),
        *_required(sa.Boolean, "blank"),
        sa.Column("input_tokens", sa.Integer()),
        sa.Column("output_tokens", sa.Integer()),
        *_belongs("reply", "promptrun", "task"),
        sa.PrimaryKeyConstraint("id", name="pk_reply"),
    )
    for column in ("promptrun_id", "task_id"):
        op.create_index(f"ix_reply_{column}", "reply", [column])
    op.create_table(
        "domainreply",
        *_required(sa.Integer, "task_id"),
        *_required(sa.String, "asked", "domain"),
        *_belongs("domainreply", "task"),
        sa.PrimaryKeyConstraint("task_id", name="pk_domainreply"),
    )


def _add_priors() -> None:
    op.add_column("campaign", _zero("learns_from_text", sa.Boolean))
    op.add_column("campaign", sa.Column("models_changed_at", sa.Float()))
    op.add_column("campaign", sa.Column("model_answers", sa.Integer()))
    for name, usual in (("model_confidence", "0.9"), ("people_share", "0.1")):
        op.add_column("campaign", sa.Column(name, sa.Float(), nullable=False, server_default=usual))


def _add_tokens() -> None:
    op.create_table(
        "apitoken",
        *_required(sa.Integer, "id"),
        *_required(sa.String, "name", "key", "token_hash"),
        *_required(sa.Boolean, "read_only"),
        sa.Column("owner_id", sa.Integer()),
        *_required(sa.Float, "made_at"),
        sa.Column("used_at", sa.Float()),
        *_belongs("apitoken", "owner"),
        sa.PrimaryKeyConstraint("id", name="pk_apitoken"),
        sa.UniqueConstraint("key", name="uq_apitoken_key"),
        sa.UniqueConstraint("token_hash", name="uq_apitoken_token_hash"),
        sqlite_autoincrement=True,
    )


def _add_amendments() -> None:
    op.create_table(
        "amendment",
        *_required(sa.Integer, "id", "answer_id"),
        *_belongs("amendment", "answer"),
        sa.PrimaryKeyConstraint("id", name="pk_amendment"),
        sa.UniqueConstraint("answer_id", name="uq_amendment_answer_id"),
        sqlite_autoincrement=True,
    )


def _add_ways() -> None:
    way = sa.Enum("COLLEAGUES", "CROWD", "MODEL", name="way")
    op.add_column("campaign", sa.Column("way", way, nullable=False, server_default="COLLEAGUES"))
    op.add_column("campaign", sa.Column("skipped_steps", sa.JSON()))
    op.execute(
        "UPDATE campaign SET way = 'CROWD' WHERE NOT has_team AND (screening != 'NONE' "
        "OR planned_for IS NOT NULL OR id IN (SELECT campaign_id FROM study) "
        "OR id IN (SELECT campaign_id FROM round))"
    )


def _add_languages() -> None:
    language = sa.Column("language", sa.String(), nullable=False, server_default="en")
    op.add_column("campaign", language)
    op.add_column("codebookversion", sa.Column("phrases", sa.JSON()))


def _required(kind: type[sa.types.TypeEngine[Any]], *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _zero(name: str, kind: type[sa.Integer | sa.Boolean]) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, server_default="0")


def _belongs(table: str, *parents: str) -> list[sa.ForeignKeyConstraint]:
    return [
        sa.ForeignKeyConstraint(
            [f"{parent}_id"], [f"{parent}.id"], name=f"fk_{table}_{parent}_id", ondelete="CASCADE"
        )
        for parent in parents
    ]
