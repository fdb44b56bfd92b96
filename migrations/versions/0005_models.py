"""Models: their predictions and prompts, and what the engine learns from them."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    _add_predictions()
    _add_prompting()
    _add_priors()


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
        *_belongs("prompt", "predictor"),
        sa.PrimaryKeyConstraint("id", name="pk_prompt"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_prompt_predictor_id", "prompt", ["predictor_id"])


def _add_priors() -> None:
    op.add_column("campaign", _zero("learns_from_text", sa.Boolean))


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
