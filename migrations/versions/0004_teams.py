"""Teams: dealt tasks, reasons for decisions, reviewers, codebook versions and recodes."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    _add_teams()
    _add_revising()
    for table in ("known", "gold"):
        op.add_column(table, sa.Column("reason", sa.String(), nullable=False, server_default=""))
    op.add_column("owner", sa.Column("reviews_campaign_id", sa.Integer()))
    op.add_column("campaign", _zero("duplicates", sa.Integer))
    op.add_column("campaign", sa.Column("searches", sa.JSON()))


def _add_teams() -> None:
    designs = sa.Enum("EVERYONE", "SHARED", "DOUBLE_SHARE", name="teamdesign")
    resolutions = sa.Enum("DECIDE", "VOTE", "MODEL", name="resolution")
    op.create_table(
        "team",
        *_integers("campaign_id", "shared", "coders_per_task", "seed"),
        sa.Column("design", designs, nullable=False),
        sa.Column("double_share", sa.Float(), nullable=False),
        sa.Column("sample", sa.Integer()),
        sa.Column("resolution", resolutions, nullable=False),
        *_belongs("team", "campaign"),
        sa.PrimaryKeyConstraint("campaign_id", name="pk_team"),
    )
    op.create_table(
        "allocation",
        *_integers("id", "campaign_id", "task_id", "worker_id", "rank", "coders"),
        sa.Column("shared", sa.Boolean(), nullable=False),
        sa.Column("at_random", sa.Boolean(), nullable=False),
        *_belongs("allocation", "campaign", "task", "worker"),
        sa.PrimaryKeyConstraint("id", name="pk_allocation"),
        sa.UniqueConstraint("task_id", "worker_id", name="uq_allocation_task_id_worker_id"),
    )
    for last in ("rank", "task_id"):
        columns = ["campaign_id", "worker_id", last]
        op.create_index(f"ix_allocation_{'_'.join(columns)}", "allocation", columns)
    op.add_column("campaign", _zero("has_team", sa.Boolean))
    op.add_column("membership", _zero("in_team", sa.Boolean))


def _add_revising() -> None:
    op.create_table(
        "codebookversion",
        *_integers("campaign_id", "version"),
        sa.Column("changes", sa.JSON(), nullable=False),
        sa.Column("note", sa.String(), nullable=False),
        sa.Column("made_at", sa.Float(), nullable=False),
        *_belongs("codebookversion", "campaign"),
        sa.PrimaryKeyConstraint("campaign_id", "version", name="pk_codebookversion"),
    )
    op.create_table(
        "recoderound",
        *_integers("campaign_id", "number", "version"),
        sa.Column("note", sa.String(), nullable=False),
        sa.Column("imported", sa.Boolean(), nullable=False),
        sa.Column("began_at", sa.Float(), nullable=False),
        *_belongs("recoderound", "campaign"),
        sa.PrimaryKeyConstraint("campaign_id", "number", name="pk_recoderound"),
    )
    op.create_table(
        "recode",
        *_integers("id", "campaign_id", "task_id", "worker_id", "round"),
        sa.Column("questions", sa.JSON()),
        sa.Column("done_at", sa.Float()),
        *_belongs("recode", "campaign", "task", "worker"),
        sa.PrimaryKeyConstraint("id", name="pk_recode"),
        sa.UniqueConstraint(
            "task_id", "worker_id", "round", name="uq_recode_task_id_worker_id_round"
        ),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_recode_campaign_id_worker_id", "recode", ["campaign_id", "worker_id"])
    op.add_column("membership", _zero("told_version", sa.Integer))
    for column in ("round", "earlier_version"):
        op.add_column("revision", sa.Column(column, sa.Integer()))
    op.add_column("answer", sa.Column("kept_versions", sa.JSON()))
    op.add_column("revision", sa.Column("earlier_kept_versions", sa.JSON()))


def _integers(*names: str) -> list[sa.Column[int]]:
    return [sa.Column(name, sa.Integer(), nullable=False) for name in names]


def _zero(name: str, kind: type[sa.Integer | sa.Boolean]) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, server_default="0")


def _belongs(table: str, *parents: str) -> list[sa.ForeignKeyConstraint]:
    return [
        sa.ForeignKeyConstraint(
            [f"{parent}_id"], [f"{parent}.id"], name=f"fk_{table}_{parent}_id", ondelete="CASCADE"
        )
        for parent in parents
    ]
